"""A whole class sends /train 60 together, over loopback Discord."""

import asyncio
import sys
import tempfile
import time
from contextlib import closing
from statistics import median

from tests.benchmarks.measure import report
from tests.support.loopback.member import Member
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot

ROUNDS = 5


async def seed(discord, first_id, count, channel="dropout"):
    """The plain bot needs none of this: it seeds a run by the learner's id."""
    ids = range(first_id, first_id + count)
    await asyncio.gather(*(Member(discord, each, channel).type(f"/seed {each}") for each in ids))


async def burst(discord, first_id, count):
    """Seconds to the last chart, and to the slowest acknowledgement. No two jobs are alike."""
    learners = [Member(discord, first_id + number) for number in range(count)]
    began = time.perf_counter()
    sent = [await learner.send("/train 60") for learner in learners]
    messages = await asyncio.gather(*(conversation.answer(600) for conversation in sent))
    seconds = time.perf_counter() - began
    assert len({message.files["chart.png"] for message in messages}) == count
    return seconds, max(conversation.acknowledged_after for conversation in sent)


async def compare(folder):
    plain_command = (sys.executable, "-m", "tests.benchmarks.plain_bot")
    async with loopback_discord() as ours, loopback_discord() as theirs:
        with (
            closing(Bot(folder, ours)) as bot,
            closing(Bot(folder, theirs, "plain", plain_command)) as plain,
        ):
            await bot.start()
            await plain.start()
            await seed(ours, 1, 4)
            await burst(ours, 1, 4)
            await burst(theirs, 1, 4)
            mine, baseline, crowds = [], [], []
            for first_id in range(1000, 1000 * (ROUNDS + 1), 1000):
                await seed(ours, first_id, 330)
                crowds.append(await burst(ours, first_id + 30, 300))
                mine.append(await burst(ours, first_id, 30))
                baseline.append(await burst(theirs, first_id, 30))
    thirty, slow, crowd = (
        median(seconds for seconds, _ in runs) for runs in (mine, baseline, crowds)
    )
    work = "30 learners: faster than the plain bot"
    report(work, slow / thirty, at_least=8, detail=f"{thirty:.2f} s against {slow:.2f} s")
    report("30 learners: slowest acknowledgement", max(ack for _, ack in mine), "s", at_most=0.5)
    work = "300 learners, none lost: time of 30"
    report(work, crowd / thirty, at_most=11, detail=f"{crowd:.2f} s against {thirty:.2f} s")
    report("300 learners: slowest acknowledgement", max(ack for _, ack in crowds), "s", at_most=3)
    report("/train 60 on two workers", 300 / crowd, "/s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(compare(folder))
