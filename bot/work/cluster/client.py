"""The bot's side: hands a job to the broker, and waits for a worker's answer."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from kombu.exceptions import OperationalError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import ConnectionError as ConnectionLost
from redis.exceptions import RedisError

from bot.work.cluster.protocol import (
    BEAT_SECONDS,
    CONNECTION,
    HEAVY,
    SILENCE_SECONDS,
    TASK,
    WORKERS,
    Answer,
    Keys,
    celery_app,
    verifying,
)
from bot.work.jobs import Job, Report, Result
from bot.work.workers import CRASHED
from lessons.kit.cost import Cost
from lessons.kit.reply import Refusal

log = logging.getLogger(__name__)

UNREACHABLE = (
    "I can't reach the machines that do my work, so nothing changed. Please try again soon."
)
# A ticket can be stuck with a busy or dead worker. Sending it again is safe: one takes the job.
RESEND_SECONDS = 1.5

# Gives a heavy job a place, unless heavy jobs would then fill every worker.
TAKE_HEAVY_PLACE = """
local now = tonumber(redis.call('TIME')[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
return redis.call('ZADD', KEYS[1], now + ARGV[3], ARGV[1])
"""


class BrokerWorkers:
    def __init__(self, url: str, time_limit: float) -> None:
        self.slots, self.time_limit = 2, time_limit  # slots follows the workers that are there
        self._celery = celery_app(url)
        pool = BlockingConnectionPool.from_url(verifying(url), max_connections=1024, **CONNECTION)
        self._redis = Redis.from_pool(pool)

    async def start(self) -> None:
        await self.count()

    async def count(self) -> int:
        with suppress(RedisError):
            return await self._count()
        return 0

    async def _count(self) -> int:
        try:
            now, _ = await self._redis.time()
        except ConnectionLost:  # after a restart of Redis, every idle connection is dead
            await self._redis.connection_pool.disconnect(inuse_connections=False)
            now, _ = await self._redis.time()
        count: int = await self._redis.zcount(WORKERS, now - SILENCE_SECONDS, "+inf")
        self.slots = count or self.slots
        return count

    async def run(self, job: Job[Result], report: Report) -> Result | Cost:
        """Runs the job. It changes nothing by itself, so it is tried again if its worker dies."""
        for _ in range(2):
            with _reaching_the_broker():
                answer = await self._attempt(job, report)
            if answer:
                return answer.read(job)
            log.warning("A worker went silent in mid-job.")
        raise Refusal(CRASHED)

    @asynccontextmanager
    async def heavy_place(self) -> AsyncIterator[None]:
        """Keeps a worker free for light jobs, over all shards together."""
        place, lasts = uuid.uuid4().hex, 2 * (self.time_limit + SILENCE_SECONDS)
        take = self._redis.register_script(TAKE_HEAVY_PLACE)
        try:
            with _reaching_the_broker():
                while not await take([HEAVY], [place, max(1, await self.count() - 1), lasts]):  # noqa: ASYNC110
                    await asyncio.sleep(BEAT_SECONDS)
            yield
        finally:
            with suppress(RedisError):
                await self._redis.zrem(HEAVY, place)

    async def close(self) -> None:
        await self._redis.aclose()
        self._celery.close()

    async def _attempt(self, job: Job[Result], report: Report) -> Answer | None:
        ticket = uuid.uuid4().hex
        keys = Keys.of(ticket)
        await self._require_a_worker()
        try:
            async with self._redis.pipeline() as steps:
                steps.set(keys.job, job.model_dump_json(), ex=SILENCE_SECONDS)
                steps.set(keys.wanted, 1, ex=SILENCE_SECONDS)
                await steps.execute()
            return await self._await_answer(ticket, keys, report)
        finally:
            with suppress(RedisError):
                await self._redis.delete(*keys)

    async def _await_answer(self, ticket: str, keys: Keys, report: Report) -> Answer | None:
        sent_at = await self._send(ticket)
        while not (popped := await self._redis.blpop([keys.answer], BEAT_SECONDS)):
            async with self._redis.pipeline() as steps:
                steps.expire(keys.wanted, SILENCE_SECONDS)
                steps.expire(keys.job, SILENCE_SECONDS)
                steps.get(keys.running)
                steps.exists(keys.answer)
                _, waiting, share, answered = await steps.execute()
            if share is not None:
                report(float(share))
            elif not waiting and not answered:
                return None
            elif waiting and time.monotonic() - sent_at > RESEND_SECONDS:
                await self._require_a_worker()
                sent_at = await self._send(ticket)
        return Answer.model_validate_json(popped[1])

    async def _send(self, ticket: str) -> float:
        await asyncio.to_thread(self._celery.send_task, TASK, [ticket])
        return time.monotonic()

    async def _require_a_worker(self) -> None:
        if not await self._count():
            log.warning("No `chalknet worker` is connected to the broker.")
            raise Refusal(UNREACHABLE)


@contextmanager
def _reaching_the_broker() -> Iterator[None]:
    try:
        yield
    except (RedisError, OperationalError) as error:
        log.warning("The broker is unavailable: %s", error)
        raise Refusal(UNREACHABLE) from None
