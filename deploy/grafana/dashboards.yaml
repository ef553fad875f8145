apiVersion: 1
providers:
  - name: surefoot
    type: file
    options:
      path: /etc/grafana/dashboards
