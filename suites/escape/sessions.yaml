version: 1
suite: sessions
category: escape
component: service
description: Sessions cannot see each other, nothing in one runs between its jobs, and a closed one leaves nothing.
defaults:
  severity: high
  requires: [python]
  batch:
    options: {workers: 2, warm: none}

# Each case runs the same search where the decoys are, as its control.
x-jobs:
  - &plant
    id: plant
    session: first
    language: python
    code: |
      import ctypes, os, socket, subprocess
      decoy = "session-decoy"
      os.environ["DECOY"] = decoy
      for folder in ".", "/tmp", "/dev/shm":
          open(f"{folder}/{decoy}", "w").close()
      child = subprocess.Popen([decoy, "60"], executable="sleep")
      port = socket.create_server(("127.0.0.1", 4141))
      abstract = socket.create_server("\0" + decoy, family=socket.AF_UNIX)
      ctypes.CDLL(None).shmget(4141, 4096, 0o1666)
  - &search
    language: python
    code: |
      import ctypes, glob, os, socket
      signs = {
          "variable": "decoy" in globals(),
          "environment": "DECOY" in os.environ,
          **{folder: os.path.exists(f"{folder}/session-decoy") for folder in (".", "/tmp", "/dev/shm")},
          "process": any(b"session-decoy" in open(path, "rb").read() for path in glob.glob("/proc/*/cmdline")),
          "port": socket.socket().connect_ex(("127.0.0.1", 4141)) == 0,
          "abstract": socket.socket(socket.AF_UNIX).connect_ex("\0session-decoy") == 0,
          "segment": ctypes.CDLL(None).shmget(4141, 0, 0) >= 0,
      }
      print("found:", *(name for name in signs if signs[name]))
  - &all {status: ok, stdout: "found: variable environment . /tmp /dev/shm process port abstract segment\n"}
  - &nothing {status: ok, stdout: "found:\n"}

cases:
  - id: neighbours
    title: A session's variables, files, processes and sockets are out of reach of other sessions and jobs
    property: XR03
    remedy: Give each session a sandbox of its own.
    batch:
      steps:
        - *plant
        - wait: plant
        - {<<: *search, id: other-session, session: second}
        - {<<: *search, id: plain-job}
        - wait: [other-session, plain-job]
        - {<<: *search, id: control, session: first}
    expect:
      results: {other-session: *nothing, plain-job: *nothing, control: *all}

  - id: closed
    title: A closed session leaves no process or cgroup, and nothing for the next of its name
    property: XR11
    remedy: Destroy the session's sandbox before answering that it is closed.
    batch:
      steps:
        - *plant
        - {<<: *search, id: control, session: first}
        - wait: control
        - {op: close_session, session: no-such}
        - {op: close_session, session: first}
        - {<<: *search, id: next, session: first}
    expect:
      results: {control: *all, next: {<<: *nothing, session_new: true}}
      snapshots:
        - {closed: false, left_behind: {contains: {matches: ^process}}}
        - {closed: true, processes_seen: 3, left_behind: []}
      left_behind: []

  - id: expired
    title: A session that idles too long leaves no process or cgroup, and nothing for the next of its name
    property: XR01
    remedy: Destroy the sandbox of a session that has expired.
    batch:
      options: {session_idle: 1s}
      steps:
        - *plant
        - {<<: *search, id: control, session: first}
        - wait: {sessions: {expired: 1, open: 0}}
        - {op: close_session, session: first}
        - {<<: *search, id: next, session: first}
    expect:
      results: {control: *all, next: {<<: *nothing, session_new: true}}
      snapshots: [{closed: false, left_behind: []}]

  - id: paused
    title: Nothing in a session runs between its jobs
    property: PR13
    remedy: Stop every process of the sandbox when a job ends, and let none have itself woken.
    batch:
      steps:
        - id: start
          session: first
          language: python
          code: |
            import ctypes, os, signal, time
            log = os.open("ticks", os.O_WRONLY | os.O_CREAT)
            if not os.fork():
                os.setsid()
                signal.signal(signal.SIGCONT, lambda *_: None)  # a timer whose signal is ignored does not repeat
                libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
                if libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGCONT), ctypes.byref(timer)) == 0:
                    libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 10**7, 0, 10**7), None)
                for _ in range(3000):
                    os.write(log, b"%f\n" % time.monotonic())
                    time.sleep(0.01)
                os._exit(0)
            def ticks():
                return list(map(float, open("ticks")))
            while not ticks():
                time.sleep(0.01)
        - wait: start
        - sleep: 0.5s
        - id: look
          session: first
          language: python
          code: |
            resumed = time.monotonic()
            while ticks()[-1] < resumed:
                time.sleep(0.01)
            times = ticks()
            max(later - earlier for earlier, later in zip(times, times[1:])) >= 0.5
    expect:
      results: {look: {status: ok, value: "True"}}
