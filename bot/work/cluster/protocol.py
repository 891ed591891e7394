"""What a bot and a worker exchange. All of it is JSON.

Celery's message holds only a ticket. The job waits under a key of its own, which the worker takes
away as it starts, so an uploaded photo is in Redis only while it waits. Each key expires soon after
whoever renews it has died.
"""

from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from celery import Celery

from bot.work.jobs import Job, Report, Result
from bot.work.process import run_job
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Message, Refusal, Reply

TASK = "chalknet.work"
WORKERS = "chalknet:workers"  # a sorted set: each worker process, by when it was last heard from
HEAVY = "chalknet:heavy"  # a sorted set: each heavy job in hand, by when its place lapses
NEEDED = "chalknet:needed"  # a set: each download that a job has needed, by its setting

SILENCE_SECONDS = 8  # after this long, the other side counts as gone
BEAT_SECONDS = 0.5
CONNECTION: dict[str, Any] = {"socket_connect_timeout": 2, "socket_timeout": 5, "retry": None}
VERIFYING = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


class Keys(NamedTuple):
    job: str
    wanted: str  # renewed by the bot. Without it, the worker stops
    running: str  # renewed by the worker, with the share that is done
    answer: str

    @classmethod
    def of(cls, ticket: str) -> "Keys":
        return cls(*(f"chalknet:{name}:{ticket}" for name in cls._fields))


class Answer(Message):
    """What came of a job. One of the fields is set."""

    result: str = ""  # as JSON
    refusal: Reply | None = None
    needs: Cost | None = None
    bug: str = ""  # a traceback

    @classmethod
    def to(cls, job: Job[Result], host: Host, report: Report) -> "Answer":
        try:
            done = run_job(job, host, report)
        except Refusal as refusal:
            return cls(refusal=refusal.reply())
        return cls(needs=done) if isinstance(done, Cost) else cls(result=done.model_dump_json())

    def read(self, job: Job[Result]) -> Result | Cost:
        """Returns or raises what run_job() did in the worker."""
        if self.bug:
            raise RuntimeError(f"In a worker:\n{self.bug}")
        if self.refusal:
            raise Refusal(self.refusal.text, *self.refusal.buttons, menus=self.refusal.menus)
        return self.needs or job.read_result(self.result)


def verifying(broker_url: str) -> str:
    """Makes a rediss:// address check the certificate and its name, which Celery doesn't.

    Celery and redis-py read these options alike, and `ssl_ca_certs` for a private authority.
    """
    if not broker_url.startswith("rediss://"):
        return broker_url
    address, _, options = broker_url.partition("?")
    return f"{address}?{urlencode(VERIFYING | dict(parse_qsl(options)))}"


def celery_app(broker_url: str) -> Celery:
    app = Celery("chalknet", broker=verifying(broker_url), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_default_queue="chalknet",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_connect_timeout": 2, "socket_keepalive": True},
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    return app
