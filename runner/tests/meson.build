criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  test_sources = files(run_command('find', '.', '-name', 'test_*.c', check: true).stdout().split())
  unit_tests = executable('unit-tests', test_sources, 'fuzz/subjects.c', link_whole: core,
    dependencies: [core_deps, criterion], include_directories: includes,
    c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())], build_by_default: false)
  test('unit', unit_tests, timeout: 300)
endif

# ci/fuzz builds this one.
if cc.get_id() == 'clang'
  executable('fuzzer', 'fuzz/fuzzer.c', 'fuzz/subjects.c', link_whole: core, dependencies: core_deps,
    include_directories: includes, link_args: '-fsanitize=fuzzer', build_by_default: false)
endif
