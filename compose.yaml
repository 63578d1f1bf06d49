# Redis, PostgreSQL, the API and two workers, apart.
# Start with: ASSAY_ADMIN_KEY=... POSTGRES_PASSWORD=... docker compose up --build
x-stores: &stores
  ASSAY_REDIS: redis://redis:6379
  ASSAY_DATABASE: postgres://assay@postgres/assay
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}

x-assay: &assay
  build: .
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy

services:
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
    restart: unless-stopped
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 60

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assay] # over TCP, which is closed during its first setup
      interval: 2s
      retries: 60

  api:
    <<: *assay
    command: [serve, --no-workers]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *stores
      ASSAY_ADMIN_KEY: ${ASSAY_ADMIN_KEY:-}

  worker:
    <<: *assay
    command: [worker]
    deploy:
      replicas: 2
    environment:
      <<: *stores

volumes:
  redis:
  postgres:
