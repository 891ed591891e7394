"""SIGKILL at random moments under load. `make soak` does 300 of them."""

import asyncio
import os
import random
import re
import sqlite3
from contextlib import closing

from tests.bot.classes.helpers import pupils_csv
from tests.support.loopback.member import Member

KILLS = int(os.environ.get("KILLS", "3"))


def number_in(message, pattern):
    return int(found[1]) if (found := re.search(pattern, message.text)) else 0


class Training:
    """Each /train numbers its run one higher, so the numbers count what was applied."""

    def __init__(self, member):
        self.member, self.told, self.moves = member, None, 0

    def following(self):
        return self.told + 1

    async def move(self):
        return number_in(await self.member.type("/train 3"), r"Run (\d+)")

    async def saved(self):
        return number_in(await self.member.type("/show"), r"Run (\d+)")

    async def keep_going(self):
        for _ in range(15):  # within the limit on commands a minute
            assert await self.move() == self.following()
            self.told, self.moves = self.following(), self.moves + 1


class FillingForms(Training):
    async def move(self):
        opening = await self.member.tap(await self.member.type("/settings"), "Apply and train")
        filled = await self.member.submit(opening, dropout=f"0.{self.told % 5}")
        return number_in(filled, r"Run (\d+)")


class Exercising(Training):
    """The tries go 2, 1, 0, and giving up deals numbers with 2 again."""

    def following(self):
        return (self.told - 1) % 3

    async def move(self):
        if self.told:
            return number_in(await self.member.type("/step 1"), r"Tries left: (\d)")
        await self.member.press(await self.member.type("/exercise"), "Give up")
        return await self.saved()

    async def saved(self):
        return number_in(await self.member.type("/exercise"), r"Tries left.*: (\d)")


class Competing(Training):
    def __init__(self, member, database):
        super().__init__(member)
        self.database = database

    async def move(self):
        self.member.id = 1000 + self.told // 5  # each has five entries a day
        await self.member.type("/dataset class", f"/train {1 + self.told % 5}")
        assert "is entered" in (await self.member.type("/homework submit 1 explanation:So")).text
        return await self.saved()

    async def saved(self):
        with closing(sqlite3.connect(self.database)) as database:
            return database.execute("SELECT count(*) FROM submissions").fetchone()[0]


async def test_nothing_told_is_lost_and_nothing_is_applied_twice(bot, discord, tmp_path):
    (table := tmp_path / "pupils.csv").write_text(pupils_csv())
    await Member(discord, 1, channel="project", teacher=True).type(
        "/class timezone UTC",
        f"/class dataset file:{table} target:passed hold_back:30%",
        '/homework assign competition due:"in 5 days"',
    )
    learners = [
        *(Training(Member(discord, number)) for number in (100, 101, 102)),
        FillingForms(Member(discord, 103)),
        Exercising(Member(discord, 104, channel="gradient-descent")),
        Competing(Member(discord, channel="project"), tmp_path / "data" / "chalknet.db"),
    ]
    for learner in learners:
        learner.told = await learner.saved()

    rng = random.Random(0)
    for _ in range(KILLS):
        load = [asyncio.create_task(learner.keep_going()) for learner in learners]
        await asyncio.sleep(rng.uniform(0.1, 1.5))
        bot.kill()
        await bot.start()
        for task in load:
            if not task.cancel():
                task.result()
        for learner in learners:
            saved = await learner.saved()
            assert saved in (learner.told, learner.following())  # saved, and not yet told
            learner.told = saved
    print("\nMoves:", [(type(each).__name__, each.moves) for each in learners])
    for learner in learners:
        assert await learner.move() == learner.following()
