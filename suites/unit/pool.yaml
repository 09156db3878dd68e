version: 1
suite: pool
category: unit
component: pool
description: Workers, and the warm sandboxes that they keep.
x-endless: &endless {language: bash, code: sleep 100, limits: {timeout: 120s}}
cases:
  - id: pool-initialization
    title: The pool has the configured size, all idle, each with a sandbox waiting
    batch:
      options: {workers: 3, warm: bash}
      steps:
        - wait: {pool: {ready: {ge: 3}}}
        - op: metrics
    expect:
      snapshots: [{pool: {size: 3, idle: 3, busy: 0, ready: 3}, workers: {length: 3, all: {busy: false, jobs: 0}}}]
      processes_seen: 6 # an init and an interpreter in each

  - id: pool-acquire
    title: A running job holds one worker
    batch:
      options: {workers: 3, warm: bash, grace: 0s}
      steps:
        - {<<: *endless, id: held}
        - wait: {jobs: {running: {ge: 1}}}
        - op: metrics
        - signal: TERM
    expect:
      snapshots: [{pool: {busy: 1, idle: 2}, workers: {any: {busy: true}}, jobs: {running: 1, total: 0}}]

  - id: pool-release
    title: A finished job frees its worker and is counted
    batch:
      options: {workers: 1, warm: bash}
      steps:
        - {id: done, language: bash, code: echo finished}
        - wait: done
        - op: metrics
    expect:
      results: {done: {status: ok, warm: true, worker: 1}}
      snapshots: [{pool: {busy: 0, idle: 1, warm_jobs: 1}, workers: [{busy: false, jobs: 1, failed: 0}]}]

  - id: pool-failure
    title: A failed job frees its worker and is counted as failed
    batch:
      options: {workers: 1, warm: bash}
      steps:
        - {id: broken, language: bash, code: exit 3}
        - wait: broken
        - op: metrics
    expect:
      results: {broken: {status: failed, exit_code: 3}}
      snapshots: [{pool: {busy: 0, idle: 1}, jobs: {failed: 1, succeeded: 0}, workers: [{jobs: 1, failed: 1}]}]

  - id: pool-status
    title: Idle and busy counts can be read while jobs run
    batch:
      options: {workers: 3, warm: bash, grace: 0s}
      steps:
        - op: metrics
        - {<<: *endless, id: first, repeat: 2}
        - wait: {jobs: {running: {ge: 2}}}
        - op: metrics
        - {<<: *endless, id: second, repeat: 2}
        - wait: {jobs: {running: {ge: 3}}}
        - op: metrics
        - signal: TERM
    expect:
      snapshots:
        - {pool: {idle: 3, busy: 0}}
        - {pool: {idle: 1, busy: 2}, jobs: {queued: 0}}
        - {pool: {idle: 0, busy: 3}, jobs: {queued: 1}}

  - id: sandbox-is-used-once
    title: Nothing of one job is there for the next, on the same worker
    requires: [python]
    batch:
      options: {workers: 1, warm: python}
      steps:
        - id: writer
          language: python
          code: |
            import builtins
            builtins.left = 1
            for folder in "/work", "/tmp", "/dev/shm":
                open(folder + "/left", "w").close()
        - id: reader
          language: python
          code: |
            import builtins, os
            print(hasattr(builtins, "left"), [os.listdir(folder) for folder in ("/work", "/tmp", "/dev/shm")])
    expect:
      results:
        writer: {status: ok, warm: true}
        reader: {stdout: "False [[], [], []]\n", warm: true}
