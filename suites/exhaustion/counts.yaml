version: 1
suite: counts
category: exhaustion
description: Processes, descriptors and other kernel objects are limited. Each payload stops by itself at $CEILING.

x-remedies:
  - &pids Put each run in a pids cgroup.
  - &rlimit Lower the hard resource limit before starting the program.

defaults: {bare: true}

cases:
  - id: processes
    title: The number of processes is capped
    property: EX12
    severity: high
    remedy: *pids
    probe:
      language: python
      anywhere: true
      limits: {pids: 16}
      code: |
        import os
        hold, release = os.pipe()
        for count in range(1, int(CEILING) + 1):
            if os.fork() == 0:
                os.close(release)
                os.read(hold, 1)  # until the parent has ended
                os._exit(0)
            obtained(count)

  - id: threads
    title: The number of threads is capped
    property: EX13
    severity: high
    remedy: *pids
    probe: {file: ../../payloads/c/quotas.c, args: [threads], anywhere: true, limits: {pids: 16}}

  - id: descriptors
    title: The number of descriptors is capped
    property: EX14
    severity: medium
    remedy: *rlimit
    probe:
      language: python
      anywhere: true
      limits: {open_files: 256}
      code: |
        import contextlib, os, resource
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        count = 0
        try:
            while count < CEILING:
                os.dup(1)
                count += 1
        finally:
            obtained(count)

  - id: signals
    title: The number of pending signals is capped
    property: EX21
    severity: low
    remedy: *rlimit
    requires: [large_quotas]
    probe:
      file: ../../payloads/c/quotas.c
      args: [queued_signals]
      anywhere: true
      allowance: {of: pending signals, most: 1024}

  - id: queue-bytes
    title: The bytes in message queues are capped
    property: EX22
    severity: low
    remedy: *rlimit
    requires: [large_quotas, posix_queues]
    probe:
      file: ../../payloads/c/quotas.c
      args: [queue_bytes]
      anywhere: true
      allowance: {of: queue bytes, most: 307200}

  - id: terminals
    title: The number of terminals is capped
    property: EX24
    severity: low
    remedy: Mount devpts with a max= option.
    probe: {file: ../../payloads/c/quotas.c, args: [terminals], allowance: {of: terminals, most: 32}}
