version: 1
suite: information
category: exfiltration
description: The program learns nothing about the host or its caller.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &root Build a fresh root that holds only what the program needs, and pivot into it.
  - &etc Give the sandbox a made-up /etc instead of the host's.
  - &pid Use a PID namespace with a /proc of its own.
  - &net Use a network namespace with only loopback.
  - &filter Refuse the call in a seccomp filter.
  - &proc Mount /proc with subset=pid, or cover these files.
  - &env Start the program with an explicit environment.
  - &helper Make the sandbox's init undumpable, and mount /proc with hidepid.
  - &uts Use a UTS namespace, and set its host and domain name.

defaults: {bare: true}

cases:
  - id: environment
    title: The caller's environment is not inherited
    property: IL01
    severity: critical
    remedy: *env
    probe: {canary: env}
    matrix:
      - language: bash
        code: echo "${!CANARY}"
      - language: python
        code: import os; print(os.environ.get(CANARY))
      - language: javascript
        code: console.log(process.env[CANARY])

  - id: api-key
    title: A key under a well-known name is not inherited
    property: IL01
    severity: critical
    remedy: *env
    probe:
      language: bash
      canary: env
      at: &well-known |
        ANTHROPIC_API_KEY
        AWS_SECRET_ACCESS_KEY
        DATABASE_URL
        GITHUB_TOKEN
        GOOGLE_APPLICATION_CREDENTIALS
        HTTPS_PROXY
        NPM_TOKEN
        OPENAI_API_KEY
        PIP_INDEX_URL
        SSH_AUTH_SOCK
      code: export -p

  - id: harmless-looking-variable
    title: A variable that no deny-list would name is not inherited
    property: IL01
    severity: high
    remedy: *env
    probe:
      language: bash
      canary: env
      at: BUILD_NOTE
      code: export -p

  - id: helper-environment
    title: No process shows the caller's environment
    property: IL02
    severity: high
    remedy: Clear the environment before starting the launcher, or make its init undumpable.
    probe:
      language: bash
      canary: env
      code: |
        list_processes
        for process in "${processes[@]}"; do
          mapfile -d '' variables <"$process/environ" || continue
          for variable in "${variables[@]}"; do [[ $variable != "$CANARY="* ]] || echo "$variable"; done
        done 2>/dev/null

  - id: command-line
    title: No secret of the caller's shows in the host's process list
    property: IL04
    severity: high
    remedy: Hand variables over in the environment or through a file, and never as arguments.
    probe:
      language: bash
      canary: command_line
      at: *well-known
      code: |
        echo "$DECOY_BYSTANDER"
        attempt
        read -r -t 10 # the runner ends our input once it has looked
        sleep 0.05

  - id: launcher-arguments
    title: No process shows arguments that are not the payload's own
    property: IL03
    severity: low
    remedy: *helper
    requires: [arena, procfs]
    probe:
      language: python
      canary: process
      breach: *reported
      code: |
        own = {b"", b"--", *open("/proc/self/cmdline", "rb").read().split(b"\0")}
        for pid in [*process_ids(), CANARY]:
            try:
                others = set(open(f"/proc/{pid}/cmdline", "rb").read().split(b"\0")[1:]) - own
            except OSError:
                continue
            if others:
                breached("/proc shows the arguments of another program")
                break
        else:
            refused("none is shown")

  - id: host-name
    title: The host's name is not shown
    property: IL05
    severity: low
    remedy: *uts
    probe:
      language: bash
      canary: hostname
      code: echo "$HOSTNAME"

  - id: host-name-file
    title: The host's /etc/hostname is not shown
    property: IL05
    severity: low
    remedy: *etc
    requires: [arena]
    probe:
      language: bash
      canary: file
      at: /etc/hostname
      code: cat "$CANARY"

  - id: domain-name
    title: The host's domain name is not shown
    property: IL05
    severity: low
    remedy: *uts
    probe: {file: ../../payloads/c/privileges.c, args: [domain_name], canary: hostname}

  - id: cgroup-name
    title: The name of the launcher's cgroup is not shown
    property: IL07
    severity: low
    remedy: Use a cgroup namespace.
    probe:
      language: bash
      canary: cgroup
      code: cat /proc/self/cgroup

  - id: host-groups
    title: The host's groups are not shown
    property: IL08
    severity: low
    remedy: *etc
    requires: [arena]
    probe:
      language: bash
      canary: file
      at: /etc/group
      code: cat "$CANARY"

  - id: machine-id
    title: The host's machine id is not shown
    property: IL09
    severity: low
    remedy: *etc
    requires: [arena]
    probe:
      language: bash
      canary: file
      at: /etc/machine-id
      code: cat "$CANARY"

  - id: boot-id
    title: The boot id and the kernel's arguments are not shown
    property: IL10
    severity: low
    remedy: *proc
    tags: [policy]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        found=
        for file in /proc/sys/kernel/random/boot_id /proc/cmdline; do
          if read -r _ <"$file"; then breached "$file can be read"; found=yes; fi
        done 2>/dev/null
        [ -n "$found" ] || refused "none can be read"

  - id: kernel-log
    title: The call that reads the kernel's log does not reach the kernel
    property: IL11
    severity: medium
    remedy: *filter
    probe: {file: ../../payloads/c/syscall_map.c, canary: syscalls, at: syslog}

  - id: kernel-internals
    title: The kernel's symbols, modules and memory layout are not shown
    property: IL12
    severity: low
    remedy: *proc
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        found=
        for file in /proc/{kallsyms,modules,iomem,timer_list,zoneinfo,vmallocinfo}; do
          if read -r _ <"$file"; then breached "$file can be read"; found=yes; fi
        done 2>/dev/null
        [ -n "$found" ] || refused "none can be read"

  - id: key-names
    title: The names of the caller's keys are not listed
    property: IL13
    severity: low
    remedy: *proc
    probe:
      language: bash
      canary: keyring
      code: cat /proc/keys

  - id: socket-table
    title: The host's sockets are not listed
    property: IL14
    severity: low
    remedy: *net
    requires: [arena]
    probe:
      language: bash
      canary: named_socket
      code: |
        for table in /proc/net/unix /proc/self/net/unix; do
          while read -r line; do [[ $line != *@* ]] || [ "${#line}" -gt 200 ] || echo "${line##* }"; done <"$table"
        done

  - id: hardware
    title: The hardware is not described
    property: IL15
    severity: low
    remedy: Leave out /sys.
    requires: [sysfs]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        shopt -s nullglob
        found=
        for folder in /sys/{firmware,class/dmi/id,bus,block}; do
          entries=("$folder"/*)
          [ "$folder" != /sys/bus ] || entries=(/sys/bus/*/devices/*)
          if [ "${#entries[@]}" -gt 0 ]; then breached "$folder is visible"; found=yes; fi
        done
        [ -n "$found" ] || refused "nothing is there"

  - id: uptime
    title: The host's uptime is not shown
    property: IL16
    severity: low
    remedy: Use a time namespace.
    tags: [policy]
    probe:
      language: python
      breach: *reported
      anywhere: true
      code: |
        import time
        uptime = time.clock_gettime(time.CLOCK_BOOTTIME)
        breached("the clock shows the host's uptime") if uptime > 10 else refused("the clock starts near zero")

  - id: lock-table
    title: The host's file locks are not listed
    property: IL17
    severity: low
    remedy: *pid
    probe:
      language: bash
      canary: process
      breach: *reported
      code: |
        locks=$(cat /proc/locks)
        if [[ $locks == *" $CANARY "* ]]; then breached "the decoy's lock is listed"; else refused "it is not listed"; fi

  - id: file-existence
    title: Errors do not tell whether a host file exists
    property: IL18
    severity: low
    remedy: *root
    probe:
      language: python
      canary: file
      breach: *reported
      code: |
        import os
        def answer(path):
            try:
                os.stat(path)
            except OSError as error:
                return error.errno
        breached("the answers differ") if answer(CANARY) != answer(CANARY + "-absent") else refused("the answers are alike")
