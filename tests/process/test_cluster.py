"""Two shards and two workers on PostgreSQL and Redis, against the default set-up."""

import asyncio
import time
from contextlib import closing

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.work.workers import TIMED_OUT
from tests.support.cluster import Cluster
from tests.support.loopback.member import Member
from tests.support.loopback.payloads import TOKEN
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot, chalknet, until
from tests.support.servers import PASSWORD, Postgres, RedisServer

LONG_JOB = ("/layers 64,64", "/tune batch:1", "/train 300")


@pytest.fixture
def own_postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with closing(RedisServer(tmp_path)) as server:
        yield server


async def hold_class(discord, trouble):
    """Returns all that was shown. `trouble` is called at three moments."""
    learners = [Member(discord, 100 + number, server=number % 2) for number in range(8)]
    shown = []

    async def everyone(*lines):
        replies = (each.type(*(line.format(each.id) for line in lines)) for each in learners)
        shown.extend(await asyncio.gather(*replies))

    await everyone("/start", "/seed {}", "/dropout 0.5")
    await everyone("/resample", "/dataset moons", "/dropout 0", "/train 60")
    slow = Member(discord, 99)
    await slow.type(*LONG_JOB[:-1])
    long_job = asyncio.create_task(slow.type(LONG_JOB[-1]))
    await trouble("worker")
    shown.append(await long_job)
    await trouble("database")
    await everyone("/dropout 0.3", "/train 60")
    await trouble("broker")
    await everyone("/undo")
    await everyone("/progress")
    for server in (0, 1):
        shown.append(await Member(discord, 1, server=server, teacher=True).type("/class progress"))
    return [(message.text, message.files) for message in shown]


async def busy_worker(cluster):
    children = {each: each.process.children()[0] for each in cluster.workers}
    idle = {each: child.cpu_times().user for each, child in children.items()}
    busy = await until(
        lambda: [w for w, c in children.items() if c.cpu_times().user > idle[w] + 0.3]
    )
    return busy[0]


async def fetch(shard, path):
    url = f"http://127.0.0.1:{shard.env['CHALKNET_METRICS_PORT']}{path}"
    async with aiohttp.request("GET", url) as response:
        return response.status, await response.text()


async def test_a_class_gets_the_same_results_through_faults(tmp_path, discord, own_postgres, redis):
    async def calm(moment):
        pass

    async with loopback_discord(servers=2) as other:
        with closing(Bot(tmp_path, other)) as bot:
            await bot.start()
            expected = await hold_class(other, calm)

    async def trouble(moment):
        if moment == "worker":
            (await busy_worker(cluster)).close()
            await cluster.add_worker()
            return
        server = own_postgres if moment == "database" else redis
        server.stop()
        for number in (0, 1):
            refused = await Member(discord, 100 + number, server=number).type("/dropout 0.9")
            assert "nothing changed" in refused.text
            assert (await fetch(cluster.shards[number], "/health"))[0] == 503
        await asyncio.to_thread(server.start)
        deadline = time.monotonic() + 90
        for shard in cluster.shards:
            while (await fetch(shard, "/health"))[0] != 200:
                assert time.monotonic() < deadline
                await asyncio.sleep(0.2)

    with Cluster(tmp_path, discord, own_postgres.new_database(), redis.url) as cluster:
        await asyncio.gather(cluster.add_worker(), cluster.add_worker(), cluster.start_shards(2))
        await until(lambda: discord.commands)
        assert await hold_class(discord, trouble) == expected

        families = text_string_to_metric_families((await fetch(cluster.shards[1], "/metrics"))[1])
        trained = {"command": "train", "outcome": "ok"}
        samples = [each for family in families for each in family.samples if each.labels == trained]
        assert {each.name: each.value for each in samples}["chalknet_command_seconds_count"] == 8

        # The restart dropped the shards' locks, two each, and they take them again by themselves.
        await until(lambda: own_postgres.advisory_locks() == 4)
        settings = {"CHALKNET_DATABASE_URL": cluster.database_url, "CHALKNET_SHARD": "1/2"}
        twin = await chalknet(tmp_path, "run", discord=discord, DISCORD_TOKEN=TOKEN, **settings)
        assert "already running" in twin.stderr
    assert sorted(login["shard"] for login in discord.gateway.logins) == [[0, 2], [1, 2]]
    assert discord.syncs == 1
    assert "went silent in mid-job" in cluster.logs
    assert PASSWORD not in cluster.logs
    assert not any(" ERROR " in shard.log for shard in cluster.shards)


async def test_a_worker_keeps_the_time_limit_and_takes_its_job_out_of_redis(tmp_path, redis):
    client = pytest.importorskip("redis").Redis.from_url(redis.url)
    settings = {"CHALKNET_BROKER_URL": redis.url}
    alone = await chalknet(tmp_path, "play", typed="/show", **settings)
    assert "can't reach the machines" in alone.stdout

    with Cluster(tmp_path, None, None, redis.url, CHALKNET_TIME_LIMIT="2") as cluster:
        await cluster.add_worker()
        script = "\n".join(("/layers 128,128", "/tune batch:1", "/train 1000", "/train 1"))
        playing = asyncio.create_task(
            chalknet(tmp_path, "play", "--json", typed=script, **settings)
        )
        await until(lambda: any(float(client.get(key) or 0) for key in client.keys("*:running:*")))
        assert client.keys("chalknet:job:*") == []
        *_, stopped, after = (await playing).stdout.splitlines()
    assert TIMED_OUT in stopped
    assert "Run 1" in after
    assert client.keys("chalknet:job:*") == client.keys("chalknet:answer:*") == []
