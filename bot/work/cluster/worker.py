"""`chalknet worker`: a Celery worker that takes jobs from the broker."""

import logging
import os
import signal
import threading
import traceback
import uuid
from contextlib import suppress
from typing import Any

from celery import bootsteps, signals
from celery.exceptions import SoftTimeLimitExceeded
from redis import Redis
from redis.exceptions import RedisError

from bot.settings import Settings
from bot.work.cluster.protocol import (
    BEAT_SECONDS,
    CONNECTION,
    NEEDED,
    SILENCE_SECONDS,
    TASK,
    WORKERS,
    Answer,
    Keys,
    celery_app,
    verifying,
)
from bot.work.downloads import Downloads
from bot.work.jobs import read_job
from bot.work.process import prepare_to_compute
from bot.work.workers import TIMED_OUT
from lessons.catalog import built_in
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal

log = logging.getLogger(__name__)

GRACE_SECONDS = 5  # between asking a job to stop and killing its process


def serve(settings: Settings, broker_url: str) -> None:
    app, name = celery_app(broker_url), uuid.uuid4().hex[:8]
    redis = Redis.from_url(verifying(broker_url), **CONNECTION)
    downloads = Downloads(settings.host, patient=False)
    labs = built_in().labs.values()
    prepare_to_compute()

    def announce() -> None:
        with suppress(RedisError):
            now, _ = redis.time()
            redis.zadd(WORKERS, {f"{name}/{each}": now for each in range(settings.workers)})
            redis.zremrangebyscore(WORKERS, "-inf", now - SILENCE_SECONDS)
            # Once one machine has needed a model, all fetch it: the next job may go to any.
            for download in built_in().downloads:
                if redis.sismember(NEEDED, download.setting):
                    downloads.begin(download)
        for lab in labs:
            if lab.download:
                downloads.begin(lab.download)

    class Announcing(bootsteps.StartStopStep):  # type: ignore[misc]
        """Celery starts this on each connection to the broker, and stops it when that is lost."""

        requires = ("celery.worker.consumer.tasks:Tasks",)

        def start(self, consumer: Any) -> None:
            announce()
            self.obj = consumer.timer.call_repeatedly(SILENCE_SECONDS / 4, announce)
            log.info("Ready, with %d processes.", settings.workers)

        def stop(self, consumer: Any) -> None:
            if self.obj:
                self.obj.cancel()

    def work(ticket: str) -> None:
        try:
            _work(redis, Keys.of(ticket), settings.host)
        except (RedisError, SoftTimeLimitExceeded) as error:
            log.warning("A job was dropped: %r", error)

    limit = settings.time_limit
    app.task(work, name=TASK, soft_time_limit=limit, time_limit=limit + GRACE_SECONDS)
    app.steps["consumer"].add(Announcing)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keep our log, which redacts
    alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
    app.Worker(hostname=name, concurrency=settings.workers, quiet=True, **alone).start()


def _work(redis: Redis, keys: Keys, host: Host) -> None:
    with redis.pipeline() as steps:
        steps.getdel(keys.job)
        steps.set(keys.running, 0, ex=SILENCE_SECONDS, nx=True)
        job, _ = steps.execute()
    if job is None:
        return
    with _Heartbeat(redis, keys) as heartbeat:
        try:
            work = read_job(job)
            for download in work.downloads:
                redis.sadd(NEEDED, download.setting)
            answer = Answer.to(work, host, heartbeat.note)
        except SoftTimeLimitExceeded:
            answer = Answer(refusal=Refusal(TIMED_OUT).reply())
        except Exception:
            answer = Answer(bug=traceback.format_exc())
    with redis.pipeline() as steps:
        steps.rpush(keys.answer, answer.model_dump_json())
        steps.expire(keys.answer, SILENCE_SECONDS)
        steps.execute()


class _Heartbeat(threading.Thread):
    """Tells the bot that the job is alive, and interrupts the job once nobody wants it."""

    def __init__(self, redis: Redis, keys: Keys) -> None:
        super().__init__(daemon=True)
        self.redis, self.keys, self.share_done = redis, keys, 0.0
        self.over = threading.Event()

    def note(self, share_done: float) -> None:
        self.share_done = float(share_done)

    def run(self) -> None:
        while not self.over.wait(BEAT_SECONDS):
            with suppress(RedisError):
                self.redis.set(self.keys.running, self.share_done, ex=SILENCE_SECONDS)
                if not self.redis.exists(self.keys.wanted) and not self.over.is_set():
                    os.kill(os.getpid(), signal.SIGUSR1)  # Celery's signal for a soft time limit
                    return

    def __enter__(self) -> "_Heartbeat":
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.over.set()
