# A server on SQLite, with Prometheus and Grafana. Only this machine can reach the ports.
#
#   export SUREFOOT_TOKEN=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build
name: surefoot

services:
  surefoot:
    build: ..
    environment:
      SUREFOOT_TOKENS: admin ${SUREFOOT_TOKEN:?set it, as with export SUREFOOT_TOKEN=$$(openssl rand -hex 32)}
    ports: ["127.0.0.1:50051:50051"]
    volumes: ["surefoot:/data"]
    stop_grace_period: 35s # Bodies that are out get 25 s to finish.
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    # Anyone who reaches it may look, and there is no admin with a well-known password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/surefoot.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/dashboard.json:/etc/grafana/dashboards/surefoot.json:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/surefoot.yaml:ro
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/surefoot.yaml:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  surefoot:
  prometheus:
