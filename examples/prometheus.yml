# Watches the line of docs/commissioning.md. deploy/prometheus/ has a plant's config and alerts.
scrape_configs:
  - job_name: beltsort
    scrape_interval: 1s
    static_configs:
      - targets: ["127.0.0.1:8000"]
