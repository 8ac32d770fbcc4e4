# One line, with Prometheus and Grafana. docs/install.md has the steps.
name: beltsort

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

services:
  line:
    <<: *service
    build: {context: .., dockerfile: deploy/docker/Dockerfile}
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - line:/var/lib/beltsort
      # Your beltsort.toml and its model. Without them, the line is simulated.
      # - ./line:/etc/beltsort:ro
    init: true
    read_only: true
    tmpfs: [/tmp]
    shm_size: 512mb # Verdicts and evidence wait here for the recorder.
    ulimits: {rtprio: 50}
    cpu_shares: 8192
    stop_grace_period: 60s

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the user admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/beltsort.json
      # Grafana would otherwise call the internet.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/beltsort.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/beltsort.yml:ro
      - ./grafana/beltsort.json:/etc/grafana/dashboards/beltsort.json:ro
      - grafana:/var/lib/grafana

volumes:
  line:
  prometheus:
  grafana:
