"""A class does code homework against `chalknet run`."""

import asyncio
import csv
import io
import json

from tests.support.learners_code import RIGHT, wrong_code
from tests.support.loopback.member import Member
from tests.support.notebooks import filled, run


async def test_thirty_learners_get_their_notebooks_and_hand_them_in(bot, discord, tmp_path):
    teacher, learners = Member(discord, 1, teacher=True), [Member(discord, n) for n in range(2, 32)]
    await teacher.type("/class timezone UTC", '/homework assign code due:"in 7 days" points:6')
    post = discord.posts[-1]

    async def do_it(learner):
        card = await learner.press(post, "Open homework 1")
        given = await learner.press(card, "Get my dropout notebook")
        code = RIGHT["dropout"][learner.id % 3]
        code = wrong_code("dropout", "no-scaling") if learner.id % 5 == 0 else code
        path = tmp_path / f"dropout ({learner.id}).ipynb"
        path.write_text(json.dumps(run(filled(given.files["dropout.ipynb"], code))))
        return await learner.submit(await learner.tap(given, "Hand it in"), file=str(path))

    replies = await asyncio.gather(*map(do_it, learners))
    assert all(each.private for each in replies)
    assert sum("6 of 6 checks pass" in each.text for each in replies) == 24
    assert sum("mistakes.png" in each.files for each in replies) == 6
    assert "made by 6, still there for 6" in (await teacher.type("/homework review 1")).text
    book = (await teacher.type("/class gradebook")).files["gradebook.csv"].decode("utf-8-sig")
    assert sum(float(row["Homework total"]) for row in csv.DictReader(io.StringIO(book))) == 174
