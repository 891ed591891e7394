FROM python:3.12-slim

# Such as "postgres,cluster" or "faces".
ARG EXTRAS=""

# For charts in other scripts. Chalknet finds them itself, so matplotlib needn't index them.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
ENV MPL_IGNORE_SYSTEM_FONTS=1

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt "/source${EXTRAS:+[$EXTRAS]}" \
    && useradd --uid 10001 --create-home chalknet \
    && install -d -o chalknet -m 700 /data

# Docker restarts a container within seconds, and Discord allows 1,000 logins a day.
ENV CHALKNET_DATA_DIR=/data CHALKNET_METRICS_PORT=9464 CHALKNET_RESTART_SECONDS=120
USER chalknet
WORKDIR /data
VOLUME /data

HEALTHCHECK --interval=60s --timeout=10s --start-period=180s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/health' % os.environ['CHALKNET_METRICS_PORT'])"]
ENTRYPOINT ["chalknet"]
CMD ["run"]
