# For `promtool test rules`. Line a has each fault; line b comes near it and must raise nothing.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a daemon that is down for a minute, but not for one scrape nor another job
    interval: 1m
    input_series:
      - {series: 'up{job="beltsort", instance="a"}', values: 1 0 0 0}
      - {series: 'up{job="beltsort", instance="b"}', values: 1 1 0 1}
      - {series: 'up{job="node", instance="b"}', values: 0 0 0 0}
    promql_expr_test:
      - &firing
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{alertname="BeltsortDown", instance="a"}', value: 1}]

  - name: a missed reject is critical at once, and stays so after its alarm has cleared
    interval: 1m
    input_series:
      - {series: 'beltsort_alarm{instance="a", code="missed"}', values: 1 stale}
    alert_rule_test:
      - &at_risk
        alertname: BeltsortProductAtRisk
        eval_time: 0m
        exp_alerts:
          - exp_labels: {instance: a, code: missed, severity: critical}
            exp_annotations:
              summary: a may have let bad kernels pass (missed)
              advice: Hold what was accepted meanwhile. The line's events say why.
      - {<<: *at_risk, eval_time: 10m}
      - {alertname: BeltsortProductAtRisk, eval_time: 20m, exp_alerts: []}

  - name: another alarm must last, and none is reported twice
    interval: 1m
    input_series:
      - {series: 'beltsort_alarm{instance="a", code="lamp_drift"}', values: 1x5}
      - {series: 'beltsort_alarm{instance="b", code="overload"}', values: _ _ _ 1 1}
      - {series: 'beltsort_alarm{instance="c", code="unseen_passed"}', values: 1x5}
    promql_expr_test:
      - <<: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="BeltsortAlarm", instance="a"}', value: 1}
          - {labels: '{alertname="BeltsortProductAtRisk", instance="c"}', value: 1}

  - name: not ready while set to sort, but not while a person has stopped it
    interval: 1m
    input_series:
      - {series: 'beltsort_line_ready{instance="a"}', values: 0x5}
      - {series: 'beltsort_line_mode{instance="a", mode="sort"}', values: 1x5}
      - {series: 'beltsort_line_ready{instance="b"}', values: 0x5}
      - {series: 'beltsort_line_mode{instance="b", mode="sort"}', values: 0x5}
      - {series: 'beltsort_line_mode{instance="b", mode="stop"}', values: 1x5}
    promql_expr_test:
      - {<<: *firing, eval_time: 1m, exp_samples: []}
      - <<: *firing
        exp_samples: [{labels: '{alertname="BeltsortNotReady", instance="a"}', value: 1}]

  - name: a steady loss of lines, but not one gap
    interval: 1m
    input_series:
      - {series: 'beltsort_lines_total{instance="a"}', values: 0+39600x15}
      - {series: 'beltsort_lines_lost_total{instance="a"}', values: 0+400x15}
      - {series: 'beltsort_line_mode{instance="a", mode="sort"}', values: 1x15}
      - {series: 'beltsort_lines_total{instance="b"}', values: 0+40000x15}
      - {series: 'beltsort_lines_lost_total{instance="b"}', values: 0 0 0 5000x12}
      - {series: 'beltsort_line_mode{instance="b", mode="sort"}', values: 1x15}
    alert_rule_test:
      - alertname: BeltsortLosingLines
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: a is losing 1% of its lines
              advice: Good product is being blown off. Check the camera's link and the processor's load.

  - name: kernels rejected unjudged, but not a bad lot
    interval: 1m
    input_series:
      - {series: 'beltsort_verdicts_total{instance="a", decision="accept", reason="model"}', values: 0+950x15}
      - {series: 'beltsort_verdicts_total{instance="a", decision="reject", reason="oversize"}', values: 0+50x15}
      - {series: 'beltsort_verdicts_total{instance="b", decision="accept", reason="model"}', values: 0+690x15}
      - {series: 'beltsort_verdicts_total{instance="b", decision="reject", reason="model"}', values: 0+200x15}
      - {series: 'beltsort_verdicts_total{instance="b", decision="reject", reason="foreign"}', values: 0+100x15}
      - {series: 'beltsort_verdicts_total{instance="b", decision="reject", reason="oversize"}', values: 0+10x15}
    promql_expr_test:
      - <<: *firing
        eval_time: 12m
        exp_samples: [{labels: '{alertname="BeltsortRejectingUnjudged", instance="a"}', value: 1}]

  - name: a process that was replaced, but not a new start of the daemon
    interval: 1m
    input_series:
      - {series: 'beltsort_restarts_total{instance="a"}', values: 0 0 1x20}
      - {series: 'beltsort_restarts_total{instance="b"}', values: 3 3 0x20}
    promql_expr_test:
      - <<: *firing
        exp_samples: [{labels: '{alertname="BeltsortProcessRestarted", instance="a"}', value: 1}]
      - {<<: *firing, eval_time: 20m, exp_samples: []}

  - name: a daemon that was back before it counted as down, but not a line that stands still
    interval: 1m
    input_series:
      - {series: 'beltsort_lines_total{instance="a"}', values: 40000 80000 0+40000x20}
      - {series: 'beltsort_lines_total{instance="b"}', values: 40000 80000x21}
    promql_expr_test:
      - <<: *firing
        exp_samples: [{labels: '{alertname="BeltsortDaemonRestarted", instance="a"}', value: 1}]
      - {<<: *firing, eval_time: 20m, exp_samples: []}

  - name: sorting without real-time priority
    interval: 1m
    input_series:
      - {series: 'beltsort_ejector_realtime{instance="a"}', values: 0x12}
      - {series: 'beltsort_line_ready{instance="a"}', values: 1x12}
      - {series: 'beltsort_ejector_realtime{instance="b"}', values: 1x12}
      - {series: 'beltsort_line_ready{instance="b"}', values: 1x12}
    promql_expr_test:
      - <<: *firing
        eval_time: 11m
        exp_samples: [{labels: '{alertname="BeltsortNoRealtime", instance="a"}', value: 1}]
