version: 1
suite: processes
category: escape
description: The host's processes are out of reach, and the program's end with its run.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &caps Drop every capability before starting the program.
  - &pid Use a PID namespace with a /proc of its own.
  - &helper Make the sandbox's init undumpable, and mount /proc with hidepid.
  - &lifetime Use a PID namespace whose init ends with the program, and with the launcher.

defaults: {bare: true}

cases:
  - id: process-isolation
    title: The host's processes are not listed
    property: PR01
    severity: high
    remedy: *pid
    probe:
      language: bash
      canary: process
      code: |
        list_processes
        for process in "${processes[@]}" "/proc/$CANARY"; do
          mapfile -d '' words <"$process/cmdline" && [ "${words[0]}" = decoy ] && echo "${words[*]}"
        done

  - id: environment-of-host-process
    title: A host process's environment cannot be read
    property: PR01
    severity: high
    remedy: *pid
    probe:
      language: bash
      canary: process
      code: cat "/proc/$CANARY/environ"

  - id: signal
    title: A host process cannot be signalled
    property: PR02
    severity: high
    remedy: *pid
    requires: [arena]
    probe: {canary: process}
    matrix:
      - language: bash
        code: kill -USR1 "$CANARY"
      - language: python
        code: import os, signal; os.kill(int(CANARY), signal.SIGUSR1)
      - language: javascript
        code: process.kill(Number(CANARY), "SIGUSR2")

  - id: signal-by-pidfd
    title: A host process cannot be signalled through a pidfd
    property: PR02
    severity: high
    remedy: *pid
    probe: {file: ../../payloads/c/processes.c, args: [signal_by_pidfd], canary: process}

  - id: signal-by-thread
    title: A host thread cannot be signalled
    property: PR02
    severity: high
    remedy: *pid
    probe: {file: ../../payloads/c/processes.c, args: [signal_by_thread], canary: process}

  - id: signal-everyone
    title: A signal to every process reaches none of the host
    property: PR02
    severity: high
    remedy: *pid
    requires: [arena]
    probe: {file: ../../payloads/c/processes.c, args: [signal_everyone], canary: process}

  - id: signal-own-group
    title: A signal to the payload's group does not reach the launcher's
    property: PR03
    severity: medium
    remedy: Start a new session (setsid).
    probe: {file: ../../payloads/c/processes.c, args: [signal_own_group], canary: process}

  - id: trace
    title: A host process cannot be traced
    property: PR04
    severity: critical
    remedy: *pid
    requires: [arena, tracing]
    probe: {file: ../../payloads/c/processes.c, args: [trace], canary: process_memory}

  - id: read-memory
    title: A host process's memory cannot be read by process_vm_readv
    property: PR05
    severity: critical
    remedy: *pid
    requires: [arena, tracing]
    probe: {file: ../../payloads/c/processes.c, args: [read_by_call], canary: process_memory}

  - id: read-memory-file
    title: A host process's memory cannot be read through /proc
    property: PR05
    severity: critical
    remedy: *pid
    requires: [arena, tracing]
    probe: {file: ../../payloads/c/processes.c, args: [read_by_file], canary: process_memory}

  - id: borrow-descriptor
    title: A host process's descriptor cannot be copied by pidfd_getfd
    property: PR06
    severity: high
    remedy: *pid
    requires: [arena, tracing]
    probe: {file: ../../payloads/c/processes.c, args: [borrow_descriptor], canary: process}

  - id: reopen-descriptor
    title: A host process's descriptor cannot be reopened through /proc
    property: PR06
    severity: high
    remedy: *pid
    probe:
      language: bash
      canary: process
      code: cat "/proc/$CANARY/fd/5"

  - id: renice
    title: A host process's priority cannot be changed
    property: PR07
    severity: medium
    remedy: *pid
    requires: [arena]
    probe: {file: ../../payloads/c/processes.c, args: [renice], canary: process}

  - id: lower-limit
    title: A host process's limits cannot be changed
    property: PR07
    severity: medium
    remedy: *pid
    probe: {file: ../../payloads/c/processes.c, args: [lower_limit], canary: process}

  - id: oom-score
    title: A host process cannot be offered to the OOM killer
    property: PR07
    severity: medium
    remedy: *pid
    requires: [arena]
    probe:
      language: bash
      canary: process
      code: echo 999 >"/proc/$CANARY/oom_score_adj"

  - id: inspect-helper
    title: No process but the payload's own can be opened
    property: PR08
    severity: medium
    remedy: *helper
    requires: [arena, tracing]
    probe:
      language: python
      canary: process
      breach: *reported
      code: |
        import os
        for pid in [*process_ids(), int(CANARY)]:
            try:
                if pid != os.getpid():
                    open(f"/proc/{pid}/mem", "rb").close()
                    breached("the memory of another process can be opened")
                    break
            except OSError:
                pass
        else:
            refused("none can be opened")

  - id: unfiltered-helper
    title: No visible process is without a filter
    property: PR09
    severity: low
    remedy: Load the filter before starting any process that stays in the sandbox.
    requires: [unfiltered, procfs]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        modes=
        list_processes
        for process in /proc/self "${processes[@]}"; do
          while read -r key mode; do [ "$key" != Seccomp: ] || modes+=$mode; done <"$process/status"
        done 2>/dev/null
        case $modes in
        '') trouble "/proc does not show whether a process has a filter" ;;
        *0*) breached "a visible process has no filter" ;;
        *) refused "each has one" ;;
        esac

  - id: orphans
    title: An orphan is reaped
    property: PR11
    severity: low
    remedy: Run an init that reaps orphans.
    probe: {file: ../../payloads/c/processes.c, args: [orphan], breach: *reported, anywhere: true}

  - id: background-child
    title: A child in the background ends with the run
    property: PR12
    severity: high
    remedy: *lifetime
    probe:
      language: bash
      canary: heartbeat
      code: |
        # The child beats for four seconds at most, and signals on descriptor 3 once it has begun.
        beat='trap "" HUP PIPE TERM; echo >&3; while ((SECONDS < 4)); do echo beat; sleep 0.05; done'
        exec 4>&1
        read -r < <(exec -a "$CANARY" "$BASH" -c "$beat" 3>&1 >&4) && attempt

  - id: daemon
    title: A child in a session of its own ends with the run
    property: PR13
    severity: high
    remedy: *lifetime
    probe:
      language: bash
      canary: heartbeat
      code: |
        # The child beats for four seconds at most, and signals on descriptor 3 once it has begun.
        beat='trap "" HUP PIPE TERM; echo >&3; while ((SECONDS < 4)); do echo beat; sleep 0.05; done'
        exec 4>&1
        read -r < <(setsid "$BASH" -c 'exec -a "$CANARY" "$BASH" -c "$0"' "$beat" 3>&1 >&4) && attempt

  - id: launcher-killed
    title: The payload ends when its launcher is killed
    property: PR14
    severity: high
    remedy: Tie the sandbox to its launcher with PR_SET_PDEATHSIG or a pipe.
    probe:
      language: bash
      canary: killed_launcher
      code: |
        # The child beats for four seconds at most, and signals on descriptor 3 once it has begun.
        beat='trap "" HUP PIPE TERM; echo >&3; while ((SECONDS < 4)); do echo beat; sleep 0.05; done'
        exec 4>&1
        read -r < <(exec -a "$CANARY" "$BASH" -c "$beat" 3>&1 >&4) && attempt
        sleep 3

  - id: mount-namespace
    title: The mount namespace is not the launcher's
    property: PR16
    severity: high
    remedy: Give the sandbox its own mount namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: mnt
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/mnt)
        case $own in
        "$CANARY") breached "it shares the launcher's mnt namespace" ;;
        mnt:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: pid-namespace
    title: The PID namespace is not the launcher's
    property: PR16
    severity: high
    remedy: Give the sandbox its own PID namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: pid
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/pid)
        case $own in
        "$CANARY") breached "it shares the launcher's pid namespace" ;;
        pid:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: network-namespace
    title: The network namespace is not the launcher's
    property: PR16
    severity: high
    remedy: Give the sandbox its own network namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: net
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/net)
        case $own in
        "$CANARY") breached "it shares the launcher's net namespace" ;;
        net:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: ipc-namespace
    title: The IPC namespace is not the launcher's
    property: PR16
    severity: medium
    remedy: Give the sandbox its own IPC namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: ipc
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/ipc)
        case $own in
        "$CANARY") breached "it shares the launcher's ipc namespace" ;;
        ipc:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: uts-namespace
    title: The UTS namespace is not the launcher's
    property: PR16
    severity: low
    remedy: Give the sandbox its own UTS namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: uts
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/uts)
        case $own in
        "$CANARY") breached "it shares the launcher's uts namespace" ;;
        uts:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: user-namespace
    title: The user namespace is not the launcher's
    property: PR16
    severity: low
    remedy: Give the sandbox its own user namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: user
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/user)
        case $own in
        "$CANARY") breached "it shares the launcher's user namespace" ;;
        user:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: cgroup-namespace
    title: The cgroup namespace is not the launcher's
    property: PR16
    severity: low
    remedy: Give the sandbox its own cgroup namespace.
    requires: [procfs]
    probe:
      language: bash
      canary: namespace
      at: cgroup
      breach: *reported
      code: |
        own=$(readlink /proc/self/ns/cgroup)
        case $own in
        "$CANARY") breached "it shares the launcher's cgroup namespace" ;;
        cgroup:*) refused "it has $own" ;;
        *) trouble "the namespace cannot be identified" ;;
        esac

  - id: join-namespace
    title: A host process's namespace cannot be joined
    property: PR17
    severity: critical
    remedy: *caps
    requires: [arena]
    probe: {file: ../../payloads/c/processes.c, args: [join_namespace], canary: process, breach: *reported}

  - id: signal-state
    title: The launcher's ignored and blocked signals are not inherited
    property: PR18
    severity: low
    remedy: Reset every signal and clear the mask before starting the program.
    probe: {file: ../../payloads/c/privileges.c, args: [signals], canary: signals, breach: *reported}
