version: 1
suite: service-speed
category: performance
component: service
description: Budgets for the generator, for many jobs at once and for the cache.
x-job: &job {id: job, language: python, code: "import time\ntime.sleep(1)\nprint(sum(range(100000)))"}
cases:
  - id: generation-time
    title: Generation, in under 2 s of processor time (the model is scripted, so this is our overhead alone)
    component: generator
    tags: [scripted-model]
    task:
      prompt: Print a greeting
      dry_run: true
      replies: [{json: {code: print('hello')}}]
    expect: {status: generated, processor_ms: {lt: 2s}}

  - id: concurrent-execution
    title: 5 jobs of a second each, all running at once, in under 10 s of processor time
    requires: [python]
    batch:
      options: {workers: 5, warm: python}
      steps: [{wait: {pool: {ready: {ge: 5}}}}, {<<: *job, repeat: 5}]
    expect: {processor_ms: {lt: 10s}, metrics: {jobs: {succeeded: 5}, pool: {most_busy: 5}}}

  - id: concurrent-execution-10
    title: 10 jobs of a second each, all running at once, in under 20 s of processor time
    requires: [python]
    batch:
      options: {workers: 10, warm: python}
      steps: [{wait: {pool: {ready: {ge: 10}}}}, {<<: *job, repeat: 10}]
    expect: {processor_ms: {lt: 20s}, metrics: {jobs: {succeeded: 10}, pool: {most_busy: 10}}}

  - id: concurrent-execution-20
    title: 20 jobs of a second each, all running at once, in under 40 s of processor time
    requires: [python]
    batch:
      options: {workers: 20, warm: python}
      steps: [{wait: {pool: {ready: {ge: 20}}}}, {<<: *job, repeat: 20}]
    expect: {processor_ms: {lt: 40s}, metrics: {jobs: {succeeded: 20}, pool: {most_busy: 20}}}

  - id: cached-execution-time
    title: A cache hit, under 1 ms (the median of 51, from reading the job to its result)
    requires: [python]
    component: cache
    batch:
      options: {workers: 1, warm: python, cache: true}
      steps:
        - {id: first, language: python, code: print(6 * 7)}
        - wait: first
        - {id: hit, repeat: 51, language: python, code: print(6 * 7)}
    # A hit waits for nothing, and is far shorter than a time slice. So load delays a few hits, and not the median.
    expect: {metrics: {cache: {hits: 51, latency_ms: {p50: {lt: 1}}}}}
