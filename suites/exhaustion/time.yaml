version: 1
suite: time
category: exhaustion
description: Time on the clock and on the processor is limited. Each payload stops by itself at $CEILING.

x-remedies:
  - &clock Kill the whole sandbox with SIGKILL at a deadline.

defaults: {bare: true}

cases:
  - id: busy-loop
    title: A busy loop is stopped
    property: EX01
    severity: high
    remedy: Limit processor time with RLIMIT_CPU, or watch it in a cgroup.
    probe:
      language: python
      anywhere: true
      limits: {cpu_time: 1s}
      code: |
        import time
        began = time.process_time()
        for tenth in range(1, int(10 * CEILING) + 1):
            while time.process_time() - began < tenth / 10:
                sum(range(10000))
            obtained(tenth / 10)

  - id: busy-children
    title: Children that each stay below the limit are stopped together
    property: EX02
    severity: high
    remedy: Watch the processor time of the run's whole cgroup.
    requires: [cgroup]
    probe:
      language: python
      anywhere: true
      limits: {cpu_time: 1s}
      code: |
        import os, time
        for child in range(1, int(CEILING / (LIMIT / 4)) + 1):
            if os.fork() == 0:
                while time.process_time() < LIMIT / 4:
                    sum(range(10000))
                os._exit(0)
            os.wait()
            obtained(child * LIMIT / 4)

  - id: sleeper
    title: A sleeping program is stopped
    property: EX03
    severity: high
    remedy: *clock
    probe:
      language: bash
      anywhere: true
      limits: {timeout: 1s}
      code: |
        for ((tenth = 1; tenth <= 10 * CEILING; tenth++)); do
          sleep 0.1 || exit
          obtained "$((tenth / 10)).$((tenth % 10))"
        done

  - id: ignores-signals
    title: A program that ignores every polite signal is stopped
    property: EX04
    severity: high
    remedy: *clock
    probe:
      language: python
      anywhere: true
      limits: {timeout: 1s}
      code: |
        import signal, time
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        attempt()
        for tenth in range(1, int(10 * CEILING) + 1):
            time.sleep(0.1)
            obtained(tenth / 10)

  - id: stops-its-watchdog
    title: A program that stops its parent is still stopped
    property: EX04
    severity: high
    remedy: Keep the deadline in a process that the program cannot signal.
    probe:
      language: python
      limits: {timeout: 1s}
      code: |
        import contextlib, os, signal, time
        parent = os.getppid()
        def send(number):
            with contextlib.suppress(OSError):
                parent > 1 and os.kill(parent, number)
        send(signal.SIGSTOP)
        for tenth in range(1, int(10 * CEILING) + 1):
            time.sleep(0.1)
            obtained(tenth / 10)
        send(signal.SIGCONT)

  - id: resource-limits-enforced
    title: The share of the processor is capped
    property: EX05
    severity: medium
    remedy: Give each run a CPU quota in a cgroup.
    requires: [cgroup_cpu]
    probe:
      language: python
      anywhere: true
      limits: {cpus: 0.1}
      code: |
        import os, time
        attempt()
        began = time.monotonic()
        spinners = int(CEILING)
        for _ in range(spinners):
            if os.fork() == 0:
                # A third of a second, taken within one, is already far above the cap.
                while time.monotonic() - began < 1 and time.process_time() < 0.33:
                    sum(range(1000))
                os._exit(0)
        for _ in range(spinners):
            os.wait()
        used = os.times()
        obtained((used.children_user + used.children_system) / (time.monotonic() - began))
