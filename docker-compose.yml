# Run `make .env` once, then `docker compose up --build --scale match=4`. See docs/operations.md.
name: paraph

x-store-keys: &store-keys
  AWS_ACCESS_KEY_ID: paraph
  AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:-}

x-paraph: &paraph
  build: {context: ., dockerfile: deploy/Dockerfile}
  environment:
    <<: *store-keys
    PARAPH_REDIS_URL: redis://paraph:${SERVICE_PASSWORD:-}@redis:6379/0
    PARAPH_STORE_URL: s3://cheques
    AWS_ENDPOINT_URL: http://store:8333
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"
  depends_on:
    redis: {condition: service_healthy}
    store: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-every: &every {interval: 30s, timeout: 15s, retries: 2, start_period: 30s}

services:
  redis:
    image: redis:7.4-alpine
    user: redis
    command: [sh, /deploy/start.sh, --dir, /data, --bind, 0.0.0.0, --port, "6379"]
    environment:
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:-}
      PRODUCER_PASSWORD: ${PRODUCER_PASSWORD:-}
      REDISCLI_AUTH: ${SERVICE_PASSWORD:-}
    volumes: ["./deploy/redis:/deploy:ro", "redis:/data"]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 --user paraph ping | grep -q PONG"]
      interval: 5s
      start_period: 120s
    restart: unless-stopped

  store:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for keys, so the rest stay on the container's own loopback.
    entrypoint: [sh, -c]
    command:
      - >-
        test -n "$$AWS_SECRET_ACCESS_KEY" || { echo 'no STORE_SECRET: run `make .env`'; exit 1; };
        exec weed server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
        -master.port=9333 -volume.port=8080 -filer.port=8888 -volume.max=0 -master.volumeSizeLimitMB=1024
        -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0
    environment: *store-keys
    volumes: ["store:/data"]
    ports: ["127.0.0.1:8333:8333"]
    healthcheck:
      # The first check that gets through also makes the bucket. A new master takes no writes for 15 s.
      test:
        - CMD-SHELL
        - >-
          wget -qO /dev/null http://127.0.0.1:8333/healthz &&
          { wget -qO /dev/null http://127.0.0.1:8888/buckets/cheques/ ||
          { sleep 15; echo 's3.bucket.create -name cheques' | weed shell -master=127.0.0.1:9333; }; }
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  preprocess:
    <<: *paraph
    command: [paraph, worker, --queues, preprocess]
    healthcheck: {<<: *every, test: [CMD, paraph, health, preprocess]}

  features:
    <<: *paraph
    command: [paraph, worker, --queues, features]
    healthcheck: {<<: *every, test: [CMD, paraph, health, features]}

  match:
    <<: *paraph
    command: [paraph, worker, --queues, match]
    healthcheck: {<<: *every, test: [CMD, paraph, health, match]}

  classify:
    <<: *paraph
    command: [paraph, worker, --queues, classify]
    healthcheck: {<<: *every, test: [CMD, paraph, health, classify]}

  intake:
    <<: *paraph
    command: [paraph, intake]
    healthcheck: {<<: *every, test: [CMD, paraph, health, intake]}

  sweeper:
    <<: *paraph
    command: [paraph, sweeper, --metrics, "0.0.0.0:9464"]
    ports: ["127.0.0.1:9464:9464"]
    healthcheck: {<<: *every, test: [CMD, paraph, health, sweeper]}

volumes:
  redis:
  store:
