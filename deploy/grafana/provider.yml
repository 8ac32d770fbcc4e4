apiVersion: 1
providers:
  - name: beltsort
    type: file
    options:
      path: /etc/grafana/dashboards
