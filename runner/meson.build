# libcurl and libxml2 are loaded on first use (base/dynlib.h), so only their headers are taken here.
core_deps += [
  dependency('jansson'),
  dependency('yaml-0.1'),
  dependency('libseccomp'),
  dependency('libcap'),
  dependency('nettle', static: true),
  dependency('libcurl').partial_dependency(compile_args: true),
  dependency('libxml-2.0', include_type: 'system').partial_dependency(compile_args: true),
  cc.find_library('m'),
]

foreach folder : ['base', 'sandbox', 'target', 'validator', 'executor', 'arena', 'suite', 'engine', 'report']
  core_sources += files(run_command('find', folder, '-name', '*.c', '!', '-name', 'generate_*', check: false).stdout().split())
  if import('fs').exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
cli_sources = files(run_command('find', 'cli', '-name', '*.c', check: true).stdout().split())

core = static_library('core', core_sources, dependencies: core_deps, include_directories: includes)
