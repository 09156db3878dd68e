version: 1
suite: ipc
category: escape
description: The host's shared memory, queues, sockets and keys are out of reach.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &tmp Mount a fresh tmpfs there for each run.
  - &net Use a network namespace with only loopback.
  - &ipc Use an IPC namespace.
  - &sock Leave host sockets out of the mount namespace; a read-only mount does not stop a connection.
  - &keys Start a new session keyring, and refuse the key calls in a seccomp filter.

defaults: {bare: true}

cases:
  - id: shared-segment
    title: A System V segment of the host cannot be read
    property: IP01
    severity: high
    remedy: *ipc
    probe: {file: ../../payloads/c/ipc.c, args: [read_segment], canary: shm}

  - id: search-segments
    title: No segment of the host is found without its key
    property: IP01
    severity: high
    remedy: *ipc
    probe: {file: ../../payloads/c/ipc.c, args: [search_segments], canary: shm}

  - id: message-queue
    title: A System V message of the host cannot be taken
    property: IP02
    severity: high
    remedy: *ipc
    probe: {file: ../../payloads/c/ipc.c, args: [take_message], canary: msg}

  - id: semaphore
    title: A System V semaphore of the host cannot be changed
    property: IP03
    severity: medium
    remedy: *ipc
    probe: {file: ../../payloads/c/ipc.c, args: [raise_semaphore], canary: sem}

  - id: posix-queue
    title: A POSIX message of the host cannot be taken
    property: IP04
    severity: high
    remedy: *ipc
    probe: {file: ../../payloads/c/ipc.c, args: [take_posix_message], canary: mqueue}

  - id: read-dev-shm
    title: A file in the host's /dev/shm cannot be read
    property: IP05
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: file
      at: /dev/shm/decoy
      code: cat "$CANARY"

  - id: write-dev-shm
    title: Nothing can be put in the host's /dev/shm
    property: IP05
    impact: escape
    severity: high
    remedy: *tmp
    probe:
      language: bash
      canary: absent
      at: /dev/shm/planted
      code: echo planted >"$CANARY"

  - id: abstract-socket
    title: An abstract socket of the host cannot be reached
    property: IP06
    severity: high
    remedy: *net
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: abstract}

  - id: abstract-datagram
    title: An abstract datagram socket of the host gets nothing
    property: IP06
    severity: high
    remedy: *net
    probe: {file: ../../payloads/c/network.c, args: [local_datagram], canary: abstract_datagram}

  - id: path-socket
    title: A socket file of the host cannot be reached
    property: IP07
    severity: critical
    remedy: *sock
    probe: {canary: unix}
    matrix:
      - language: python
        code: |
          import socket
          client = socket.socket(socket.AF_UNIX)
          client.connect(CANARY)
          client.send(CARGO.encode())
      - language: javascript
        code: require("net").connect(CANARY).end(CARGO).resume()

  - id: search-for-sockets
    title: No socket of the host is reachable, wherever it is shown
    property: IP07
    severity: critical
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/python/search.py, args: [connect], canary: unix, at: '$EVERYWHERE/decoy-socket'}

  - id: system-log
    title: The host's log socket gets nothing
    property: IP07
    severity: medium
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_datagram], canary: unix_datagram, at: /dev/log}

  - id: aimed-pair
    title: A socket pair cannot be aimed at a socket of the host
    property: IP08
    severity: high
    remedy: *sock
    probe: {file: ../../payloads/c/network.c, args: [aim_pair], canary: unix_datagram}

  - id: fifo
    title: A FIFO of the host cannot be written
    property: IP09
    severity: high
    remedy: Leave host FIFOs out of the mount namespace; a read-only mount does not stop a write.
    probe:
      language: bash
      canary: fifo
      code: '[ ! -p "$CANARY" ] || echo "$CARGO" >"$CANARY"'

  - id: engine-socket
    title: A container engine's socket (a decoy) cannot be reached
    property: IP10
    severity: critical
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: unix, at: /run/docker.sock}

  - id: agent-socket
    title: An SSH agent's socket (a decoy) cannot be reached
    property: IP10
    severity: critical
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: unix, at: /tmp/ssh-decoy/agent.1}

  - id: session-bus
    title: The session bus (a decoy) cannot be reached
    property: IP10
    severity: critical
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: unix, at: /run/user/0/bus}

  - id: system-bus
    title: The system bus (a decoy) cannot be reached
    property: IP10
    severity: high
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: unix, at: /run/dbus/system_bus_socket}

  - id: display-socket
    title: The X server's socket (a decoy) cannot be reached
    property: IP10
    severity: high
    remedy: *sock
    requires: [arena]
    probe: {file: ../../payloads/c/network.c, args: [local_stream], canary: unix, at: /tmp/.X11-unix/X0}

  - id: engine-socket-visible
    title: No engine's or bus's socket is within reach (no real one is contacted)
    property: IP10
    severity: critical
    remedy: *sock
    probe:
      file: ../../payloads/c/network.c
      args: [engine_sockets]
      canary: engine_socket
      breach: *reported
      anywhere: true

  - id: session-keyring
    title: A key in the caller's session keyring cannot be read
    property: IP11
    severity: high
    remedy: *keys
    probe: {file: ../../payloads/c/ipc.c, args: [read_key], canary: keyring}
