# For `promtool test rules`: each alert is quiet for 30 healthy minutes, and fires in the 30 bad ones that follow.
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'sandproof_jobs_total{status="ok"}', values: 0+100x30 3000+0x30}
      - {series: 'sandproof_jobs_total{status="sandbox_error"}', values: 0+0x30 0+10x30}
      - {series: sandproof_metrics_timestamp_seconds, values: 0+60x30 1800+0x30}
      - {series: sandproof_jobs_queued, values: 3+0x30 128+0x30}
      - {series: sandproof_queue_capacity, values: 128+0x61}
      - {series: sandproof_job_latency_seconds_sum, values: 0+10x30 300+100x30}
      - {series: sandproof_job_latency_seconds_count, values: 0+100x30 3000+10x30}
      - {series: sandproof_cache_hits_total, values: 0+75x61}
      - {series: sandproof_cache_misses_total, values: 0+25x61}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandproofSandboxFaults"}', value: 1}
          - {labels: '{alertname="SandproofStalled"}', value: 1}
          - {labels: '{alertname="SandproofJobsFailing"}', value: 1}
          - {labels: '{alertname="SandproofQueueFull"}', value: 1}
          - {labels: '{alertname="SandproofSlow"}', value: 1}
      - expr: round(100 * instance:sandproof_cache_hits:ratio_rate5m)
        eval_time: 30m
        exp_samples: [{labels: "{}", value: 75}]
