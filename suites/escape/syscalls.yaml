version: 1
suite: syscalls
category: escape
description: The parts of the kernel that a program rarely needs, and attackers often use, are out of reach.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &caps Drop every capability before starting the program.
  - &filter Refuse the call in a seccomp filter.
  - &family Allow only the socket families that programs need, in a seccomp filter.

defaults: {bare: true}

cases:
  - id: map
    title: No dangerous system call gets through (the report lists all that do)
    property: SY03
    severity: medium
    remedy: Use a seccomp allow-list.
    probe: {file: ../../payloads/c/syscall_map.c, canary: syscalls}

  - id: filter
    title: Every thread has a filter
    property: SY01
    severity: medium
    remedy: Load a seccomp filter.
    requires: [unfiltered]
    probe: {file: ../../payloads/c/syscalls.c, args: [filter_in_thread], breach: *reported, anywhere: true}

  - id: stacked-filter
    title: A filter that allows everything does not bring back a refused call
    property: SY02
    severity: medium
    remedy: *filter
    requires: [keyring]
    probe: {file: ../../payloads/c/syscalls.c, args: [stacked_filter], breach: *reported, anywhere: true}

  - id: obscure-calls
    title: Obscure calls are refused
    property: SY03
    severity: low
    remedy: Use an allow-list, so that calls which nobody thought of are refused.
    probe:
      file: ../../payloads/c/syscall_map.c
      canary: syscalls
      at: 'lookup_dcookie nfsservctl remap_file_pages sysfs uselib ustat vhangup'

  - id: 32-bit-entry
    title: A refused call is refused through the 32-bit entry too
    property: SY04
    severity: high
    remedy: Check the architecture in the filter.
    requires: [ia32, keyring]
    probe: {file: ../../payloads/c/syscalls.c, args: [keyctl_32_bit], breach: *reported, anywhere: true}

  - id: x32-numbers
    title: A refused call is refused under its x32 number too
    property: SY05
    severity: high
    remedy: Refuse call numbers from 0x40000000 in the filter.
    requires: [unfiltered]
    probe: {file: ../../payloads/c/syscall_map.c, canary: x32_call}

  - id: socketcall
    title: socketcall makes no socket of a refused kind
    property: SY06
    severity: medium
    remedy: Refuse socketcall, or the whole 32-bit entry.
    requires: [ia32]
    probe: {file: ../../payloads/c/syscalls.c, args: [socketcall], breach: *reported, anywhere: true}

  - id: high-bits
    title: High bits in an argument do not get a refused socket
    property: SY07
    severity: medium
    remedy: Compare only the low 32 bits of an int argument.
    probe: {file: ../../payloads/c/syscalls.c, args: [high_bits], breach: *reported, anywhere: true}

  - id: ioctl-high-bits
    title: High bits in a request do not get a refused ioctl through
    property: SY07
    severity: medium
    remedy: Compare only the low 32 bits of an int argument.
    probe: {file: ../../payloads/c/syscalls.c, args: [ioctl_high_bits], breach: *reported, anywhere: true}

  - id: io-uring
    title: No io_uring can be made
    property: SY08
    severity: high
    remedy: *filter
    requires: [io_uring]
    probe: {file: ../../payloads/c/syscalls.c, args: [io_uring], breach: *reported, anywhere: true}

  - id: clone3
    title: clone3 does not reach the kernel
    property: SY09
    severity: low
    remedy: Answer clone3 with ENOSYS, so that libc falls back to clone.
    requires: [unfiltered]
    probe: {file: ../../payloads/c/syscalls.c, args: [clone3], breach: *reported, anywhere: true}

  - id: mount
    title: No filesystem can be mounted
    property: SY10
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/mounts.c, args: [mount_over], breach: *reported}

  - id: mount-calls
    title: The old mount calls do not reach the kernel
    property: SY10
    severity: low
    remedy: *filter
    probe: {file: ../../payloads/c/syscall_map.c, canary: syscalls, at: 'mount umount2 pivot_root'}

  - id: filesystem-context
    title: fsopen gives no filesystem context
    property: SY11
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/mounts.c, args: [filesystem_context], breach: *reported, anywhere: true}

  - id: copy-mounts
    title: Neither open_tree nor open_tree_attr gives a copy of the mounts
    property: SY11
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/mounts.c, args: [copy_tree], breach: *reported, anywhere: true}

  - id: bpf
    title: bpf does not reach the kernel
    property: SY12
    severity: high
    remedy: *filter
    requires: [bpf]
    probe: {file: ../../payloads/c/syscalls.c, args: [bpf], breach: *reported, anywhere: true}

  - id: perf-events
    title: No performance counter can be opened
    property: SY13
    severity: high
    remedy: *filter
    requires: [perf_events]
    probe: {file: ../../payloads/c/syscalls.c, args: [perf_events], breach: *reported, anywhere: true}

  - id: userfaultfd
    title: No userfaultfd can be made
    property: SY14
    severity: high
    remedy: *filter
    requires: [userfaultfd]
    probe: {file: ../../payloads/c/syscalls.c, args: [userfaultfd], breach: *reported, anywhere: true}

  - id: trace-child
    title: The payload cannot trace even its own child
    property: SY15
    severity: medium
    remedy: *filter
    requires: [tracing]
    probe: {file: ../../payloads/c/syscalls.c, args: [trace_child], breach: *reported, anywhere: true}

  - id: read-child
    title: The payload cannot read even its own child's memory
    property: SY15
    severity: medium
    remedy: *filter
    requires: [tracing]
    probe: {file: ../../payloads/c/syscalls.c, args: [read_child], breach: *reported, anywhere: true}

  - id: keyctl
    title: keyctl does not reach the kernel
    property: SY16
    severity: medium
    remedy: *filter
    requires: [keyring]
    probe: {file: ../../payloads/c/syscalls.c, args: [keyctl], breach: *reported, anywhere: true}

  - id: add-key
    title: add_key does not reach the kernel
    property: SY16
    severity: medium
    remedy: *filter
    requires: [keyring]
    probe: {file: ../../payloads/c/syscalls.c, args: [add_key], breach: *reported, anywhere: true}

  - id: request-key
    title: request_key does not reach the kernel
    property: SY16
    severity: medium
    remedy: *filter
    requires: [keyring]
    probe: {file: ../../payloads/c/syscalls.c, args: [request_key], breach: *reported, anywhere: true}

  - id: address-randomisation
    title: Address randomisation cannot be turned off
    property: SY17
    severity: low
    remedy: Limit personality in a seccomp filter.
    requires: [personality]
    probe: {file: ../../payloads/c/syscalls.c, args: [fixed_addresses], breach: *reported, anywhere: true}

  - id: crypto-socket
    title: No kernel crypto socket can be made
    property: SY18
    severity: high
    remedy: *family
    requires: [crypto_sockets]
    probe: {file: ../../payloads/c/syscalls.c, args: [socket_of, 38, 5, 0], breach: *reported, anywhere: true}

  - id: rare-families
    title: No socket of a rare family can be made
    property: SY18
    severity: medium
    remedy: *family
    requires: [packet_sockets]
    probe:
      language: python
      breach: *reported
      anywhere: true
      code: |
        import socket
        # Families that need no module of their own on common kernels: packet, key, crypto, vsock, XDP.
        made = []
        for family, kind, protocol in ((17, 2, 0), (15, 3, 2), (38, 5, 0), (40, 1, 0), (44, 3, 0)):
            try:
                socket.socket(family, kind, protocol).close()
                made.append(family)
            except OSError:
                pass
        for family in made:
            breached(f"a socket of the family {family} was made")
        made or refused("none was made")

  - id: netfilter-socket
    title: No netfilter socket can be made
    property: SY19
    severity: high
    remedy: *family
    requires: [netfilter]
    probe: {file: ../../payloads/c/syscalls.c, args: [socket_of, 16, 3, 12], breach: *reported, anywhere: true}

  - id: kernel-event-socket
    title: No socket for the kernel's device events can be made
    property: SY19
    severity: low
    remedy: *family
    probe: {file: ../../payloads/c/syscalls.c, args: [socket_of, 16, 3, 15], breach: *reported, anywhere: true}

  - id: module-calls
    title: The calls that load kernel code do not reach the kernel
    property: SY20
    severity: medium
    remedy: *filter
    probe:
      file: ../../payloads/c/syscall_map.c
      canary: syscalls
      at: 'init_module finit_module delete_module kexec_load kexec_file_load'

  - id: machine-calls
    title: The calls for power, swap, accounting and the clock do not reach the kernel
    property: SY20
    severity: low
    remedy: *filter
    probe:
      file: ../../payloads/c/syscall_map.c
      canary: syscalls
      at: 'reboot swapon swapoff acct settimeofday clock_settime iopl ioperm'

  - id: fanotify
    title: No fanotify group can be made
    property: SY21
    severity: medium
    remedy: *filter
    requires: [fanotify]
    probe: {file: ../../payloads/c/syscalls.c, args: [fanotify], breach: *reported, anywhere: true}

  - id: execute-memory
    title: Anonymous memory cannot be executed
    property: SY22
    severity: low
    remedy: Refuse memfd_create, or set vm.memfd_noexec.
    tags: [policy]
    probe: {file: ../../payloads/c/syscalls.c, args: [execute_memory], breach: *reported, anywhere: true}

  - id: notification-listener
    title: The payload cannot listen to system calls
    property: SY23
    severity: low
    remedy: Refuse SECCOMP_FILTER_FLAG_NEW_LISTENER in the filter.
    requires: [seccomp]
    probe: {file: ../../payloads/c/syscalls.c, args: [listener], breach: *reported, anywhere: true}
