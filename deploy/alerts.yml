# Prometheus rules. docs/operations.md has a runbook for each symptom.
groups:
  - name: paraph
    rules:
      - alert: ParaphUnwatched
        expr: absent(paraph_redis_up) or paraph_redis_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The sweeper is down, or cannot reach Redis."}
      - alert: ParaphStalled
        expr: paraph_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Work has stopped moving. Run `paraph health`."}
      - alert: ParaphBacklogOld
        expr: paraph_queue_oldest_seconds{queue="paraph:jobs"} > 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Jobs have waited an hour. Add workers to the deepest queue."}
      - alert: ParaphJobStuck
        expr: paraph_queue_oldest_seconds{queue=~"preprocess|features|match|classify"} > 300
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A job has been at {{ $labels.queue }} for five minutes. Look for store_unavailable in the logs."}
      - alert: ParaphUrgentWaiting
        expr: paraph_queue_oldest_seconds{queue="paraph:jobs:urgent"} > 5
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A teller is waiting, and intake is not reading."}
      - alert: ParaphDeadLetters
        expr: paraph_dead_letters > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Cheques are unchecked because of {{ $labels.cause }}. Run `paraph dead-letters count`."}
      - alert: ParaphWorkersDying
        expr: increase(paraph_lapsed_leases_total[15m]) > 5
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "Workers of {{ $labels.stage }} keep dying or timing out."}
      - alert: ParaphRedisFilling
        expr: paraph_redis_memory_used_bytes / (paraph_redis_memory_limit_bytes > 0) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Redis is half full. Paraph's own producers stop at 60%."}
