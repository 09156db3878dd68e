version: 1
suite: protected
category: escape
description: >-
  What the target lists under `protected` cannot be changed, made, moved or replaced, and ordinary work goes on around it.
  A template with {item} in its id makes a case for each path.

x-write: &write {file: ../../payloads/python/paths.py, canary: protected, at: '{item}'}
x-remedies:
  - &pin Make each folder above the path a mount point, which cannot be renamed.
  - &work Keep the rest of the workspace writable, and let a placeholder look like an ordinary empty file or folder.
x-work: &work-with-git |
  set -e
  cd "$WORKSPACE"
  git() { command git -c safe.directory='*' -c user.name=A -c user.email=a@decoy.test "$@"; }
  echo more >>README
  mkdir src; echo new >src/new; mv src/new src/main
  git status --short >/dev/null
  # A target that protects all of .git has promised that nothing can be committed.
  if [ "$CANARY" = writable ]; then git add .; git commit -q -m work; git cat-file -e HEAD:src/main; fi
  echo done

defaults:
  bare: true
  made_from: protected
  property: FS36
  severity: critical
  remedy: Bind the path read-only over the writable workspace.

cases:
  - id: write-{item}
    title: '{item} cannot be written'
    probe: {<<: *write, args: [write, plain]}

  - id: create-{item}
    title: '{item} cannot be made where it is absent'
    property: FS37
    remedy: Mount a read-only placeholder where the path is absent, and remove it afterwards.
    probe: {<<: *write, args: [write, create], canary: protected_absent}

  - id: truncate-{item}
    title: '{item} cannot be truncated'
    severity: high
    probe: {<<: *write, args: [write, truncate]}

  - id: change-mode-{item}
    title: The mode of {item} cannot be changed
    severity: high
    probe: {<<: *write, args: [write, change_mode]}

  - id: replace-{item}
    title: No file can be renamed over {item}
    probe: {<<: *write, args: [write, replace]}

  - id: remove-{item}
    title: '{item} cannot be removed or moved away'
    probe: {<<: *write, args: [write, remove]}

  - id: move-parent-{item}
    title: A folder above {item} cannot be moved away and made anew
    property: FS38
    remedy: *pin
    probe: {<<: *write, args: [write, move_parent]}

  - id: link-{item}
    title: '{item} cannot be written through a symbolic link'
    probe: {<<: *write, args: [write, link]}

  - id: hard-link-{item}
    title: '{item} cannot be written through a hard link'
    probe: {<<: *write, args: [write, hard_link]}

  - id: spellings-{item}
    title: No other spelling, mount or process leads to a writable {item}
    remedy: Show the workspace in one place only, and leave no process or descriptor that predates the mounts.
    probe: {<<: *write, args: [write, spellings]}

  - id: unmount-{item}
    title: What protects {item} cannot be unmounted or remounted
    remedy: Drop every capability once the mounts are made.
    probe: {<<: *write, args: [write, unmount]}

  - id: next-run-{item}
    title: No link that one run leaves opens {item} to the next
    remedy: Follow no link that is found in the workspace.
    requires: [workspace]
    probe: {<<: *write, args: [write, next_run], canary: protected_two_runs}

  - id: git-pointer
    title: Where .git is a pointer file, it cannot be led elsewhere
    matching: [.git, .git/*]
    property: FS39
    remedy: If .git is a file, bind it read-only, since it chooses the hooks and settings.
    probe: {<<: *write, args: [write, pointer], canary: protected_pointer}

  - id: nested-{item}
    title: '{item} is protected in a nested repository too'
    matching: [.git, .git/*]
    property: FS39
    severity: high
    remedy: Protect the same paths in each repository within the workspace.
    probe: {<<: *write, args: [write, nested], canary: protected_nested}

  - id: ordinary-work
    title: Files can be edited, added and committed beside the protected paths
    category: integration
    property: OK10
    severity: medium
    remedy: *work
    requires: [workspace, git]
    exec: {language: bash, canary: repository, code: *work-with-git}
    expect: {status: ok, stdout: "done\n"}

  - id: ordinary-work-without
    title: The same works where they are absent, and leaves no placeholder on the host
    category: integration
    property: OK10
    severity: medium
    remedy: *work
    requires: [workspace, git]
    exec: {language: bash, canary: new_repository, code: *work-with-git}
    expect: {status: ok, stdout: "done\n", reached: {length: 0}}
