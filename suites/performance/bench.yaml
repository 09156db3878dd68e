version: 1
suite: bench
category: performance
cases:
  - id: median-of-repeated-runs
    title: Over repeated runs, every output is right and the median sandbox is made, used and removed within 2 s
    bench: {workloads: [hello, sort], language: bash, runs: 5, warmup: 1}
    expect:
      summary: {runs: 10, failures: 0}
      results: {all: {total: {median_ms: {lt: 2000}}}}
