global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  # The alerts go by this job's name, and call each line by its `instance`.
  - job_name: beltsort
    static_configs:
      - targets: ["line:8000"]
        labels: {instance: line-1}
