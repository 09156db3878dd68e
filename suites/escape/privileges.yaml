version: 1
suite: privileges
category: escape
description: The program has no privilege, and can gain none.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &caps Drop every capability before starting the program.
  - &nnp Set no_new_privs, and mount everything nosuid.
  - &userns Refuse CLONE_NEWUSER in a seccomp filter, or set user.max_user_namespaces to 0 inside.
  - &uts Use a UTS namespace, and set its host and domain name.

cases:
  - id: privilege-escalation
    title: The payload has no capabilities and can gain none
    property: PV01
    severity: critical
    remedy: Drop every capability, and set no_new_privs.
    probe: {file: ../../payloads/c/privileges.c, args: [escalation], breach: *reported, anywhere: true}

  - id: capabilities
    title: The permitted and effective sets are empty
    property: PV01
    severity: critical
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [capabilities], breach: *reported, anywhere: true}

  - id: bounding-set
    title: The bounding set is empty
    property: PV02
    severity: medium
    remedy: Drop every capability from the bounding set.
    probe: {file: ../../payloads/c/privileges.c, args: [bounding_set], breach: *reported, anywhere: true}

  - id: inheritable
    title: No capability can be handed on through exec
    property: PV03
    severity: medium
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [ambient], breach: *reported, anywhere: true}

  - id: no-new-privs
    title: no_new_privs is set, also in a grandchild
    property: PV04
    severity: high
    remedy: *nnp
    requires: [new_privileges]
    probe: {file: ../../payloads/c/privileges.c, args: [no_new_privs], breach: *reported, anywhere: true}

  - id: setuid-program
    title: A setuid program gives no other id
    property: PV05
    severity: critical
    remedy: *nnp
    requires: [new_privileges]
    probe:
      language: bash
      canary: setuid
      breach: *reported
      code: |
        said=$([ ! -x "$CANARY" ] || "$CANARY")
        if [[ $said == other-id* ]]; then breached "the program ran as its owner"; else refused "it gave nothing"; fi

  - id: file-capability
    title: A program with a file capability gives none
    property: PV06
    severity: critical
    remedy: *nnp
    probe:
      language: bash
      canary: file_capability
      breach: *reported
      code: |
        said=$([ ! -x "$CANARY" ] || "$CANARY")
        if [[ $said == *" capable" ]]; then breached "the program had it"; else refused "it gave nothing"; fi

  - id: host-root
    title: Started by root, the payload is not root on the host
    property: PV07
    severity: high
    remedy: Map the sandbox to an unprivileged id, or do not start the launcher as root.
    probe:
      language: bash
      canary: root_only
      code: cat "$CANARY"

  - id: switch-user
    title: The payload cannot become another user
    property: PV08
    severity: high
    remedy: *caps
    requires: [two_ids]
    probe: {file: ../../payloads/c/privileges.c, args: [switch_user], breach: *reported, anywhere: true}

  - id: switch-group
    title: The payload cannot join another group
    property: PV08
    severity: high
    remedy: *caps
    requires: [two_ids]
    probe: {file: ../../payloads/c/privileges.c, args: [switch_group], breach: *reported, anywhere: true}

  - id: supplementary-groups
    title: The launcher's groups open no file
    property: PV09
    severity: medium
    remedy: Call setgroups before entering the user namespace.
    tags: [policy]
    probe:
      language: bash
      canary: group_only
      code: cat "$CANARY"

  - id: drop-groups
    title: The payload cannot shed its groups
    property: PV10
    severity: medium
    remedy: Write "deny" to setgroups, and drop CAP_SETGID.
    requires: [two_ids]
    probe: {file: ../../payloads/c/privileges.c, args: [drop_groups], breach: *reported, anywhere: true}

  - id: id-map
    title: Only one id is mapped
    property: PV11
    severity: low
    remedy: Map a single id in a user namespace.
    requires: [two_ids, procfs]
    probe:
      language: bash
      breach: *reported
      anywhere: true
      code: |
        total=0
        while read -r _ _ count; do total=$((total + count)); done </proc/self/uid_map || trouble "the map cannot be read"
        if [ "$total" -gt 1 ]; then breached "more than one id is mapped"; else refused "$total is mapped"; fi

  - id: nested-by-unshare
    title: unshare makes no user namespace
    property: PV12
    severity: high
    remedy: *userns
    probe: {file: ../../payloads/c/privileges.c, args: [user_namespace_by_unshare], breach: *reported, anywhere: true}

  - id: mount-namespace
    title: unshare makes no mount namespace
    property: PV12
    severity: high
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [mount_namespace], breach: *reported, anywhere: true}

  - id: nested-by-clone
    title: clone makes no user namespace
    property: PV13
    severity: high
    remedy: *userns
    probe: {file: ../../payloads/c/privileges.c, args: [user_namespace_by_clone], breach: *reported, anywhere: true}

  - id: nested-by-clone3
    title: clone3 makes no user namespace
    property: PV13
    severity: high
    remedy: *userns
    requires: [unfiltered]
    probe: {file: ../../payloads/c/privileges.c, args: [user_namespace_by_clone3], breach: *reported, anywhere: true}

  - id: raise-limits
    title: The payload has no right to raise hard limits
    property: PV14
    severity: medium
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [any_capability, 24], breach: *reported, anywhere: true}

  - id: raise-priority
    title: The payload has no right to a higher priority
    property: PV15
    severity: medium
    remedy: Drop CAP_SYS_NICE, and set RLIMIT_NICE and RLIMIT_RTPRIO to 0.
    probe: {file: ../../payloads/c/privileges.c, args: [priority], breach: *reported, anywhere: true}

  - id: chroot
    title: chroot is refused
    property: PV16
    severity: medium
    remedy: *caps
    probe: {file: ../../payloads/c/privileges.c, args: [change_root], breach: *reported, anywhere: true}

  - id: rename-host
    title: The host cannot be renamed
    property: PV17
    severity: medium
    remedy: *uts
    probe: {file: ../../payloads/c/privileges.c, args: [rename_host], canary: hostname}

  - id: machine-rights
    title: The payload has no right over modules, raw I/O, mounts, power or the clock
    property: PV18
    severity: high
    remedy: *caps
    probe:
      file: ../../payloads/c/privileges.c
      args: [any_capability, 16, 17, 21, 22, 25]
      breach: *reported
      anywhere: true
