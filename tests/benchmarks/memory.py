"""The memory of the bot and its workers, over 5,000 mixed commands."""

import asyncio
import itertools
import os
import tempfile
from contextlib import closing

import numpy as np

from bot.discord_app.lines import Lines
from bot.settings import Settings
from lessons.catalog import built_in
from lessons.kit.lab import fetch_missing
from lessons.language_lab.download import DISTILGPT2
from tests.benchmarks.measure import report
from tests.support.loopback.member import Member
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot

COMMANDS = int(os.environ.get("COMMANDS", "5000"))
PARTS = 10
LESSONS = [each for each in built_in().lessons.values() if DISTILGPT2 not in each.downloads]


def visits():
    """Learner after learner goes through a lesson, each on their own seed."""
    for number, lesson in enumerate(itertools.cycle(LESSONS), 100):
        typeable = Lines(lesson.commands.values()).typeable
        lines = ["/start", f"/seed {number}", "/help", "/quiz", "/answer a"]
        lines += [typeable(line) for step in lesson.script.steps for line in (*step.do, "/next")]
        yield number, lesson.name, [*lines, "/undo", "/progress"]


def megabytes(bot):
    """Resident memory: with shared pages counted again for each process, and counted once."""
    processes = (bot.process, *bot.process.children(recursive=True))
    usage = [each.memory_full_info() for each in processes]
    return sum(each.rss for each in usage) / 1e6, sum(each.pss for each in usage) / 1e6


async def soak(folder):
    upcoming, done, readings = visits(), itertools.count(1), []

    async def keep_visiting():
        for number, channel, lines in upcoming:
            for line in lines:
                assert "went wrong" not in (await Member(discord, number, channel).type(line)).text
                if (count := next(done)) % 5 == 0:
                    readings.append(megabytes(bot))
                if count >= COMMANDS:
                    return
            discord.requests.clear()

    models = Settings().host
    for lesson in LESSONS:
        fetch_missing(lesson.downloads, models)
    settings = {
        "CHALKNET_DATA_DIR": str(models.data_dir),
        "CHALKNET_DATABASE_URL": f"sqlite:///{folder}/chalknet.db",
    }
    async with loopback_discord() as discord:
        with closing(Bot(folder, discord, **settings)) as bot:
            await bot.start()
            await asyncio.gather(*(keep_visiting() for _ in range(3)))
    return np.array([part.max(axis=0) for part in np.array_split(readings, PARTS)]).T


def main():
    with tempfile.TemporaryDirectory() as folder:
        resident, proportional = asyncio.run(soak(folder))
    for kind, peaks, most in (("RSS", resident, None), ("PSS", proportional, 900)):
        by_tenth = " ".join(f"{each:.0f}" for each in peaks)
        report(f"All processes: summed {kind}", max(peaks), "MB", at_most=most, detail=by_tenth)
    work = f"{COMMANDS:,} commands: last tenth's RSS to the third's"
    report(work, resident[-1] / resident[2], at_most=1.05)
