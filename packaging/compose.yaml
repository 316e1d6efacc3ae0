# unavez on PostgreSQL. Put both secrets in a file named .env beside this one:
#   UNAVEZ_MASTER_KEY=   from: openssl rand -base64 32
#   POSTGRES_PASSWORD=   from: openssl rand -hex 24
name: unavez

services:
  unavez:
    build: ..
    restart: unless-stopped
    stop_grace_period: 30s
    env_file: .env
    environment:
      UNAVEZ_DATABASE: postgres://unavez:${POSTGRES_PASSWORD:?set it in .env}@postgres/unavez?sslmode=disable
      UNAVEZ_MASTER_KEY: ${UNAVEZ_MASTER_KEY:?set it in .env}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: unavez
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=unavez]
      interval: 2s
      retries: 30

volumes:
  postgres:
