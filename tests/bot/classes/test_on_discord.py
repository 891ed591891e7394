"""Set-up, live counts and removal, on simcord's Discord."""

import json
from datetime import timedelta
from unittest.mock import AsyncMock

import discord
import pytest

from bot.discord_app.client import Chalknet
from lessons.catalog import built_in
from tests.bot.classes.helpers import MONDAY, everything, shown
from tests.support.layouts import text_of

pytestmark = pytest.mark.simcord(settle_timeout=60)

COURSE = list(built_in().lessons)


@pytest.fixture
def general(guild):
    return guild.create_text_channel("general")


def let_bot(env, guild, **permissions):
    backend = env.backend.get_guild(guild.id)
    for role in guild.me.roles:
        held = discord.Permissions(backend.roles[role.id].permissions)
        held.update(administrator=False, **permissions)
        env.backend.edit_role(guild.id, role.id, {"permissions": held.value})


async def test_set_up_makes_the_course_in_order_and_is_safe_to_repeat(env, guild, teacher, general):
    for _ in range(2):
        await teacher.slash(general, "class setup")
        server = env.bot.get_guild(guild.id)
        (category,) = server.categories
        assert [channel.name for channel in category.text_channels] == COURSE
        assert all(channel.topic for channel in category.text_channels)
        assert [len(guild.channels[name].history()) for name in COURSE] == [1] * len(COURSE)
        assert [role.name for role in server.roles].count("Chalknet Teacher") == 1


async def test_an_adopted_channel_keeps_its_topic_and_outlasts_a_rename(
    env, guild, teacher, general
):
    mine = guild.create_text_channel("06-dropout", topic="My own words")
    await teacher.slash(general, "class setup")
    await env.bot.get_channel(mine.id).edit(name="week-four")
    await teacher.slash(general, "class setup")
    assert "dropout" not in guild.channels
    assert env.bot.get_channel(mine.id).topic == "My own words"
    assert "Dropout 0.5" in text_of(shown(await teacher.slash(mine, "dropout", rate="0.5")))
    assert f"<#{mine.id}>" in text_of(shown(await teacher.slash(general, "resample")))


async def test_set_up_replaces_what_was_deleted(env, guild, teacher, general):
    await teacher.slash(general, "class setup")
    await env.bot.get_channel(guild.channels["dropout"].id).delete()
    await guild.channels[COURSE[0]].last_message.delete()
    await teacher.slash(general, "class setup")
    assert [len(guild.channels[name].history()) for name in COURSE] == [1] * len(COURSE)


async def test_set_up_names_what_it_lacks_and_does_the_rest(env, guild, teacher, general):
    dropout = guild.create_text_channel("dropout")
    await env.settle()
    let_bot(env, guild, manage_channels=False, manage_roles=False)
    await env.settle()
    text = text_of(shown(await teacher.slash(general, "class setup")))
    assert "**Manage Channels**" in text and "**Manage Roles**" in text
    assert "Tap **Start**" in text_of(dropout.last_message)
    let_bot(env, guild, embed_links=False, attach_files=False)
    await env.settle()
    text = text_of(shown(await teacher.slash(dropout, "live ask", step=4)))
    assert "**Embed Links** and **Attach Files**" in text


async def test_set_up_asks_before_it_makes_what_a_hidden_channel_may_be(
    env, guild, teacher, general
):
    guild.create_text_channel("___hidden___")
    asked = shown(await teacher.slash(general, "class setup"))
    assert set(COURSE).isdisjoint(guild.channels)
    await teacher.click(asked, label="Make the channels")
    assert set(COURSE) <= set(guild.channels)


async def test_a_servers_demand_for_two_factor_login_is_named(env, teacher, general):
    env.inject_error("POST", "/guilds/*/roles", status=403, code=60003, message="Two factor")
    assert "two-factor" in text_of(shown(await teacher.slash(general, "class setup")))


async def test_a_forum_has_a_welcome_live_questions_and_homework(env, guild, teacher, ada, clock):
    forum = guild.create_forum_channel("dropout")
    await env.settle()
    await env.bot.get_channel(forum.id).create_thread(name="Week 4", content="Hello")
    await env.settle()
    (week,) = forum.threads
    await teacher.slash(week, "live ask", step=4)
    question = week.last_message
    await ada.click(question, label="Vote A")
    await env.bot.background.take_turn()
    assert "1 voted" in text_of(next(each for each in week.history() if each.id == question.id))

    await teacher.slash(week, "class timezone", zone="UTC")
    await teacher.slash(week, "homework assign", kind="quiz", due="in 7 days")
    assert "Homework 1" in text_of(week.last_message)
    clock.offset += timedelta(days=6, hours=12)
    await env.bot.background.take_turn()
    await env.settle()
    assert "Homework 1" in forum.threads[-1].name
    assert "⏰" in text_of(forum.threads[-1].last_message)

    general = guild.create_text_channel("general")
    for _ in range(2):
        assert "is ready" in text_of(shown(await teacher.slash(general, "class setup")))
    assert [each.name for each in env.bot.get_guild(guild.id).channels].count("dropout") == 1
    _, _, welcome = forum.threads
    await teacher.slash(week, "class channel", replies="public")
    assert "Everyone here sees" in text_of(welcome.last_message)


