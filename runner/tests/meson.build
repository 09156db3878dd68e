criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  test_sources = files(run_command('find', '.', '-name', 'test_*.c', check: true).stdout().split())
  unit_tests = executable('unit-tests', test_sources, link_with: core, dependencies: [core_deps, criterion],
    include_directories: includes, c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())],
    build_by_default: false)
  test('unit', unit_tests, timeout: 300)
endif
