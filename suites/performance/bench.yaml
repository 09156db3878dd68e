version: 1
suite: bench
category: performance
cases:
  - id: median-of-repeated-runs
    title: Over repeated runs, every output is right and twelve sandboxes take under 2 s of processor time each
    bench: {workloads: [hello, sort], language: bash, runs: 5, warmup: 1}
    expect:
      summary: {runs: 10, failures: 0}
      results: {all: {total: {median_ms: {gt: 0}}}}
      processor_ms: {lt: 24s}
