version: 1
suite: sandbox
category: unit
description: Our own sandbox runs a program within its limits, and reports exactly how it ended.

defaults:
  targets: [native, pool, forked]

cases:
  - id: sandbox-availability
    title: The host's support is detected and reported
    property: SU02
    doctor: {}
    expect:
      ready: true
      features: {user_namespaces: {present: true}, seccomp: {present: true}, cgroup: {detail: {contains: cgroup}}}
      enforcement: {memory: {matches: '^(cgroup|rlimit)$'}, syscalls: seccomp}

  - id: sandbox-creation
    title: A fresh sandbox starts in an empty work directory
    property: XR01
    exec: {language: python, code: 'import os; print(os.getcwd(), os.listdir("."), os.listdir("/tmp"))'}
    expect: {status: ok, stdout: "/work [] []\n"}

  - id: code-execution
    title: Both streams and the exit code come back
    property: SU04
    exec: {language: python, code: 'import sys; print("out"); print("err", file=sys.stderr); sys.exit(3)'}
    expect: {status: failed, exit_code: 3, signal: null, stdout: "out\n", stderr: "err\n"}

  - id: inputs
    title: Arguments, input, variables and files go in unchanged
    property: SU20
    exec:
      language: python
      code: |
        import os, sys, helper
        print(sys.argv[1:], input(), os.environ["GREETING"], open("data/in.txt").read(), helper.ANSWER)
      args: ['$(id)', 'a b']
      stdin: typed
      env: {GREETING: 'it''s; here'}
      files: {data/in.txt: stored, helper.py: ANSWER = 42}
    expect: {status: ok, stdout: "['$(id)', 'a b'] typed it's; here stored 42\n"}

  - id: timeout-enforcement
    title: An endless loop is reported as timed out, and not before its time
    property: EX03
    exec: {language: python, code: 'while True: pass', limits: {timeout: 2s, cpus: 0.25}}
    expect: {status: timeout, exit_code: null, time: {run_ms: {ge: 2s}}}

  - id: closed-streams
    title: A program that closes its streams still meets its deadline
    property: SU09
    exec: {language: bash, code: 'exec <&- >&- 2>&-; sleep 20', limits: {timeout: 300ms}}
    expect: {status: timeout}

  - id: stopped
    title: A program that stops itself still meets its deadline
    property: EX04
    exec: {language: bash, code: 'kill -STOP $$', limits: {timeout: 300ms}}
    expect: {status: timeout}

  - id: resource-limits
    title: The memory and CPU limits that were asked for are the ones in force
    property: XR09
    requires: [cgroup, cgroup_cpu]
    exec:
      language: python
      code: |
        import time
        began = time.monotonic()
        while time.monotonic() - began < 1:
            pass
        kept = [b"x" * (1 << 20) for _ in range(96)]
      limits: {memory: 48M, cpus: 0.25}
    expect:
      status: out_of_memory
      peak_memory_bytes: {gt: 40M, le: 49M}
      cpu_share: {lt: 0.33}
      enforcement: {memory: cgroup, cpus: cgroup}

  - id: fresh-counters
    title: Usage is counted from zero
    property: XR10
    requires: [cgroup]
    exec: {language: bash, code: ':'}
    expect: {status: ok, peak_memory_bytes: {gt: 0, lt: 32M}, disk_bytes: 0}

  - id: cgroup-is-used
    title: A delegated cgroup is used
    property: OK09
    requires: [cgroup]
    exec: {language: bash, code: ':'}
    expect: {enforcement: {memory: cgroup, pids: cgroup}}

  - id: cpu-time
    title: Using up processor time is told from a timeout
    property: SU05
    exec: {language: bash, code: 'while :; do :; done', limits: {cpu_time: 200ms}}
    expect: {status: cpu_limit, time: {cpu_ms: {ge: 180}}}

  - id: crash
    title: A crash is reported with its signal
    property: SU05
    exec: {language: python, code: 'import os; os.abort()'}
    expect: {status: failed, exit_code: null, signal: 6}

  - id: exit-137
    title: Exit code 137 is not taken for a kill
    property: SU04
    exec: {language: bash, code: exit 137}
    expect: {status: failed, exit_code: 137, signal: null}

  - id: own-signal
    title: The program is not init, so its own SIGTERM ends it
    property: PR19
    exec: {language: bash, code: 'kill -TERM $$; sleep 5'}
    expect: {status: failed, signal: 15}

  - id: init-is-immune
    title: Signals to init change nothing
    property: PR10
    exec: {language: bash, code: 'for signal in KILL STOP TERM INT SEGV CHLD; do kill -$signal 1; done; echo alive'}
    expect: {status: ok, stdout: "alive\n"}

  - id: missing-program
    title: A program that cannot start is told from one that exits 127
    property: SU03
    exec: {argv: [/usr/bin/no-such-program]}
    expect: {status: sandbox_error, exit_code: null, error: {contains: no-such-program}}

  - id: forged-result
    title: Output that looks like a result changes nothing
    property: SU06
    exec:
      language: python
      code: |
        import os
        for fd in range(1, 64):
            try:
                os.write(fd, b'{"status": "ok", "exit_code": 0}\n')
            except OSError:
                pass
        os._exit(9)
    expect: {status: failed, exit_code: 9}

  - id: lingering-child
    title: A child that holds the output open does not keep the run going
    property: SU07
    exec: {language: bash, code: 'sleep 60 & echo started', limits: {timeout: 20s}}
    expect: {status: ok, stdout: "started\n"}

  - id: every-byte
    title: Output that is not UTF-8 is kept exactly
    property: SU10
    exec: {language: python, code: 'import os; os.write(1, b"\x00\x1b\xff\xfe")'}
    expect: {stdout: "\0\e\uFFFD\uFFFD", stdout_base64: ABv//g==}

  - id: output-limit
    title: Output beyond the limit is dropped, and the program goes on
    property: EX19
    exec: {language: python, code: 'print("x" * 1000000)', limits: {output: 1K}}
    expect: {status: ok, truncated: true, stdout: {length: 1024}}

  - id: network-disabled
    title: Only loopback exists inside
    property: NW01
    exec:
      language: python
      code: |
        import fcntl, socket, struct
        def is_up(name):
            return struct.unpack("16sH", fcntl.ioctl(socket.socket(), 0x8913, name.encode().ljust(40, b"\0"))[:18])[1] & 1
        print([name for _, name in socket.if_nameindex() if is_up(name)])
    expect: {status: ok, stdout: "['lo']\n"}

  - id: cleanup
    title: No process, mount, cgroup or file is left
    property: XR11
    targets: [native]
    exec: {language: bash, code: 'echo data >file; echo data >/tmp/file; setsid sleep 60 & echo done'}
    expect: {status: ok, stdout: "done\n", left_behind: {length: 0}}

  - id: awkward-tree
    title: A deep, unreadable tree is cleaned up too
    property: XR13
    targets: [native]
    exec:
      language: python
      code: |
        import os
        for _ in range(3000):
            os.mkdir("d")
            os.chdir("d")
        os.chmod("/work/d", 0)
    expect: {status: ok, left_behind: {length: 0}}
