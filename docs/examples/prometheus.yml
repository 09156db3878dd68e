# Example rules for the file that `sandproof batch --prometheus` keeps. The thresholds are starting points.
groups:
  - name: sandproof
    rules:
      - record: instance:sandproof_jobs:rate5m
        expr: sum without (status) (rate(sandproof_jobs_total[5m]))

      - record: instance:sandproof_success:ratio_rate5m
        expr: sum without (status) (rate(sandproof_jobs_total{status="ok"}[5m])) / instance:sandproof_jobs:rate5m

      - record: instance:sandproof_cache_hits:ratio_rate5m
        expr: >
          rate(sandproof_cache_hits_total[5m])
          / (rate(sandproof_cache_hits_total[5m]) + rate(sandproof_cache_misses_total[5m]))

      - alert: SandproofSandboxFaults
        expr: increase(sandproof_jobs_total{status="sandbox_error"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Sandboxes are failing to start. Run 'sandproof doctor' on this host.

      - alert: SandproofStalled
        expr: time() - sandproof_metrics_timestamp_seconds > 60
        labels: {severity: critical}
        annotations:
          summary: The service has stopped updating its metrics.

      - alert: SandproofJobsFailing
        expr: instance:sandproof_success:ratio_rate5m < 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Fewer than 80% of jobs succeed.

      - alert: SandproofQueueFull
        expr: sandproof_jobs_queued >= sandproof_queue_capacity
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The queue is full, so callers are being held up. Add workers.

      - alert: SandproofSlow
        expr: rate(sandproof_job_latency_seconds_sum[5m]) / rate(sandproof_job_latency_seconds_count[5m]) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Jobs take more than 5 s on average, from request to result.
