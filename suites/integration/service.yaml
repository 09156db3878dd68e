version: 1
suite: service
category: integration
component: service
description: Jobs through `sandproof batch`, with its queue, pool, cache and metrics.
defaults:
  batch:
    options: {workers: 2, warm: bash}
x-endless: &endless {language: bash, code: sleep 100, limits: {timeout: 120s}}
cases:
  - id: service-initialization
    title: Settings that are given take effect, and the others keep their defaults
    batch:
      options: {workers: 3, queue: 9, rate: 50, limits: {open_files: 40}}
      steps:
        - op: health
        - {id: limited, language: bash, code: ulimit -n}
    expect:
      snapshots: [{status: ok}]
      results: {limited: {stdout: "40\n"}}
      metrics:
        settings: {workers: 3, queue: 9, rate: 50, target: pool, validate: false, limits: {timeout: 30s, memory: 256M}}
        workers: {length: 3}
        cache: {enabled: false}

  - id: service-execution
    title: One job goes through the pool
    requires: [python]
    batch:
      options: {warm: python}
      steps: [{id: one, language: python, code: print(6 * 7)}]
    expect:
      results: {one: {status: ok, stdout: "42\n", warm: true, cached: false, enforcement: {syscalls: seccomp}}}
      exit_code: 0

  - id: service-caching
    title: A repeated job is served from the cache, unless it opts out
    batch:
      options: {cache: true}
      steps:
        - &job {id: first, language: bash, code: echo kept}
        - wait: first
        - {<<: *job, id: again}
        - {<<: *job, id: fresh, cache: false}
    expect:
      results: {first: {cached: false}, again: {cached: true, stdout: "kept\n"}, fresh: {cached: false}}
      metrics: {jobs: {executed: 2}}

  - id: service-batch
    title: Every job gets exactly one result, under its id, through a queue shorter than the batch
    requires: [python, javascript]
    batch:
      options: {queue: 2}
      steps:
        - {id: slow, language: bash, code: sleep 0.2; echo slow}
        - {id: python, language: python, code: print('python')}
        - {id: node, language: javascript, code: console.log('node')}
        - {id: command, argv: [echo, command]}
        - {id: filler, repeat: 16, language: bash, code: echo filler}
    expect:
      results:
        length: 20
        slow: {stdout: "slow\n"}
        python: {stdout: "python\n"}
        node: {stdout: "node\n"}
        command: {stdout: "command\n"}
        filler-16: {stdout: "filler\n"}
      duplicates: 0
      metrics: {jobs: {accepted: 20, succeeded: 20}}

  - id: service-pool-utilization
    title: Concurrent jobs spread over the workers
    batch:
      options: {workers: 4, grace: 0s}
      steps:
        - {<<: *endless, id: job, repeat: 4}
        - wait: {jobs: {queued: 0}}
        - op: metrics
        - signal: TERM
    expect:
      snapshots: [{pool: {busy: 4}, workers: {all: {busy: true}}}]
      metrics: {workers: {length: 4, all: {jobs: 1}}, pool: {utilization: {gt: 0, le: 1}}}

  - id: service-metrics
    title: Totals, success rate, times, throughput and peak memory are reported
    requires: [python]
    batch:
      steps:
        - {id: quick, repeat: 2, language: bash, code: "true"}
        - {id: failing, language: bash, code: "false"}
        - {id: large, language: python, code: "import time\nheld = b'x' * 40_000_000\ntime.sleep(0.2)"}
    expect:
      metrics:
        jobs: {total: 4, succeeded: 3, failed: 1, success_rate: 0.75, by_status: {ok: 3, failed: 1}}
        latency_ms: {count: 4, min: {gt: 0}, p50: {gt: 0}, p99: {ge: 200}}
        run_ms: {max: {ge: 200}}
        throughput_per_s: {gt: 0, le: 20}
        cpu_ms: {gt: 0}
        peak_memory_bytes: {ge: 40000000, le: 256M}

  - id: service-metrics-update
    title: The metrics move with each job
    batch:
      steps:
        - op: metrics
        - {id: good, language: bash, code: "true"}
        - wait: good
        - op: metrics
        - {id: bad, language: bash, code: "false"}
        - wait: bad
        - op: metrics
    expect:
      snapshots:
        - {jobs: {total: 0, success_rate: null}, latency_ms: {count: 0}}
        - {jobs: {total: 1, success_rate: 1}, latency_ms: {count: 1}}
        - {jobs: {total: 2, success_rate: 0.5}, latency_ms: {count: 2}}

  - id: service-cache-management
    title: The cache can be cleared while a job is running
    batch:
      options: {cache: true, grace: 0s}
      steps:
        - {<<: *endless, id: running}
        - {<<: *job, id: first}
        - wait: first
        - {<<: *job, id: before}
        - op: clear_cache
        - {<<: *job, id: after}
        - wait: after
        - op: metrics
        - signal: TERM
    expect:
      snapshots: [{cleared: 1}, {jobs: {running: 1}}]
      results: {before: {cached: true}, after: {status: ok, cached: false}}

  - id: service-shutdown
    title: On SIGTERM every accepted job is finished or reported, and nothing is left
    batch:
      options: {grace: 2s}
      steps:
        - wait: {pool: {ready: {ge: 2}}}
        - {<<: *endless, id: endless}
        - {id: short, language: bash, code: sleep 0.3; echo finished}
        - wait: {jobs: {queued: 0}}
        - {<<: *endless, id: waiting, repeat: 3}
        - wait: {jobs: {accepted: 5}}
        - signal: TERM
    expect:
      results:
        length: 5
        short: {status: ok, stdout: "finished\n"}
        endless: {status: cancelled}
        waiting-3: {status: cancelled, worker: null}
      duplicates: 0
      processes_seen: {ge: 2}
      left_behind: []
      exit_code: 3

  - id: service-concurrent-limit
    title: No more jobs run at once than there are workers
    batch:
      steps: [{id: job, repeat: 6, language: bash, code: sleep 0.3}]
    expect:
      duration_ms: {ge: 900} # three rounds, by the runner's own clock
      metrics: {pool: {most_busy: {le: 2}}, jobs: {succeeded: 6}}

  - id: service-error-isolation
    title: A crashing, hanging or malformed job does not disturb the others
    batch:
      steps:
        - {id: before, language: bash, code: sleep 0.2; echo before}
        - {id: crash, language: bash, code: kill -SEGV $$}
        - raw: '{"id": "cut", "language": "ba'
        - raw: '{"id": "unknown", "language": "cobol", "code": ""}'
        - {id: hang, language: bash, code: sleep 20, limits: {timeout: 100ms}}
        - {id: after, language: bash, code: echo after}
    expect:
      results:
        length: 6
        before: {status: ok, stdout: "before\n"}
        crash: {status: failed, signal: 11}
        unknown: {status: invalid, error: {contains: cobol}}
        hang: {status: timeout}
        after: {status: ok, stdout: "after\n"}
      metrics: {jobs: {by_status: {invalid: 2}}}
      exit_code: 1

  - id: service-worker-metrics
    title: The counts of the workers add up to the total
    batch:
      options: {grace: 0s}
      steps:
        - {<<: *endless, id: holder}
        - wait: {jobs: {running: 1}}
        - {id: quick, repeat: 4, language: bash, code: "true"}
        - wait: {jobs: {total: 4}}
        - signal: TERM
    expect:
      metrics:
        jobs: {total: 5, executed: 5, failed: 1}
        workers:
          all: [{length: 2}, {any: {jobs: 1, failed: 1}}, {any: {jobs: 4, failed: 0}}]

  - id: service-rate-limit
    title: Jobs begin no faster than the rate allows
    batch:
      options: {rate: 10}
      steps: [{id: job, repeat: 5, language: bash, code: "true"}]
    expect:
      duration_ms: {ge: 400}
      metrics: {jobs: {succeeded: 5}}
