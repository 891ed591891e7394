"""Workers on other machines, reached through Celery on Redis. Needs the `cluster` extra."""
