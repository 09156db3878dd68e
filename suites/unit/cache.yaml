version: 1
suite: cache
category: unit
component: cache
description: The cache of results.
defaults:
  batch:
    options: {workers: 1, warm: bash, cache: true}
x-a: &a {language: bash, code: echo a}
x-b: &b {language: bash, code: echo b}
x-c: &c {language: bash, code: echo c}
cases:
  - id: cache-initialization
    title: Size and time to live are as configured, and it starts empty
    batch:
      options: {cache_entries: 7, cache_bytes: 3M, cache_ttl: 90s}
      steps: [{op: metrics}]
    expect:
      snapshots:
        - cache: {enabled: true, max_entries: 7, max_bytes: 3M, ttl_s: 90, entries: 0, bytes: 0, hits: 0, misses: 0}

  - id: cache-key
    requires: [python]
    property: XR15
    title: A change of code, language, input, arguments, environment, files or limits misses
    batch:
      steps:
        - {id: first, language: bash, code: "# nothing"}
        - wait: first
        - {id: code, language: bash, code: "# nothing "}
        - {id: language, language: python, code: "# nothing"}
        - {id: stdin, language: bash, code: "# nothing", stdin: x}
        - {id: args, language: bash, code: "# nothing", args: [x]}
        - {id: env, language: bash, code: "# nothing", env: {X: x}}
        - {id: files, language: bash, code: "# nothing", files: {x: x}}
        - {id: limits, language: bash, code: "# nothing", limits: {memory: 128M}}
        - {id: collect, language: bash, code: "# nothing", collect: x}
        - {id: same, language: bash, code: "# nothing"}
    expect:
      results:
        code: &missed {status: ok, cached: false}
        language: *missed
        stdin: *missed
        args: *missed
        env: *missed
        files: *missed
        limits: *missed
        collect: *missed
        same: {cached: true}

  - id: cache-put-get
    title: The same job hits, with the same result, and does not run again
    batch:
      steps:
        - &noisy {id: first, language: bash, code: "echo out; echo err >&2; exit 5"}
        - wait: first
        - {<<: *noisy, id: again}
    expect:
      results:
        first: {cached: false, status: failed, exit_code: 5, stdout: "out\n", stderr: "err\n"}
        again: {cached: true, status: failed, exit_code: 5, stdout: "out\n", stderr: "err\n", worker: null}
      metrics: {jobs: {total: 2, executed: 1}}

  - id: cache-ttl
    title: An expired entry misses
    batch:
      options: {cache_ttl: 200ms}
      steps:
        - {<<: *a, id: first}
        - wait: first
        - sleep: 250ms
        - {<<: *a, id: late}
    expect:
      results: {late: {status: ok, cached: false}}
      metrics: {cache: {hits: 0, expirations: {ge: 1}}}

  - id: cache-eviction
    title: The least recently used entry goes first, not the oldest
    batch:
      options: {cache_entries: 2}
      steps:
        - {<<: *a, id: a}
        - {<<: *b, id: b}
        - wait: [a, b]
        - {<<: *a, id: a-used}
        - {<<: *c, id: c}
        - wait: c
        - {<<: *a, id: a-kept}
        - {<<: *b, id: b-evicted}
    expect:
      results: {a-used: {cached: true}, a-kept: {cached: true}, b-evicted: {cached: false}}
      metrics: {cache: {entries: 2}}

  - id: cache-clear
    title: After clearing, all miss
    batch:
      steps:
        - {<<: *a, id: a}
        - {<<: *b, id: b}
        - wait: [a, b]
        - op: clear_cache
        - op: metrics
        - {<<: *a, id: a-again}
        - {<<: *b, id: b-again}
    expect:
      snapshots: [{cleared: 2}, {cache: {entries: 0, bytes: 0}}]
      results: {a-again: {cached: false}, b-again: {cached: false}}

  - id: cache-statistics
    title: Hits, misses, evictions and the hit rate add up
    batch:
      options: {cache_entries: 1}
      steps:
        - {<<: *a, id: a}
        - wait: a
        - {<<: *a, id: hit, repeat: 6}
        - {<<: *b, id: b}
    expect:
      metrics:
        cache: {hits: 6, misses: 2, evictions: 1, entries: 1, hit_rate: 0.75}
        jobs: {total: 8, executed: 2}

  - id: timeouts-are-not-cached
    title: A job that timed out runs again, even if it was asked for while the first still ran
    batch:
      steps: [{id: slow, repeat: 2, language: bash, code: sleep 20, limits: {timeout: 100ms}}]
    expect:
      results: {slow-1: {status: timeout, cached: false}, slow-2: {status: timeout, cached: false}}
      metrics: {cache: {entries: 0}, jobs: {executed: 2}}

  - id: identical-jobs-run-once
    title: Identical jobs in flight run once, however many workers are free
    batch:
      options: {workers: 3}
      steps: [{id: twin, repeat: 5, language: bash, code: sleep 0.2}]
    expect:
      results: {length: 5}
      metrics: {jobs: {succeeded: 5, executed: 1}, cache: {hits: 4, misses: 1}}
