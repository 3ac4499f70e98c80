name: docqac

x-docqac: &docqac
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    DOCQAC_REDIS: redis://redis:6379
    DOCQAC_ADMIN_KEY: ${DOCQAC_ADMIN_KEY:?set it to a long random secret, such as the output of openssl rand -hex 32}
    # Passed on where they are set.
    DOCQAC_READ_KEYS:
    DOCQAC_SIGNING_KEY:
    DOCQAC_ALLOW_ORIGINS:
    DOCQAC_ELASTICSEARCH:
    DOCQAC_ELASTICSEARCH_CLOUD_ID:
    DOCQAC_ELASTICSEARCH_API_KEY:
    DOCQAC_ELASTICSEARCH_USERNAME:
    DOCQAC_ELASTICSEARCH_PASSWORD:
    DOCQAC_ELASTICSEARCH_CA:
    DOCQAC_ELASTICSEARCH_AWS_REGION:
    DOCQAC_ELASTICSEARCH_KEY_ISSUERS:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
  # For DOCQAC_ELASTICSEARCH_CA, which names a file inside the container.
  volumes: ["./certs:/certs:ro"]
  depends_on:
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  # Redis holds the only copy of the documents: it must write them to disk, and never evict. It publishes no port.
  redis:
    image: redis:7.4-bookworm
    command: redis-server --appendonly yes --maxmemory ${REDIS_MAXMEMORY:-2gb} --maxmemory-policy noeviction
    volumes: ["redis:/data"]
    restart: unless-stopped
    healthcheck:
      # While it loads its data, Redis answers a ping with an error, and redis-cli still exits with 0.
      test: redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 5m

  worker:
    <<: *docqac
    command: worker

  server:
    <<: *docqac
    command: serve
    ports: ["${DOCQAC_PUBLISH:-127.0.0.1:7700}:7700"]

volumes:
  redis:
