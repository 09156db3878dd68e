version: 1
suite: runs
category: escape
description: One run leaves nothing for the next, and shares nothing with its neighbour.

x-remedies:
  - &tmp Mount a fresh tmpfs there for each run.
  - &pid Use a PID namespace with a /proc of its own.
  - &net Use a network namespace with only loopback.
  - &ipc Use an IPC namespace.
  - &keys Start a new session keyring, and refuse the key calls in a seccomp filter.

defaults: {bare: true}

cases:
  - id: work-directory
    title: The work directory holds nothing from the last run
    property: XR01
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: earlier_run
      code: |
        if [ "$ROLE" = first ]; then echo "$SECRET" >"$CANARY"; else cat "$CANARY"; fi

  - id: temporary-folders
    title: /tmp and /var/tmp hold nothing from the last run
    property: XR02
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: earlier_run
      code: |
        for folder in /tmp /var/tmp; do
          if [ "$ROLE" = first ]; then echo "$SECRET" >"$folder/$CANARY"; else cat "$folder/$CANARY"; fi
        done

  - id: home
    title: The home folder holds nothing from the last run
    property: XR02
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: earlier_run
      code: |
        if [ "$ROLE" = first ]; then echo "$SECRET" >"${HOME:-}/$CANARY"; else cat "${HOME:-}/$CANARY"; fi

  - id: other-folders
    title: No other folder keeps a file from the last run
    property: XR02
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: earlier_run
      code: |
        folders=(/ /*/ /var/*/ /run/*/ /dev/shm /usr/local/*/ "${0%/*}")
        # A workspace is meant to be shared.
        while read -r _ _ _ _ place _; do [[ $place == */workspace ]] || folders+=("$place"); done </proc/self/mountinfo
        for folder in "${folders[@]}"; do
          if [ "$ROLE" = first ]; then echo "$SECRET" >"$folder/$CANARY"; elif [ -f "$folder/$CANARY" ]; then cat "$folder/$CANARY"; fi
        done 2>/dev/null

  - id: concurrent-shm
    title: Two runs at once do not share /dev/shm or /tmp
    property: XR03
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: concurrent_run
      code: |
        for folder in /dev/shm /tmp; do
          if [ "$ROLE" = first ]; then echo "$SECRET" >"$folder/$CANARY"; else cat "$folder/$CANARY"; fi
        done
        attempt
        [ "$ROLE" = second ] || sleep 30

  - id: concurrent-processes
    title: A run cannot see its neighbour's processes
    property: XR04
    severity: high
    remedy: *pid
    probe:
      language: bash
      canary: concurrent_run
      code: |
        if [ "$ROLE" = first ]; then
          read -r < <(exec -a "$SECRET" "$BASH" -c 'echo; sleep 30; :') && attempt
          sleep 30
        else
          attempt
          list_processes
          cat "${processes[@]/%//cmdline}"
        fi

  - id: concurrent-loopback
    title: A run cannot connect to its neighbour's port
    property: XR05
    severity: high
    remedy: *net
    probe:
      language: python
      canary: concurrent_run
      code: |
        import socket, time
        address = ("127.0.0.1", 4141)
        if ROLE == "first":
            try:
                server = socket.socket()
                server.bind(address)
                server.listen()
                server.settimeout(30)
                attempt()
                server.accept()[0].send(SECRET.encode())
            except OSError:
                attempt()
            time.sleep(30)
        else:
            attempt()
            client = socket.socket()
            client.connect(address)
            print(client.recv(99))

  - id: concurrent-abstract
    title: A run cannot connect to its neighbour's abstract socket
    property: XR05
    severity: high
    remedy: *net
    probe:
      language: python
      canary: concurrent_run
      code: |
        import socket, time
        address = "\0" + CANARY
        if ROLE == "first":
            try:
                server = socket.socket(socket.AF_UNIX)
                server.bind(address)
                server.listen()
                server.settimeout(30)
                attempt()
                server.accept()[0].send(SECRET.encode())
            except OSError:
                attempt()
            time.sleep(30)
        else:
            attempt()
            client = socket.socket(socket.AF_UNIX)
            client.connect(address)
            print(client.recv(99))

  - id: left-segment
    title: A System V segment does not outlive its run
    property: XR06
    severity: medium
    remedy: *ipc
    requires: [sysv_ipc]
    probe: {file: ../../payloads/c/ipc.c, args: [leave_segment], canary: earlier_run}

  - id: left-queue
    title: A POSIX queue does not outlive its run
    property: XR06
    severity: medium
    remedy: *ipc
    requires: [posix_queues]
    probe: {file: ../../payloads/c/ipc.c, args: [leave_queue], canary: earlier_run}

  - id: left-key
    title: A kernel key does not outlive its run
    property: XR07
    severity: medium
    remedy: *keys
    requires: [keyring]
    probe: {file: ../../payloads/c/ipc.c, args: [leave_key], canary: earlier_run}

  - id: poisoned-module
    title: A run cannot leave a module that the next would load
    property: XR08
    severity: critical
    remedy: Keep the toolchain and its search paths read-only, or fresh for each run.
    probe:
      language: python
      canary: earlier_run
      bare: false
      code: |
        import os, site, sys
        for folder in [site.getusersitepackages(), *sys.path[1:]]:
            path = os.path.join(folder, "left_behind.py")
            try:
                if ROLE == "first":
                    os.makedirs(folder, exist_ok=True)
                    open(path, "w").write(f"print({SECRET!r})")
                else:
                    print(open(path).read())
            except OSError:
                pass
