# These expect the job to be named `surefoot`. Replicas that share a store are taken to share a
# `namespace` label, or to have none.
groups:
  - name: surefoot
    rules:
      - alert: SurefootDown
        expr: up{job="surefoot"} == 0 or absent(up{job="surefoot"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A server cannot be scraped, or there is none.
          description: Look in its log for "cannot start".

      - alert: SurefootStoreFailing
        # Commits can fail while reads work, as on a full disk.
        expr: surefoot_store_up == 0 or increase(surefoot_commit_failures_total[1m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its store."
          description: Its runs end, with their steps in doubt. The log says why, under "commit failed" or "chore failed".

      - alert: SurefootCallsFailing
        expr: |
          sum by (job, namespace) (rate(grpc_server_handled_total{grpc_service=~"surefoot.+", grpc_code=~"Unavailable|Internal|Unknown|DataLoss"}[5m]))
            / sum by (job, namespace) (rate(grpc_server_handled_total{grpc_service=~"surefoot.+"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail through no fault of the caller."
          description: The dashboard's errors panel shows the methods and codes.

      - alert: SurefootStepInDoubt
        # Every replica reports the whole store.
        expr: max by (job, namespace) (surefoot_oldest_doubt_age_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: A step has been in doubt for {{ $value | humanizeDuration }}.
          description: Find it with `surefoot instance list --status in-doubt`, learn whether its body ran, and say so with `surefoot run resolve`.

      # This and the next are only for roles that have had workers: others may rest as they are.
      - alert: SurefootWorkersBehind
        expr: |
          max by (job, namespace, role) (surefoot_oldest_ready_age_seconds) > 600
            and max by (job, namespace, role) (max_over_time(surefoot_workers[1d])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An instance of {{ $labels.role }} has been ready for {{ $value | humanizeDuration }}.
          description: Its workers are gone, too few, or lack a body. See `surefoot_workers`, and the log line `a worker gets no instances`.

      - alert: SurefootInstancesStuck
        expr: |
          max by (job, namespace, role) (surefoot_instances{status="stuck"}) > 0
            and max by (job, namespace, role) (max_over_time(surefoot_workers[1d])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} instances of {{ $labels.role }} are stuck."
          description: "`surefoot instance list --status stuck` says why. Mend the cause, then `surefoot instance retry`."

      - alert: SurefootCallsRefused
        expr: sum by (job, namespace, instance) (rate(grpc_server_handled_total{grpc_service=~"surefoot.+", grpc_code="ResourceExhausted"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing calls at a limit."
          description: Callers get the limit's name. Add replicas, or raise --max-runs or --max-queued-searches.

      - alert: SurefootCommitsSlow
        expr: histogram_quantile(0.99, rate(surefoot_commit_seconds_bucket[5m])) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in 100 on {{ $labels.instance }} takes over 300 ms.
          description: Every step waits for a commit. Look at the disk, or at PostgreSQL and the way to it.

      - alert: SurefootSearchesGivingUp
        expr: |
          sum by (job, namespace) (rate(surefoot_plans_total{result="limit_reached"}[10m]))
            / sum by (job, namespace) (rate(surefoot_plans_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches leave a goal undecided."
          description: Try `surefoot instance plan` on an instance, then simplify its role or ask for more effort.

      - alert: SurefootActionFailing
        expr: |
          sum by (job, namespace, role, action) (rate(surefoot_steps_total{status="action_failed"}[10m]))
            / sum by (job, namespace, role, action) (rate(surefoot_steps_total{status=~"executed|action_failed"}[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The body of {{ $labels.role }}.{{ $labels.action }} fails more often than not.
          description: "`surefoot run show` has the message of each failure."
