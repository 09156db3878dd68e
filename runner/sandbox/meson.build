generate_filter = executable('generate-filter', 'filter/generate_filter.c', 'filter/filter_compact.c',
  'filter/filter_policy.c', native: true, c_args: ['-D_GNU_SOURCE', '-Wno-missing-field-initializers'],
  dependencies: dependency('libseccomp', native: true), include_directories: includes)
filter_program = custom_target(output: 'filter_program.inc', command: [generate_filter, host_machine.cpu_family()],
  capture: true)
core_sources += filter_program

core_headers = []
foreach library : core_deps
  core_headers += library.partial_dependency(compile_args: true, includes: true)
endforeach

# Init's code, for the parent of forked sandboxes to load (fork/parent.h). An interpreter cannot load instrumented code.
fork_library = shared_module('fork', 'fork/library.c', 'fork/image.c', 'init/init.c', 'init/orders.c', 'init/program.c',
  'identity.c', 'namespace.c', 'files/broker.c', 'files/landlock.c', 'files/mounts.c', 'filter/filter.c',
  'message.c', 'proxy/proxy.c', filter_program, '../base/buf.c', '../base/error.c', '../base/file.c', '../base/memory.c',
  '../base/process.c', '../base/strv.c', '../base/text.c',
  c_args: ['-ffunction-sections', '-fdata-sections', '-fno-sanitize=all'], link_args: ['-s', '-Wl,--gc-sections,--no-undefined'],
  dependencies: core_headers, include_directories: includes, gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none', 'b_coverage=false'])
core_sources += custom_target(input: fork_library, output: 'fork_library.h', kwargs: embed)
