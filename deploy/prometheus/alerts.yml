# critical: product may be passing unsorted, or nobody can tell. warning: see to it this shift.
groups:
  - name: beltsort
    rules:
      - alert: BeltsortDown
        expr: up{job="beltsort"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          advice: Check that the PLC has stopped the feed, then read the daemon's log.

      - alert: BeltsortProductAtRisk
        expr: beltsort_alarm{code=~"missed|unseen_passed"}
        keep_firing_for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} may have let bad kernels pass ({{ $labels.code }})"
          advice: Hold what was accepted meanwhile. The line's events say why.

      - alert: BeltsortNotReady
        expr: beltsort_line_ready == 0 and ignoring (mode) beltsort_line_mode{mode="sort"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is set to sort, but is not ready"
          advice: The console and `beltsort mode` give the reasons.

      - alert: BeltsortAlarm
        expr: beltsort_alarm{code!~"missed|unseen_passed"}
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has the alarm {{ $labels.code }}"
          advice: The console and `beltsort mode` say what to do.

      - alert: BeltsortLosingLines
        expr: |
          rate(beltsort_lines_lost_total[5m])
            / (rate(beltsort_lines_lost_total[5m]) + rate(beltsort_lines_total[5m])) > 0.001
          and ignoring (mode) beltsort_line_mode{mode="sort"} == 1
        for: 6m # Longer than the window, so that one gap is not enough.
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is losing {{ $value | humanizePercentage }} of its lines"
          advice: Good product is being blown off. Check the camera's link and the processor's load.

      - alert: BeltsortRejectingUnjudged
        expr: |
          sum without (decision, reason) (rate(beltsort_verdicts_total{reason!~"model|foreign"}[10m]))
            / sum without (decision, reason) (rate(beltsort_verdicts_total[10m])) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejects {{ $value | humanizePercentage }} of kernels unjudged"
          advice: The dashboard shows the reason. Heaps are `oversize`, and glare is `saturated`.

      - alert: BeltsortProcessRestarted
        expr: increase(beltsort_restarts_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A process of {{ $labels.instance }} died or hung, and was replaced"
          advice: The daemon's log has the cause.

      # A daemon that dies is back too soon to be down, and then counts its restarts from zero.
      - alert: BeltsortDaemonRestarted
        expr: resets(beltsort_lines_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The daemon of {{ $labels.instance }} has started again"
          advice: If nobody did that, it died or hung, and its lot is on hold. Read the log.

      - alert: BeltsortNoRealtime
        expr: beltsort_ejector_realtime == 0 and beltsort_line_ready == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} times its valves without real-time priority"
          advice: Allow it with LimitRTPRIO=50, or the ulimit rtprio of a container.
