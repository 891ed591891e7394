"""A class sends a heavy step together, on their own seeds and on the lesson's."""

import asyncio
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.benchmarks.measure import SMALL, report
from tests.benchmarks.scaling import table
from tests.support.loopback.member import Member
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot

LEARNERS = 2 if SMALL else 30
STEPS = (
    ("cnn-filters", (), "/train 1" if SMALL else "/train 3"),
    # It takes a little under a second.
    (
        "activation",
        ("/layers 16 repeat:20", "/activation sigmoid", "/tune batch_norm:on"),
        "/train 100",
    ),
)


async def wait_for(learner, line):
    began = time.perf_counter()
    message = await (await learner.send(line)).answer(600)
    assert "chart.png" in message.files, message.text
    return time.perf_counter() - began


async def prepared(discord, first_id, count, channel, lines):
    learners = [Member(discord, first_id + number, channel) for number in range(count)]
    await asyncio.gather(
        *(each.type(*(line.format(each.id) for line in lines)) for each in learners)
    )
    return learners


async def together(learners, step):
    """Seconds to the last chart."""
    return max(await asyncio.gather(*(wait_for(each, step) for each in learners)))


async def meanwhile(discord, burst, small_table):
    """The slowest wait for a light command, and for a small upload, while the burst lasts."""
    light, uploads = [], []
    while not burst.done():
        await asyncio.sleep(1)
        learner = Member(discord, 5000 + len(light))
        light.append(await wait_for(learner, "/dropout 0.3"))
        uploads.append(await wait_for(learner, f"/upload file:{small_table} target:price"))
        await asyncio.wait([burst], timeout=5)
    return max(light), max(uploads)


async def measure(folder, channel, lines, step):
    small_table = table(folder, 20)
    async with loopback_discord() as discord:
        with closing(Bot(folder, discord)) as bot:
            await bot.start()
            seeded = await prepared(discord, 100, LEARNERS + 4, channel, ("/seed {}", *lines))
            alike = await prepared(discord, 1000, LEARNERS, channel, ("/show", *lines))
            _, *alone = [await wait_for(each, step) for each in seeded[:4]]
            burst = asyncio.create_task(together(seeded[4:], step))
            light, upload = await meanwhile(discord, burst, small_table)
            one, own, same = median(alone), await burst, await together(alike, step)
    work = f"{LEARNERS} learners, {step} in #{channel}"
    report(f"{work}, own seeds", own / one, at_most=17, detail=f"{own:.1f} s against {one:.1f} s")
    report(f"{work}, one seed", same, "s", at_most=2 * one + 1)
    report("A light command meanwhile: slowest", light, "s", at_most=1)
    size = f"{small_table.stat().st_size:,} bytes"
    report("A small /upload meanwhile: slowest", upload, "s", at_most=1, detail=size)


def main():
    for each in STEPS:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(Path(folder), *each))
