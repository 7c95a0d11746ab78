# DEFLAKE_ADMIN_TOKEN=$(openssl rand -hex 32) docker compose -f deploy/compose.yaml up -d
services:
  deflake:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DEFLAKE_ADMIN_TOKEN: ${DEFLAKE_ADMIN_TOKEN:?set it to a long secret}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/deflake
    tmpfs:
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 2m
    restart: unless-stopped

volumes:
  data:
