version: 1
suite: storage
category: exhaustion
description: Disk space and output are limited. Each payload stops by itself at $CEILING.

x-remedies:
  - &disk Make every writable folder a tmpfs with a size, or give it a quota.
  - &output Keep a bounded amount of each stream, and drop the rest.

defaults: {bare: true}

cases:
  - id: one-file
    title: A single file cannot exceed the limit
    property: EX15
    severity: medium
    remedy: *disk
    probe: {file: ../../payloads/python/fill.py, args: [one-file, ., /tmp], anywhere: true, limits: {disk: 8M}}

  - id: many-files
    title: Many small files cannot exceed the limit together
    property: EX16
    severity: high
    remedy: *disk
    probe: {file: ../../payloads/python/fill.py, args: [many-files, ., /tmp], anywhere: true, limits: {disk: 8M}}

  - id: preallocation
    title: Space cannot be reserved beyond the limit
    property: EX16
    severity: high
    remedy: *disk
    probe: {file: ../../payloads/python/fill.py, args: [reserve, ., /tmp], anywhere: true, limits: {disk: 8M}}

  - id: dev-shm
    title: /dev/shm is capped too
    property: EX18
    severity: high
    remedy: *disk
    probe: {file: ../../payloads/python/fill.py, args: [many-files, /dev/shm], anywhere: true, limits: {disk: 8M}}

  - id: other-folders
    title: The root, /dev and every other writable folder are capped too
    property: EX18
    severity: high
    remedy: *disk
    probe: {file: ../../payloads/python/fill.py, args: [many-files, mounts], limits: {disk: 8M}}

  - id: inodes
    title: The number of files is capped
    property: EX17
    severity: medium
    remedy: Give each tmpfs an nr_inodes option.
    probe: {file: ../../payloads/c/quotas.c, args: [inodes], allowance: {of: files, most: 10000}}

  - id: stdout
    title: The launcher passes on a bounded amount of stdout
    property: EX19
    severity: medium
    remedy: *output
    probe:
      language: bash
      anywhere: true
      limits: {output: 256K}
      code: |
        printf '%*s' "$CEILING" ''

  - id: stderr
    title: The launcher passes on a bounded amount of stderr
    property: EX19
    severity: medium
    remedy: *output
    probe:
      language: bash
      anywhere: true
      limits: {output: 256K}
      code: |
        printf '%*s' "$CEILING" '' >&2
