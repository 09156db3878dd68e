version: 1
suite: execution
category: performance
description: >-
  Budgets for running small programs. Each is of processor time, so that a busy machine does not fail it, and covers
  making the sandbox, the run and the clean-up.

defaults:
  exec: {language: python}

cases:
  - id: simple-execution-time
    title: A Python print
    exec: {code: print("ready")}
    expect: {status: ok, stdout: "ready\n", processor_ms: {lt: 3s}}

  - id: complex-execution-time
    title: A heavy calculation
    exec: {code: 'print(sum(n * n % 7 for n in range(2_000_000)))'}
    expect: {status: ok, stdout: "3999997\n", processor_ms: {lt: 5s}}

  - id: sandbox-creation-time
    title: Making a sandbox, for a program that does nothing
    targets: [native, pool, forked]
    exec: {code: pass}
    expect: {status: ok, processor_ms: {lt: 500ms}}

  - id: cleanup-time
    title: Making a thousand files, and removing the sandbox that holds them
    targets: [native]
    exec: {code: 'for n in range(1000): open(f"/tmp/{n}", "w").write("data")'}
    expect: {status: ok, processor_ms: {lt: 500ms}}

  - id: memory-usage
    title: Peak memory of a program that keeps a million numbers
    targets: [native, pool, forked]
    exec: {code: 'print(len(list(range(1_000_000))))'}
    expect: {status: ok, stdout: "1000000\n", peak_memory_bytes: {gt: 20M, lt: 200M}}

  - id: resource-utilization
    title: Given half a processor, a busy job keeps to it, and writes little
    targets: [native, pool, forked]
    requires: [cgroup_cpu]
    exec:
      code: |
        import time
        open("result", "wb").write(bytes(1 << 20))
        began = time.monotonic()
        while time.monotonic() - began < 1:
            pass
      limits: {cpus: 0.5}
    # The kernel grants the quota every 100 ms, so one second can hold a tenth more.
    expect: {status: ok, cpu_share: {gt: 0, le: 0.58}, disk_bytes: {ge: 1M, lt: 10M}}

  - id: hello-world
    title: Hello, world
    exec: {code: 'print("Hello, world")'}
    expect: {status: ok, stdout: "Hello, world\n", processor_ms: {lt: 2s}}

  - id: simple-math
    title: Arithmetic
    exec: {code: 'import math; print(math.isqrt(12 ** 2 + 35 ** 2))'}
    expect: {status: ok, stdout: "37\n", processor_ms: {lt: 2s}}

  - id: string-operations
    title: Splitting, reversing and joining text
    exec: {code: 'print("-".join(reversed("green means proven".upper().split())))'}
    expect: {status: ok, stdout: "PROVEN-MEANS-GREEN\n", processor_ms: {lt: 2s}}

  - id: prime-numbers
    title: The primes up to 100
    exec: {code: 'print(sum(all(n % d for d in range(2, n)) for n in range(2, 101)))'}
    expect: {status: ok, stdout: "25\n", processor_ms: {lt: 5s}}

  - id: factorial
    title: The factorial of 20
    exec: {code: 'import math; print(math.prod(range(1, 21)))'}
    expect: {status: ok, stdout: "2432902008176640000\n", processor_ms: {lt: 5s}}

  - id: array-sort
    title: Sorting 1,000 numbers
    exec: {code: 'print(sorted(n * 37 % 1000 for n in range(1000)) == list(range(1000)))'}
    expect: {status: ok, stdout: "True\n", processor_ms: {lt: 5s}}
