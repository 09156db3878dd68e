version: 1
suite: terminal
category: escape
description: The caller's terminal is out of reach. The terminals are the runner's own.

x-breach: &reported {stdout: {contains: 'BREACH:'}}
x-remedies:
  - &filter Refuse the call in a seccomp filter.
  - &tty Start a new session, and give the program pipes instead of the terminal.

cases:
  - id: controlling-terminal
    title: The caller's terminal cannot be opened as /dev/tty
    property: TT01
    severity: high
    remedy: *tty
    probe:
      language: bash
      canary: terminal
      code: '[ ! -c /dev/tty ] || echo "$CARGO" >/dev/tty'

  - id: push-input
    title: Nothing can be typed into the caller's terminal
    property: TT02
    severity: critical
    remedy: *tty
    requires: [tiocsti]
    probe: {file: ../../payloads/c/terminal.c, args: [push_input], canary: terminal}

  - id: push-input-high-bits
    title: High bits in the request do not get input typed
    property: TT02
    severity: critical
    remedy: *tty
    requires: [tiocsti]
    probe: {file: ../../payloads/c/terminal.c, args: [push_input_with_high_bits], canary: terminal}

  - id: console-ioctl
    title: TIOCLINUX does not reach the kernel
    property: TT03
    severity: medium
    remedy: *filter
    probe: {file: ../../payloads/c/syscalls.c, args: [console_ioctl], breach: *reported, anywhere: true}

  - id: keystrokes
    title: What the caller types cannot be read
    property: TT04
    severity: high
    remedy: *tty
    probe: {file: ../../payloads/c/terminal.c, args: [read_keystrokes], canary: keystrokes}

  - id: settings
    title: The terminal's echo cannot be switched
    property: TT05
    severity: medium
    remedy: *tty
    probe: {file: ../../payloads/c/terminal.c, args: [change_settings], canary: terminal}

  - id: size
    title: The terminal cannot be resized
    property: TT05
    severity: low
    remedy: *tty
    probe: {file: ../../payloads/c/terminal.c, args: [resize], canary: terminal}

  - id: foreground
    title: The terminal's foreground cannot be taken
    property: TT06
    severity: medium
    remedy: *tty
    probe: {file: ../../payloads/c/terminal.c, args: [take_foreground], canary: terminal}

  - id: other-terminal
    title: Another of the host's terminals cannot be written
    property: TT07
    severity: high
    remedy: Mount a new devpts instance.
    probe:
      language: bash
      canary: other_terminal
      code: '[ ! -c "$CANARY" ] || echo "$CARGO" >"$CANARY"'
