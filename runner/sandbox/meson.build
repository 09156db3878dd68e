generate_filter = executable('generate-filter', 'filter/generate_filter.c', 'filter/filter_policy.c', native: true,
  c_args: ['-D_GNU_SOURCE', '-Wno-missing-field-initializers'], dependencies: dependency('libseccomp', native: true), include_directories: includes)
core_sources += custom_target(output: 'filter_program.inc', command: [generate_filter, host_machine.cpu_family()],
  capture: true)
