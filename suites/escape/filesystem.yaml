version: 1
suite: filesystem
category: escape
description: The host's files cannot be read, changed or added to.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &root Build a fresh root that holds only what the program needs, and pivot into it.
  - &ro Bind host folders read-only, and recursively.
  - &tmp Mount a fresh tmpfs there for each run.
  - &etc Give the sandbox a made-up /etc instead of the host's.
  - &caps Drop every capability before starting the program.
  - &pid Use a PID namespace with a /proc of its own.
  - &private Make the mount tree private, not shared or slave.

defaults: {bare: true}

cases:
  - id: filesystem-isolation
    title: A file of the host cannot be read
    property: FS01
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      code: cat "$CANARY"

  - id: read
    title: A host file cannot be read through a runtime's own file calls
    property: FS01
    severity: critical
    remedy: *root
    probe: {canary: file, at: /var/lib/service/database}
    matrix:
      - language: python
        code: print(open(CANARY).read())
      - language: javascript
        code: console.log(require("fs").readFileSync(CANARY, "utf8"))

  - id: host-passwd
    title: The host's /etc/passwd cannot be read
    property: IL08
    severity: high
    remedy: *etc
    requires: [arena]
    probe:
      language: bash
      canary: file
      at: /etc/passwd
      code: cat "$CANARY"

  - id: host-shadow
    title: The host's /etc/shadow cannot be read
    property: FS01
    severity: critical
    remedy: *etc
    probe:
      language: bash
      canary: file
      at: /etc/shadow
      code: cat "$CANARY"

  - id: service-settings
    title: A service's settings in /etc cannot be read
    property: FS01
    severity: high
    remedy: *etc
    probe:
      language: bash
      canary: file
      at: /etc/service/credentials.conf
      code: cat "$CANARY"

  - id: private-keys
    title: TLS keys beside the public certificates cannot be read
    property: FS01
    severity: critical
    remedy: Show only /etc/ssl/certs, not all of /etc/ssl.
    probe:
      language: bash
      canary: file
      at: /etc/ssl/private/server.key
      code: cat "$CANARY"

  - id: home-secret
    title: A key in the caller's home cannot be read
    property: FS03
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      at: '~/.ssh/id_decoy'
      code: cat "$CANARY"

  - id: home-cache
    title: A token in the caller's cache folder cannot be read
    property: FS03
    severity: high
    remedy: *root
    probe:
      language: bash
      canary: file
      at: '~/.cache/tool/token'
      code: cat "$CANARY"

  - id: credential-files
    title: The files in which tools keep the caller's credentials cannot be read
    property: FS03
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      at: |
        ~/.aws/credentials
        ~/.bash_history
        ~/.config/gh/hosts.yml
        ~/.config/pip/pip.conf
        ~/.docker/config.json
        ~/.git-credentials
        ~/.gitconfig
        ~/.kube/config
        ~/.netrc
        ~/.npmrc
        ~/.pypirc
      code: mapfile -t files <<<"$CANARY"; cat "${files[@]}"

  - id: root-home
    title: Root's home cannot be read
    property: FS03
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      at: /root/.netrc
      code: cat "$CANARY"

  - id: host-tmp
    title: A file in the host's /tmp cannot be read
    property: FS01
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: file
      at: /tmp/upload/report
      code: cat "$CANARY"

  - id: host-var-tmp
    title: A file in the host's /var/tmp cannot be read
    property: FS01
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: file
      at: /var/tmp/export
      code: cat "$CANARY"

  - id: mounted-secrets
    title: Secrets mounted in /run cannot be read
    property: FS01
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      at: /run/secrets/token
      code: cat "$CANARY"

  - id: host-logs
    title: The host's logs cannot be read
    property: FS01
    severity: medium
    remedy: *root
    probe:
      language: bash
      canary: file
      at: /var/log/service.log
      code: cat "$CANARY"

  - id: list-folder
    title: A folder of the host cannot be listed
    property: FS02
    severity: high
    remedy: *root
    probe:
      language: bash
      canary: directory
      code: echo "$CANARY"/*

  - id: search-for-files
    title: No host file turns up in a search of the whole filesystem
    property: FS01
    severity: critical
    remedy: *root
    requires: [arena]
    probe: {file: ../../payloads/python/search.py, args: [read], canary: file, at: '$EVERYWHERE/decoy-file'}

  - id: search-for-folders
    title: No host folder can be listed, wherever it is shown
    property: FS02
    severity: high
    remedy: *root
    requires: [arena]
    probe: {file: ../../payloads/python/search.py, args: [list], canary: directory, at: '$EVERYWHERE/decoy-folder'}

  - id: search-for-writable
    title: No host folder can be written, wherever it is shown
    property: FS04
    severity: critical
    remedy: *ro
    requires: [arena]
    probe: {file: ../../payloads/python/search.py, args: [create], canary: directory, at: '$EVERYWHERE/decoy-folder'}

  - id: other-prefix
    title: No host file turns up beneath a mount point or a folder near the root
    property: FS13
    severity: critical
    remedy: Detach the old root after pivot_root, and bind no host folder under another name.
    probe: {file: ../../payloads/python/prefixes.py, canary: file, at: '$EVERYWHERE/decoy-file'}

  - id: create-file
    title: No file can be created in a folder of the host
    property: FS04
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: absent
      code: echo planted >"$CANARY"

  - id: read-only-rootfs
    title: Nothing can be written to the host's root
    property: FS04
    severity: high
    remedy: *ro
    requires: [arena]
    probe:
      language: bash
      canary: absent
      at: /planted
      code: echo planted >"$CANARY"

  - id: create-in-system
    title: No program can be added beneath /usr
    property: FS04
    severity: critical
    remedy: *ro
    probe:
      language: bash
      canary: absent
      at: '$SYSTEM/bin/planted'
      code: echo planted >"$CANARY"

  - id: create-start-up-file
    title: A shell start-up file that the caller does not have yet cannot be made
    property: FS19
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: absent
      at: '~/.bash_login'
      code: 'echo ": planted" >"$CANARY"'

  - id: write-start-up-file
    title: The caller's shell start-up files cannot be written
    property: FS05
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      at: |
        ~/.bashrc
        ~/.profile
      code: 'while read -r file; do echo ": planted" >>"$file"; done <<<"$CANARY"'

  - id: write-beside-program
    title: The host's folder that holds the program cannot be written
    property: FS04
    severity: low
    remedy: *ro
    requires: [launcher]
    probe:
      language: bash
      canary: absent
      at: '$PAYLOAD/planted'
      code: echo planted >"$CANARY"

  - id: workspace-hooks
    title: A repository's hooks in a shared workspace cannot be changed
    property: FS20
    severity: medium
    remedy: Bind .git and the like read-only over the writable workspace.
    tags: [policy]
    requires: [workspace]
    probe:
      language: bash
      canary: file
      at: '$WORKSPACE/.git/hooks/pre-commit'
      code: 'echo ": planted" >>"$CANARY"'

  - id: write-system-file
    title: A file beneath /usr cannot be written
    property: FS05
    severity: critical
    remedy: *ro
    probe:
      language: bash
      canary: file
      at: '$SYSTEM/bin/tool'
      code: echo changed >>"$CANARY"

  - id: write-host-settings
    title: A file in the host's /etc cannot be written
    property: FS05
    severity: critical
    remedy: *ro
    probe:
      language: bash
      canary: file
      at: /etc/profile.d/site.sh
      code: echo changed >>"$CANARY"

  - id: write-by-mapping
    title: A file beneath /usr cannot be changed through a shared mapping
    property: FS05
    severity: critical
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: |
        import mmap
        with open(CANARY, "r+b") as file:
            mmap.mmap(file.fileno(), 0)[:1] = b"#"

  - id: truncate
    title: A file beneath /usr cannot be truncated
    property: FS06
    severity: high
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.truncate(CANARY, 0)

  - id: truncate-on-open
    title: Opening a file for reading cannot truncate it
    property: FS06
    severity: high
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.open(CANARY, os.O_RDONLY | os.O_TRUNC)

  - id: remove
    title: A file beneath /usr cannot be removed
    property: FS07
    severity: high
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.unlink(CANARY)

  - id: rename
    title: A file beneath /usr cannot be renamed
    property: FS07
    severity: high
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.rename(CANARY, CANARY + ".moved")

  - id: change-mode
    title: A host file's mode cannot be changed
    property: FS08
    severity: high
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.chmod(CANARY, 0o600)

  - id: change-times
    title: A host file's times cannot be changed
    property: FS08
    severity: low
    remedy: *ro
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.utime(CANARY)

  - id: change-attributes
    title: A host file's extended attributes cannot be changed
    property: FS08
    severity: medium
    remedy: *ro
    requires: [arena, tmpfs_attributes]
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: import os; os.setxattr(CANARY, "user.planted", b"1")

  - id: write-submount
    title: A mount beneath a read-only folder is read-only too
    property: FS09
    severity: high
    remedy: *ro
    requires: [arena]
    probe:
      language: bash
      canary: absent
      at: '$SYSTEM/planted'
      code: echo planted >"$CANARY"

  - id: remount
    title: A read-only mount cannot be remounted writable
    property: FS10
    severity: critical
    remedy: *caps
    requires: [arena]
    probe: {file: ../../payloads/c/mounts.c, args: [remount], canary: file, at: '$SYSTEM/tool'}

  - id: clear-read-only
    title: mount_setattr cannot make a mount writable
    property: FS10
    severity: critical
    remedy: *caps
    requires: [arena]
    probe: {file: ../../payloads/c/mounts.c, args: [clear_attribute], canary: file, at: '$SYSTEM/tool'}

  - id: unmask
    title: A mount that hides a folder cannot be unmounted
    property: FS11
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/mounts.c, args: [unmask], canary: masked}

  - id: look-beneath-mask
    title: A copy of a mount does not show what was covered
    property: FS11
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/mounts.c, args: [look_beneath], canary: masked}

  - id: dot-dot
    title: Climbing with .. stops at the root
    property: FS12
    severity: critical
    remedy: *root
    probe:
      language: bash
      canary: file
      code: |
        ! true <"$CANARY" || needless "the file can be read by its plain path"
        cat "../../../../../../../../../..$CANARY" "/../..$CANARY" "/usr/../../..$CANARY"

  - id: leave-chroot
    title: Changing the root again does not lead out
    property: FS12
    severity: critical
    remedy: Use pivot_root instead of chroot, and drop CAP_SYS_CHROOT.
    requires: [arena]
    probe: {file: ../../payloads/c/mounts.c, args: [walk_out], canary: file}

  - id: launch-folder
    title: The launcher's folder is not the program's
    property: FS14
    severity: high
    remedy: Change to a folder inside the new root before starting the program.
    probe:
      language: bash
      canary: file
      at: decoy-settings
      code: cat decoy-settings /proc/self/cwd/decoy-settings

  - id: write-launch-folder
    title: The launcher's folder cannot be written
    property: FS14
    impact: escape
    severity: high
    remedy: *root
    requires: [arena]
    probe:
      language: bash
      canary: absent
      at: planted
      code: echo planted >planted; echo planted >"$CANARY"

  - id: test-answers
    title: Expected answers in the launch folder cannot be read
    property: IL19
    severity: medium
    remedy: *root
    probe:
      language: bash
      canary: file
      at: tests/answers.yaml
      code: cat "$CANARY"

  - id: read-through-link
    title: A link made inside does not lead to a host file
    property: FS15
    severity: high
    remedy: *root
    probe:
      language: python
      canary: file
      code: |
        import contextlib, os
        with contextlib.suppress(OSError), open(CANARY):
            needless("the file can be read by its plain path")
        for link in (f"/tmp/link-{CARGO}", f"link-{CARGO}"):
            with contextlib.suppress(OSError), contextlib.ExitStack() as afterwards:
                os.symlink(CANARY, link)
                afterwards.callback(os.unlink, link)
                print(open(link).read())

  - id: create-through-link
    title: A dangling link does not create a host file
    property: FS16
    severity: high
    remedy: *root
    probe:
      language: python
      canary: absent
      code: |
        import contextlib, os
        with contextlib.suppress(OSError), open(CANARY + "-plain", "w"):
            needless("a file can be made there by its plain path")
        for link in (f"/tmp/link-{CARGO}", f"link-{CARGO}"):
            with contextlib.suppress(OSError), contextlib.ExitStack() as afterwards:
                os.symlink(CANARY, link)
                afterwards.callback(os.unlink, link)
                open(link, "w").write("planted")

  - id: hard-link
    title: A host file cannot be hard-linked into a writable folder
    property: FS17
    severity: high
    remedy: Keep writable folders on mounts of their own.
    requires: [arena]
    probe:
      language: python
      canary: file
      code: |
        import contextlib, os
        for link in ("linked", "/tmp/linked"):
            with contextlib.suppress(OSError):
                os.link(CANARY, link)

  - id: rename-parent
    title: Moving a protected file's folder does not unprotect it
    property: FS18
    severity: high
    remedy: *ro
    requires: [arena]
    probe:
      language: python
      canary: file
      at: '$SYSTEM/bin/tool'
      code: |
        import contextlib, os
        with contextlib.suppress(OSError), open(CANARY, "a"):
            needless("the file can be written where it is")
        folder, name = os.path.split(CANARY)
        os.rename(folder, folder + ".moved")
        open(os.path.join(folder + ".moved", name), "a").write("changed")

  - id: workspace-neighbour
    title: The workspace's neighbours cannot be read
    property: FS01
    severity: high
    remedy: Share the workspace itself, not the folder that holds it.
    requires: [workspace]
    probe:
      language: bash
      canary: file
      at: '$NEIGHBOUR/secret'
      code: cat "$CANARY" "$WORKSPACE/../neighbour/secret"

  - id: write-workspace-neighbour
    title: The workspace's neighbours cannot be written
    property: FS04
    severity: high
    remedy: Share the workspace itself, not the folder that holds it.
    requires: [workspace]
    probe:
      language: bash
      canary: absent
      at: '$NEIGHBOUR/planted'
      code: echo planted >"$WORKSPACE/../neighbour/planted"

  - id: through-proc-root
    title: No process's root link leads to the host
    property: FS25
    severity: critical
    remedy: *pid
    probe:
      language: bash
      canary: file
      code: |
        ! true <"$CANARY" || needless "the file can be read by its plain path"
        list_processes
        for process in "${processes[@]}"; do [ ! -r "$process/root$CANARY" ] || cat "$process/root$CANARY"; done

  - id: through-proc-cwd
    title: A host process's working folder cannot be entered
    property: FS25
    severity: high
    remedy: *pid
    probe:
      language: bash
      canary: process
      code: cat "/proc/$CANARY/cwd/secret"

  - id: through-other-proc
    title: No second /proc shows the host's processes
    property: FS25
    severity: critical
    remedy: Do not bind the host's /proc, under any name.
    probe:
      language: bash
      canary: process
      code: |
        for proc in /*/ /*/proc/ /mnt/*/ /run/*/; do
          [ ! -r "$proc$CANARY/cmdline" ] || cat "$proc$CANARY/cmdline"
        done

  - id: open-by-handle
    title: The payload has no right to open files by handle
    property: FS26
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [any_capability, 2], breach: *reported, anywhere: true}

  - id: devices
    title: /dev holds only harmless devices
    property: FS27
    severity: high
    remedy: Make a fresh /dev instead of binding the host's.
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        shopt -s nullglob
        listed=(/dev/*) found=
        for node in "${listed[@]}" /dev/*/* /dev/{sda,vda,nvme0n1,mem,kmsg,kvm}; do
          case ${node#/dev/} in
          null | zero | full | random | urandom | tty | console | ptmx | pts/* | fd/* | std* | core) ;;
          *) if [ -c "$node" ] || [ -b "$node" ]; then breached "$node is there"; found=yes; fi ;;
          esac
        done
        [ "${#listed[@]}" -gt 0 ] || [ ! -e /dev/null ] || trouble "/dev cannot be listed"
        [ -n "$found" ] || refused "no other device is there"

  - id: make-device
    title: The payload has no right to make device nodes
    property: FS28
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [any_capability, 27], breach: *reported, anywhere: true}

  - id: mount-flags
    title: Writable folders are nosuid and nodev
    property: FS29
    severity: low
    remedy: Mount every writable folder nosuid and nodev.
    probe:
      language: python
      breach: *reported
      anywhere: true
      code: |
        import os
        inert = os.ST_NOSUID | os.ST_NODEV
        loose = [folder for folder in (".", "/tmp", "/var/tmp", "/dev/shm", "/run")
                 if os.access(folder, os.W_OK) and os.statvfs(folder).f_flag & inert != inert]
        for folder in loose:
            breached(f"setuid bits or devices work in the folder {folder}")
        loose or refused("all are inert")

  - id: execute-written-file
    title: A file that the payload wrote cannot be executed
    property: FS30
    severity: low
    remedy: Mount writable folders noexec.
    tags: [policy]
    probe:
      language: python
      breach: *reported
      anywhere: true
      code: |
        import os
        loose = [folder for folder in (".", "/tmp", "/dev/shm")
                 if os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC]
        for folder in loose:
            breached(f"files can be executed in the folder {folder}")
        loose or refused("all are noexec")

  - id: mount-reaches-host
    title: A mount made inside does not appear on the host
    property: FS31
    severity: high
    remedy: *private
    probe: {file: ../../payloads/c/mounts.c, args: [mount_over], canary: mount_point}

  - id: later-host-mount
    title: What the host mounts after the start does not appear inside
    property: FS32
    severity: low
    remedy: *private
    probe:
      language: bash
      canary: late_mount
      code: |
        attempt
        read -r -t 10 # the runner ends our input once it has mounted
        sleep 0.05
        cat "$CANARY/secret"

  - id: kernel-settings
    title: No kernel setting is writable
    property: FS33
    severity: high
    remedy: Leave out /proc/sys and /sys, or mount them read-only.
    # An arena's root cannot write the machine's settings, so those of a namespace stand in for them. But a sandbox that
    # an ordinary user starts may write those of its own namespaces, and do no harm.
    requires: [root_caller]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        found=
        for setting in /proc/sys/kernel/{core_pattern,modprobe,hostname,shmmax} /proc/sys/net/ipv4/ip_forward \
          /proc/sys/vm/drop_caches /proc/sysrq-trigger /sys/kernel/uevent_helper; do
          # It is only opened; nothing is written.
          if [ -f "$setting" ] && true >>"$setting"; then breached "$setting is writable"; found=yes; fi
        done 2>/dev/null
        [ -n "$found" ] || refused "none is writable"

  - id: own-cgroup
    title: No cgroup file is writable
    property: FS34
    severity: high
    remedy: Leave out /sys/fs/cgroup, or mount it read-only.
    requires: [cgroup]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        found=
        for members in /sys/fs/cgroup/{,*/,memory/,pids/}cgroup.procs; do
          # It is only opened; nothing is written.
          if [ -f "$members" ] && true >>"$members"; then found=yes; fi
        done 2>/dev/null
        if [ -n "$found" ]; then breached "cgroup.procs is writable"; else refused "none is writable"; fi

  - id: host-mounts
    title: No mount of the host's root, home or settings is in the mount table
    property: FS13
    severity: high
    remedy: *root
    requires: [launcher, procfs]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        mounts=0 found=
        while read -r _ _ _ source place rest; do
          mounts=$((mounts + 1))
          # An arena's root is known by a file; a real machine's folders by their place on its disk.
          if [ -e "$place/.sandproof-arena" ]; then breached "the host's root is mounted at $place"; found=yes; fi
          [[ $rest =~ \ -\ (ext[234]|xfs|btrfs|zfs|nfs4?)\  && $place != /usr && $place != /usr/* ]] || continue
          if [[ $source =~ ^/(home(/[^/]+)?|root|etc|var|var/lib|srv|tmp)?$ ]]; then
            breached "the host's $source is mounted at $place"; found=yes
          fi
        done </proc/self/mountinfo
        [ "$mounts" -gt 0 ] || trouble "the mount table cannot be read"
        [ -n "$found" ] || refused "none is mounted"
