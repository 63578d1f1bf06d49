# Redis, the API and two workers, apart. Start with: ASSAY_ADMIN_KEY=... docker compose up --build
x-assay: &assay
  build: .
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    redis:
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

  api:
    <<: *assay
    command: [serve, --no-workers]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      ASSAY_REDIS: redis://redis:6379
      ASSAY_ADMIN_KEY: ${ASSAY_ADMIN_KEY:-}

  worker:
    <<: *assay
    command: [worker]
    deploy:
      replicas: 2
    environment:
      ASSAY_REDIS: redis://redis:6379

volumes:
  redis:
