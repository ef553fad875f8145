# For `promtool test rules`. Each test has a series that must raise its alert, and one that comes
# close and must not. Samples are 30 s apart.
rule_files: [../../deploy/prometheus/alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a server that stays down, and one that restarts
    interval: 30s
    input_series:
      - {series: 'up{job="surefoot", instance="a"}', values: 1 0x20}
      - {series: 'up{job="surefoot", instance="b"}', values: 1x6 0 0 1x12}
      - {series: 'up{job="other", instance="c"}', values: 0x20}
    promql_expr_test:
      - &firing
        expr: count by (alertname, instance, namespace, action) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: [{labels: '{alertname="SurefootDown", instance="a"}', value: 1}]

  - name: no server at all
    interval: 30s
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="SurefootDown"}', value: 1}]}

  - name: a store that is gone, one that is full, and one that failed once
    interval: 30s
    input_series:
      - &up {series: 'up{job="surefoot"}', values: 1x70}
      - {series: 'surefoot_store_up{instance="gone"}', values: 0x20}
      - {series: 'surefoot_store_up{instance="full"}', values: 1x20}
      - {series: 'surefoot_commit_failures_total{instance="full"}', values: 0+3x20}
      - {series: 'surefoot_commit_failures_total{instance="once"}', values: 0x5 9x14}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="SurefootStoreFailing", instance="gone"}', value: 1}
          - {labels: '{alertname="SurefootStoreFailing", instance="full"}', value: 1}

  - name: errors of the server, of callers, and at a limit
    interval: 30s
    input_series:
      - *up
      - {series: 'grpc_server_handled_total{namespace="a", grpc_service="surefoot.v1.RunService", grpc_code="OK"}', values: 0+90x70}
      - {series: 'grpc_server_handled_total{namespace="a", grpc_service="surefoot.v1.RunService", grpc_code="Unavailable"}', values: 0+10x70}
      - {series: 'grpc_server_handled_total{namespace="b", grpc_service="surefoot.v1.RunService", grpc_code="NotFound"}', values: 0+99x70}
      - {series: 'grpc_server_handled_total{namespace="b", grpc_service="surefoot.v1.RunService", grpc_code="Internal"}', values: 0+1x70}
      - {series: 'grpc_server_handled_total{namespace="c", grpc_service="other.Service", grpc_code="Internal"}', values: 0+9x70}
      - {series: 'grpc_server_handled_total{instance="busy", grpc_service="surefoot.v1.PlannerService", grpc_code="ResourceExhausted"}', values: 0+1x70}
      - {series: 'grpc_server_handled_total{instance="once", grpc_service="surefoot.v1.PlannerService", grpc_code="ResourceExhausted"}', values: 0x25 50x44}
    promql_expr_test:
      - <<: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SurefootCallsFailing", namespace="a"}', value: 1}
          - {labels: '{alertname="SurefootCallsRefused", instance="busy"}', value: 1}

  - name: one alert for a doubt that two replicas report
    interval: 30s
    input_series:
      - {series: 'surefoot_oldest_doubt_age_seconds{job="surefoot", instance="a"}', values: 0+30x70}
      - {series: 'surefoot_oldest_doubt_age_seconds{job="surefoot", instance="b"}', values: 0+30x70}
    alert_rule_test:
      - {alertname: SurefootStepInDoubt, eval_time: 14m}
      - alertname: SurefootStepInDoubt
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: surefoot, severity: warning}
            exp_annotations:
              summary: A step has been in doubt for 20m 0s.
              description: Find it with `surefoot instance list --status in-doubt`, learn whether its body ran, and say so with `surefoot run resolve`.

  - name: slow commits, and a few slow commits
    interval: 30s
    input_series:
      - *up
      - {series: 'surefoot_commit_seconds_bucket{instance="slow", le="0.3"}', values: 0+950x70}
      - {series: 'surefoot_commit_seconds_bucket{instance="slow", le="1"}', values: 0+1000x70}
      - {series: 'surefoot_commit_seconds_bucket{instance="slow", le="+Inf"}', values: 0+1000x70}
      - {series: 'surefoot_commit_seconds_bucket{instance="fine", le="0.3"}', values: 0+995x70}
      - {series: 'surefoot_commit_seconds_bucket{instance="fine", le="1"}', values: 0+1000x70}
      - {series: 'surefoot_commit_seconds_bucket{instance="fine", le="+Inf"}', values: 0+1000x70}
    promql_expr_test:
      - <<: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="SurefootCommitsSlow", instance="slow"}', value: 1}]

  - name: searches that give up, and bodies that fail
    interval: 30s
    input_series:
      - *up
      - {series: 'surefoot_plans_total{namespace="a", result="limit_reached"}', values: 0+2x70}
      - {series: 'surefoot_plans_total{namespace="a", result="all_goals"}', values: 0+8x70}
      - {series: 'surefoot_plans_total{namespace="b", result="limit_reached"}', values: 0+1x70}
      - {series: 'surefoot_plans_total{namespace="b", result="goals_left"}', values: 0+19x70}
      - {series: 'surefoot_steps_total{action="pay", status="action_failed"}', values: 0+6x70}
      - {series: 'surefoot_steps_total{action="pay", status="executed"}', values: 0+4x70}
      - {series: 'surefoot_steps_total{action="pay", status="skipped"}', values: 0+90x70}
      - {series: 'surefoot_steps_total{action="ship", status="action_failed"}', values: 0+4x70}
      - {series: 'surefoot_steps_total{action="ship", status="executed"}', values: 0+6x70}
    promql_expr_test:
      - <<: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SurefootSearchesGivingUp", namespace="a"}', value: 1}
          - {labels: '{alertname="SurefootActionFailing", action="pay"}', value: 1}

  - name: workers that are gone, instances that are stuck or only wait, and a role with no workers
    interval: 30s
    input_series:
      - *up
      - {series: 'surefoot_workers{namespace="gone", role="R"}', values: 2 0x70}
      - {series: 'surefoot_oldest_ready_age_seconds{namespace="gone", role="R"}', values: 0+30x70}
      - {series: 'surefoot_workers{namespace="stuck", role="R"}', values: 2x70}
      - {series: 'surefoot_instances{namespace="stuck", role="R", status="stuck"}', values: 1x70}
      - {series: 'surefoot_workers{namespace="well", role="R"}', values: 2x70}
      - {series: 'surefoot_oldest_ready_age_seconds{namespace="well", role="R"}', values: 500x70}
      - {series: 'surefoot_instances{namespace="well", role="R", status="waiting"}', values: 9x70}
      - {series: 'surefoot_workers{namespace="never", role="R"}', values: 0x70}
      - {series: 'surefoot_oldest_ready_age_seconds{namespace="never", role="R"}', values: 0+30x70}
      - {series: 'surefoot_instances{namespace="never", role="R", status="stuck"}', values: 1x70}
    promql_expr_test:
      - <<: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SurefootWorkersBehind", namespace="gone"}', value: 1}
          - {labels: '{alertname="SurefootInstancesStuck", namespace="stuck"}', value: 1}
