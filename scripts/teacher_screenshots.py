"""Makes the pictures in docs/teachers.md: the real bot, with made-up learners, on simcord.

python -m scripts.teacher_screenshots [PATH-TO-CHROMIUM]
"""

import asyncio
import io
import random
import sys
import tempfile
from functools import partialmethod
from pathlib import Path

import discord
import simcord
from PIL import Image
from playwright.async_api import BrowserType

from bot.discord_app.client import Chalknet
from lessons.kit.lab import Host
from tests.support.classroom import inline_service

IMAGES = Path(__file__).parents[1] / "docs" / "images"
NAMES = "Ada Bo Chen Dara Emil Fatima Gus Hana Ivo Jun Kemi Leo"
FIRST_STEPS = [("dropout", {"rate": "0.5"}), ("resample", {}), ("dataset", {"name": "moons"})]


async def photograph(env, channel, viewer, message, name):
    async with env.preview(channel, viewers=[viewer], width=390, height=1400) as preview:
        capture = await preview.screenshot(target=message, allow_incomplete=True)
    picture = Image.open(io.BytesIO(capture.png)).convert("RGB")
    picture = picture.quantize(256, Image.Quantize.FASTOCTREE)
    picture.save(IMAGES / f"teachers-{name}.png", optimize=True)


async def run_class(env):
    guild, luck = env.create_guild("Study group"), random.Random(4)
    role = guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
    teacher = guild.add_member(env.create_user("Teacher"), roles=[role])
    learners = [guild.add_member(env.create_user(name)) for name in NAMES.split()]
    await teacher.slash(guild.create_text_channel("general"), "class setup")
    channel = guild.channels["dropout"]

    async def lead(command, **options):
        await teacher.slash(channel, command, **options)
        return channel.history(viewer=learners[0])[-1]

    question = await lead("live ask", step=5)
    for learner in learners:
        await learner.click(question, label=f"Vote {luck.choice('AABC')}")
    await env.bot.background.take_turn()
    await photograph(env, channel, learners[0], question, "question")
    await lead("live tally")
    again = await lead("live revote")
    for learner in learners:
        await learner.click(again, label=f"Vote {luck.choice('ACCC')}")
    invitation = await lead("live run")
    for learner in learners:
        await learner.click(invitation, label="Run it")
    await photograph(env, channel, learners[0], await lead("live results"), "results")

    for learner in learners:
        await learner.slash(channel, "start")
        for command, options in FIRST_STEPS[: luck.randint(0, 3)]:
            await learner.slash(channel, command, **options)
        card = await learner.slash(channel, "quiz", number=3)
        await learner.click(card.response, label=luck.choice("ABC"))
    progress = await teacher.slash(channel, "class progress")
    await photograph(env, channel, teacher, progress.response, "progress")


async def main():
    if sys.argv[1:]:
        chromium = {"executable_path": sys.argv[1], "args": ["--no-sandbox"]}
        BrowserType.launch = partialmethod(BrowserType.launch, **chromium)
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        async with (
            inline_service(Path(folder, "chalknet.db"), Host(Path(folder))) as service,
            simcord.run(Chalknet(service), settle_timeout=60) as env,
        ):
            await run_class(env)


if __name__ == "__main__":
    asyncio.run(main())
