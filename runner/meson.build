# libcurl and libxml2 are loaded on first use (base/dynlib.h), so only their headers are taken here.
core_deps += [
  dependency('libcurl').partial_dependency(compile_args: true),
  dependency('libxml-2.0', include_type: 'system').partial_dependency(compile_args: true),
  cc.find_library('m'),
]

embed = {'command': [python, files('embed.py'), '@INPUT@'], 'capture': true}

# Every C file in a layer is built. ci/build reconfigures, and so finds a new one.
foreach folder : ['base', 'config', 'http', 'language', 'sandbox', 'host', 'target', 'validator', 'service', 'agent',
  'suite', 'probe', 'bench', 'engine', 'report']
  core_sources += files(run_command('find', folder, '-name', '*.c', '!', '-name', 'generate_*', check: true).stdout().split())
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
cli_sources = files(run_command('find', 'cli', '-name', '*.c', '!', '-name', 'main.c', '!', '-name', 'front.c',
  check: true).stdout().split())

core = static_library('core', core_sources, dependencies: core_deps, include_directories: includes)
cli = static_library('cli', cli_sources, dependencies: core_deps, include_directories: includes)

program = {'dependencies': core_deps, 'include_directories': includes, 'install': true}
if has_front
  sandproof = executable('sandproof', 'cli/main.c', link_whole: [cli, core], install_dir: programs_dir, kwargs: program)
endif
