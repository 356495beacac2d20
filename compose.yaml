services:
  holdgate:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    # Put a proxy that terminates TLS in front of this port.
    ports: ["127.0.0.1:8080:8080"]
    environment:
      HOLDGATE_PUBLIC_URL: ${HOLDGATE_PUBLIC_URL:-}
      HOLDGATE_GITHUB_URL: ${HOLDGATE_GITHUB_URL:-}
      HOLDGATE_INBOX: ${HOLDGATE_INBOX:-}
      HOLDGATE_CLIENT_SECRET: ${HOLDGATE_CLIENT_SECRET:-}
      # Files in the volume.
      HOLDGATE_DEFAULTS: ${HOLDGATE_DEFAULTS:-}
      HOLDGATE_FLOOR: ${HOLDGATE_FLOOR:-}
      # A file in the volume, or a postgres:// URL.
      HOLDGATE_DATABASE: ${HOLDGATE_DATABASE:-/data/holdgate.db}
    volumes: [data:/data]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
