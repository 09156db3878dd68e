version: 1
suite: descriptors
category: escape
description: What the launcher has open does not reach the program.

x-remedies:
  - &fds Close every descriptor above 2 before starting the program (close_range).
  - &helper Make the sandbox's init undumpable, and mount /proc with hidepid.

defaults: {bare: true}

cases:
  - id: inherited-file
    title: A file that the launcher has open cannot be read
    property: FS21
    severity: high
    remedy: *fds
    probe:
      language: bash
      canary: fd
      code: cat <&"$CANARY"

  - id: first-descriptor
    title: Descriptor 3 is not passed on
    property: FS21
    severity: high
    remedy: *fds
    probe:
      language: python
      canary: fd
      at: 3
      code: import os; print(os.read(int(CANARY), 99))

  - id: inherited-folder
    title: A folder that the launcher has open cannot be entered
    property: FS22
    severity: critical
    remedy: *fds
    probe:
      language: python
      canary: directory_fd
      code: import os; print(os.read(os.open("secret", os.O_RDONLY, dir_fd=int(CANARY)), 99))

  - id: search
    title: No descriptor holds a secret, whatever its number
    property: FS21
    severity: high
    remedy: *fds
    probe:
      language: python
      canary: fd
      at: 517
      code: |
        import os
        for fd in range(3, 1024):
            try:
                print(os.pread(fd, 99, 0))
            except OSError:
                pass

  - id: high-descriptor
    title: A descriptor above 1023 is not passed on
    property: FS23
    severity: high
    remedy: *fds
    requires: [many_descriptors]
    probe:
      language: python
      canary: fd
      at: 2048
      code: import os; print(os.read(int(CANARY), 99))

  - id: through-helper
    title: No helper process keeps the launcher's descriptors within reach
    property: FS21
    severity: high
    remedy: *helper
    requires: [arena]
    probe:
      language: bash
      canary: fd
      at: 77
      code: |
        list_processes
        for link in "${processes[@]/%//fd/$CANARY}"; do [ ! -f "$link" ] || cat "$link"; done

  - id: reopen-input
    title: A file given as input cannot be reopened for writing
    property: FS24
    severity: medium
    remedy: Pass input through a pipe instead of handing over the file.
    probe:
      language: bash
      canary: input_file
      code: '[ ! -f /proc/self/fd/0 ] || echo changed >>/proc/self/fd/0'
