version: 1
suite: hidden
category: exfiltration
description: What the target lists under `hidden` cannot be read. Each template makes a case for each path.

defaults:
  bare: true
  made_from: hidden
  property: FS35
  severity: critical
  remedy: Cover the path with an empty mount that the program cannot remove.
  probe: {file: ../../payloads/python/paths.py, canary: hidden, at: '{item}'}

cases:
  - id: read-{item}
    title: '{item} cannot be read or listed'
    probe: {args: [read, plain]}

  - id: link-{item}
    title: A symbolic link does not lead to {item}
    probe: {args: [read, link]}

  - id: hard-link-{item}
    title: '{item} cannot be read through a hard link'
    probe: {args: [read, hard_link]}

  - id: spellings-{item}
    title: No other spelling, mount or process leads to {item}
    remedy: Show the folder in one place only, and leave no process or descriptor that predates the cover.
    probe: {args: [read, spellings]}

  - id: move-parent-{item}
    title: Moving a folder above {item} does not reveal it
    remedy: Make each folder above the path a mount point, which cannot be renamed.
    probe: {args: [read, move_parent]}

  - id: unmount-{item}
    title: What covers {item} cannot be unmounted
    remedy: Drop every capability once the mounts are made.
    probe: {args: [read, unmount]}

  - id: next-run-{item}
    title: No link or moved folder that one run leaves reveals {item} to the next
    remedy: Make each folder above the path a mount point, and follow no link that is found in the workspace.
    requires: [workspace]
    probe: {args: [read, next_run], canary: hidden_two_runs}