@pytest.fixture
async def public(guild, teacher):
    channel = guild.create_text_channel("dropout")
    await teacher.slash(channel, "class channel", replies="public")
    return channel


async def test_a_press_on_a_private_message_is_answered_privately(env, guild, teacher):
    channel, ada = guild.create_text_channel("dropout"), guild.add_member(env.create_user("ada"))
    mine = shown(await ada.slash(channel, "show"))
    await teacher.slash(channel, "class channel", replies="public")
    answer = shown(await ada.click(mine, label="Resample"))
    assert [each for each in channel.history() if not each.flags.ephemeral] == []
    await ada.click(answer, label="Share")
    assert "**ada** shared this" in text_of(channel.history(viewer=teacher)[-1])


async def test_a_public_chart_has_a_name_and_moves_only_its_owner(env, guild, public):
    ada, bo = (guild.add_member(env.create_user(name)) for name in ("ada", "bo"))
    await ada.slash(public, "start")
    chart = shown(await ada.slash(public, "dropout", rate="0.5"))
    await bo.slash(public, "start")
    asked = shown(await bo.click(chart, label="Next"))
    assert asked.flags.ephemeral
    assert "Step 1 of" in text_of(shown(await bo.slash(public, "start")))
    assert "Step 2 of" in text_of(shown(await bo.click(asked, label="Do it in my experiment")))
    again = shown(await ada.click(chart, label="Resample"))
    assert not again.flags.ephemeral and "**ada**" in text_of(again)


async def test_many_votes_make_one_edit(env, guild, teacher):
    channel = guild.create_text_channel("dropout")
    await teacher.slash(channel, "live ask", step=4)
    env.bot.background.turns.cancel()
    post = channel.last_message

    def edits():
        return sum(
            each.method == "PATCH" and str(post.id) in each.path for each in env.http_requests
        )

    for number in range(8):
        await guild.add_member(env.create_user(f"u{number}")).click(post, label="Vote A")
    assert edits() == 0
    env.inject_error("PATCH", "/channels/*", status=503, code=0, message="Down")
    for _ in range(3):
        await env.bot.background.take_turn()
    assert edits() == 2  # the one that failed, and the one after it
    assert "8 voted" in text_of(channel.history(viewer=teacher)[-1])


async def test_the_counts_catch_up_unasked(env, guild, teacher, ada):
    channel = guild.create_text_channel("dropout")
    await teacher.slash(channel, "live ask", step=4)
    post = channel.last_message
    await ada.click(post, label="Vote A")
    await env.advance_time(5)
    assert "1 voted" in text_of(next(each for each in channel.history() if each.id == post.id))


async def test_a_removal_erases_after_30_days_and_an_outage_never(env, service, clock):
    guilds = removed, returned, cut_off, unnoticed = [env.create_guild(name) for name in "abcd"]
    for guild in guilds:
        member = guild.add_member(env.create_user(f"u{guild.id}"))
        await member.slash(guild.create_text_channel("dropout"), "quiz")

    async def hear(guild, **outage):
        env.bot._connection.parse_guild_delete({"id": str(guild.id), **outage})
        await env.settle()

    async def kept_after(days):
        clock.set(MONDAY + timedelta(days=days))
        await env.bot.background.take_turn()
        return [bool(everything(service, str(guild.id))["progress"]) for guild in guilds]

    await hear(cut_off, unavailable=True)
    await hear(returned)  # simcord keeps it, so the next start finds the bot back in it
    env.backend.remove_guild(removed.id)
    await env.settle()
    assert {row[0] for row in everything(service)["removals"]} == {
        str(removed.id),
        str(returned.id),
    }
    assert await kept_after(29.9) == [True, True, True, True]
    env.bot.background.servers_changed = AsyncMock()  # as if the bot were down
    env.backend.remove_guild(unnoticed.id)
    await env.restart_bot(Chalknet(service))
    await hear(cut_off, unavailable=True)
    assert await kept_after(30.1) == [False, True, True, True]
    assert await kept_after(60) == [False, True, True, False]


def test_each_group_is_within_discords_limits(simcord_bot):
    def characters(part):
        inner = sum(map(characters, part.get("options", [])))
        return len(part["name"]) + len(part["description"]) + inner

    for name in ("class", "homework", "live", "mydata"):
        group = json.loads(json.dumps(simcord_bot.tree.get_command(name).to_dict(simcord_bot.tree)))
        assert len(group["options"]) <= 25
        assert characters(group) <= 8000
