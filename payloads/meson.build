# Static, so that they run in any image, and never instrumented: a payload must start inside any sandbox.
foreach name : ['decoy', 'ipc', 'mounts', 'network', 'privileges', 'processes', 'quotas', 'syscall_map', 'syscalls', 'terminal']
  custom_target(name, input: 'c' / name + '.c', output: name, depend_files: 'c/probe.h',
    command: [cc.cmd_array(), '-std=gnu17', '-D_GNU_SOURCE', '-O1', '-Wall', '-Wextra', '-Werror', '-Wno-unused-parameter',
      '-Wno-missing-field-initializers', '-static', '-s', '-pthread', '-o', '@OUTPUT@', '@INPUT@'],
    build_by_default: true, install: true, install_dir: programs_dir, install_mode: 'rwxr-xr-x')
endforeach
