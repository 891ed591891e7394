services:
  chalknet:
    build:
      context: .
      args:
        EXTRAS: ${EXTRAS:-}
    env_file: .env
    environment:
      # Whatever .env says: data anywhere else would go with the container.
      CHALKNET_DATA_DIR: /data
      DISCORD_TOKEN: ${DISCORD_TOKEN:?Put DISCORD_TOKEN in .env}
    volumes:
      - data:/data
    init: true
    # The image waits two minutes between logins, however often it is restarted.
    restart: unless-stopped
    stop_grace_period: 2m

volumes:
  data:
