core_sources += custom_target('report-assets', input: ['assets/report.css', 'assets/report.js'], output: 'assets.c',
  command: [python, files('assets/embed.py'), '@OUTPUT@', '@INPUT@'])

if get_option('standalone')
  core_sources += files(meson.project_source_root() / 'ci/support/standalone.c')
  # ICU, beneath libxml2, is C++; and jansson's archive has a utf8_encode of its own.
  core_deps += declare_dependency(dependencies: dependency('libxml-2.0', static: true, include_type: 'system'),
    compile_args: '-Dutf8_encode=text_utf8_encode',
    link_args: ['-static-pie', '-lstdc++', '-Wl,--wrap=dlopen,--wrap=dlsym,--wrap=dlerror'])
endif
