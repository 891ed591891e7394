"""What an ended class leaves in the server does nothing to the next one."""

import discord
import pytest

from tests.bot.classes.helpers import everything, shown
from tests.support.layouts import text_of

END = ("@teacher", "/class end", "[>/class-erase]", "/class timezone UTC")


async def test_an_ended_classs_buttons_do_nothing(room, service):
    await room.do("/homework assign challenge friday", "@Ann", "[>/homework open]")
    await room.do("@Bo", "/homework list", *END, "/homework assign challenge sunday")
    before = everything(service)
    for name, button in (("@Ann", "[>/homework-points]"), ("@Bo", "[>/homework open 1]")):
        await room.do(name)
        await room.refused(button, "buttons.check_same_class")
    assert everything(service) == before
    await room.do("@Cy", "[>/homework open]", "[>/homework-points]")


@pytest.mark.simcord(settle_timeout=60)
async def test_on_discord_the_next_class_has_one_welcome_and_its_own_homework(env, guild):
    role = guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
    teacher = guild.add_member(env.create_user("teacher"), roles=[role])
    channel = guild.create_text_channel("dropout")

    async def begin(title):
        await teacher.slash(channel, "class setup")
        await teacher.slash(channel, "class timezone", zone="UTC")
        await teacher.slash(channel, "homework assign", kind="quiz", due="in 7 days", title=title)
        return [each for each in channel.history() if title in text_of(each)][-1]

    old = await begin("Autumn")
    await env.advance_time(600)
    await teacher.click(shown(await teacher.slash(channel, "class end")), label="Erase the class")
    new = await begin("Spring")
    assert "has ended" in text_of(shown(await teacher.click(old, label="Open homework 1")))
    assert "Spring" in text_of(shown(await teacher.click(new, label="Open homework 1")))
    assert sum("Tap **Start**" in text_of(each) for each in channel.history()) == 1


async def test_set_up_after_the_end_leaves_one_welcome(room):
    await room.do("/class setup", *END, "/class setup")
    assert len(room.board.posts_in("dropout")) == 1
