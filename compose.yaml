# catclust on PostgreSQL and Dask. docs/containers.md describes it.

x-catclust: &catclust
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 20s

x-settings: &settings
  CATCLUST_DATABASE_URL: postgresql://catclust:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/catclust
  CATCLUST_SCHEDULER: tcp://scheduler:8786

services:
  api:
    <<: *catclust
    environment:
      <<: *settings
      CATCLUST_API_KEYS: ${CATCLUST_API_KEYS:?give one or more tenant:key pairs}
    ports: ["127.0.0.1:8000:8000"]
    networks: [outside, cluster]
    volumes: ["data:/data"]
    depends_on: &after_postgres
      postgres: {condition: service_healthy}

  worker:
    <<: *catclust
    command: [sh, -c, 'exec catclust worker --host "$$(hostname -i)"']
    environment: *settings
    deploy: {replicas: 2}
    healthcheck: {disable: true}
    networks: [cluster]
    volumes: ["data:/data"]
    depends_on: *after_postgres

  # Whoever reaches a Dask port can run any code, so none is published.
  scheduler:
    <<: *catclust
    command: [dask, scheduler, --host, scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:8787"]
    healthcheck: {disable: true}
    networks: [cluster]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: catclust
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, catclust]
      interval: 5s
      start_period: 1m
    networks: [cluster]
    volumes: ["postgres:/var/lib/postgresql/data"]

networks:
  outside:
  cluster: {internal: true}

volumes:
  data:
  postgres:
