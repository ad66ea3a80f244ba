services:
  kanban:
    build:
      context: ..
      dockerfile: packaging/Dockerfile
    restart: unless-stopped
    environment:
      # Required, since a token that the server made itself would stay in the container's log.
      KANBAN_ADMIN_TOKEN: ${KANBAN_ADMIN_TOKEN:?k_ and 32 hexadecimal digits}
    ports:
      - "${KANBAN_BIND:-127.0.0.1}:${KANBAN_PORT:-7788}:7788"
    volumes:
      - boards:/data
    read_only: true
    cap_drop: [ALL]

volumes:
  boards:
