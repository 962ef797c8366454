# echo "WORDWELL_API_KEY=$(openssl rand -hex 24)" >> .env
#
# docker compose up                      API on localhost:8000, one worker, Redis, one data volume
# docker compose up s3-api-1 s3-api-2 s3-worker
#                                        two APIs on 8001 and 8002 and two workers that share only Redis and S3
# docker compose --profile s3 down       stops either
name: wordwell

x-wordwell: &wordwell
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Limits and other settings, such as WORDWELL_READ_KEY, go in .env too.
  env_file: [{ path: .env, required: false }]

x-fixed: &fixed
  WORDWELL_API_KEY: ${WORDWELL_API_KEY:?put a long random key in .env, as the top of docker-compose.yml shows}
  # The published ports and the volume count on these, so .env may not change them inside a container.
  WORDWELL_HOST: 0.0.0.0
  WORDWELL_PORT: 8000
  WORDWELL_DATA_DIR: /data
  HF_HOME: /data/hub # teachers are downloaded once

x-on-volume: &on-volume
  environment:
    <<: *fixed
    WORDWELL_REDIS_URL: redis://redis:6379/0
  volumes: ["data:/data"]
  depends_on:
    redis: { condition: service_healthy }

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: wordwell
  AWS_SECRET_ACCESS_KEY: ${WORDWELL_API_KEY:-}

x-on-s3: &on-s3
  profiles: [s3]
  environment:
    <<: [*fixed, *s3-keys]
    WORDWELL_REDIS_URL: redis://redis:6379/1
    WORDWELL_STORAGE_URL: s3://wordwell
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_REGION: us-east-1
  depends_on:
    redis: { condition: service_healthy }
    s3-bucket: { condition: service_completed_successfully }

x-worker: &worker
  command: [worker]
  healthcheck: { disable: true } # the image's check asks an API; /ready counts the workers
  cpu_shares: 100 # against 1024, so that queries win: niceness does not reach across containers

services:
  api:
    <<: [*wordwell, *on-volume]
    command: [api]
    ports: ["127.0.0.1:${WORDWELL_PORT:-8000}:8000"]

  worker:
    <<: [*wordwell, *on-volume, *worker]

  redis:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes", --save, ""]
    restart: unless-stopped
    volumes: ["queue:/data"]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

  # Two services, because replicas that share a range of ports can both be given its first.
  s3-api-1: &s3-api
    <<: [*wordwell, *on-s3]
    command: [api]
    ports: ["127.0.0.1:8001:8000"]

  s3-api-2:
    <<: *s3-api
    ports: ["127.0.0.1:8002:8000"]

  s3-worker:
    <<: [*wordwell, *on-s3, *worker]
    deploy: { replicas: 2 }

  s3:
    profiles: [s3]
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -s3
      - -ip=s3
      - -ip.bind=0.0.0.0
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumePreallocate=false # the image's entrypoint would reserve 1 GiB for each volume
    stop_grace_period: 60s # it waits 10 s before it begins to stop, which is all that Docker allows by default
    environment: *s3-keys
    restart: unless-stopped
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      start_period: 60s

  s3-bucket:
    profiles: [s3]
    build: .
    entrypoint: [python, -c]
    command: ["import httpx; assert httpx.post('http://s3:8888/buckets/wordwell/').status_code in (201, 409)"]
    healthcheck: { disable: true }
    depends_on:
      s3: { condition: service_healthy }

volumes:
  data:
  queue:
  s3:
