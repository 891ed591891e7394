"""A worker on another machine fetches a command's model only once a job has needed it."""

from contextlib import closing

import pytest

from bot.work.jobs import LabJob
from lessons.catalog import built_in
from lessons.kit.reply import Refusal
from tests.support.cluster import Cluster
from tests.support.processes import until
from tests.support.servers import RedisServer

TRIED = "Could not get the language model"


async def test_every_worker_tries_to_fetch_what_one_has_needed(tmp_path):
    pytest.importorskip("celery")
    from bot.work.cluster.client import BrokerWorkers

    def job(command, **options):
        script = built_in().lessons["next-word"].script_json
        return LabJob(script=script, command=command, options=options)

    # The host's folder is empty, so a try shows in the log at once.
    settings = {"CHALKNET_LANGUAGE_MODEL": str(tmp_path)}
    with (
        closing(RedisServer(tmp_path)) as redis,
        Cluster(tmp_path, None, None, redis.url, **settings) as cluster,
    ):
        await cluster.add_worker()
        broker = BrokerWorkers(redis.url, 60)
        await broker.start()
        assert (await broker.run(job("count"), print)).reply.ok
        assert TRIED not in cluster.logs
        with pytest.raises(Refusal):
            await broker.run(job("tokens", text="Hello"), print)
        await cluster.add_worker()
        await until(lambda: all(TRIED in worker.log for worker in cluster.workers))
        await broker.close()
