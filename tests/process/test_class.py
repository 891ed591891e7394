"""A class against `chalknet run`. The fixtures check every request against Discord's rules."""

import sqlite3
from contextlib import closing

from lessons.catalog import COURSE
from tests.support.loopback.member import Member
from tests.support.loopback.payloads import MANAGE_CHANNELS_AND_ROLES, channel, hidden_channel
from tests.support.loopback.server import Fault
from tests.support.processes import until


def sent(discord, method, ending):
    return [body for how, path, body in discord.requests if how == method and path.endswith(ending)]


async def test_set_up_a_live_question_and_a_reminder_across_a_kill(bot, discord, tmp_path):
    teacher, learners = Member(discord, 1, teacher=True), [Member(discord, n) for n in range(2, 8)]
    bot.kill()
    discord.gateway.permissions |= MANAGE_CHANNELS_AND_ROLES
    discord.gateway.channels.remove("neuron")
    await bot.start()
    await until(lambda: "Ready in" in bot.log.rpartition("permissions=")[2])

    assert "Your class is ready" in (await teacher.type("/class setup")).text
    assert [each["name"] for each in sent(discord, "POST", "/roles")] == ["Chalknet Teacher"]
    category, made = sent(discord, "POST", "/channels")
    assert (category["name"], made["name"]) == ("Neural networks", "neuron") and made["parent_id"]
    assert sent(discord, "PATCH", channel(discord.servers[0], "neuron")["id"])[0]["topic"]
    assert [(post.channel, *post.buttons) for post in discord.posts] == [
        (name, "Start") for name in COURSE
    ]

    await teacher.type("/class timezone UTC", '/homework assign quiz due:"in 7 days"')
    controls = await teacher.type("/live ask step:4")
    question = discord.posts[-1]
    for learner, letter in zip(learners, "AABBBB", strict=True):
        assert (await learner.press(question, f"Vote {letter}")).private
    await until(lambda: "6 voted" in question.text)

    bot.kill()
    with closing(sqlite3.connect(tmp_path / "data" / "chalknet.db")) as database, database:
        database.execute("UPDATE homework SET remind_at = 1")  # as if six days had gone by
    await bot.start()
    await until(lambda: "⏰" in discord.posts[-1].text)
    card = await learners[0].press(discord.posts[-1], "Open homework 1")
    assert card.private and "not started" in card.text

    await teacher.press(controls, "Show the tally")
    assert "`███████░░░` 4" in discord.posts[-1].text and not question.buttons
    await teacher.type("/live run")
    await learners[0].press(discord.posts[-1], "Run it")
    await teacher.type("/live results")
    results = discord.posts[-1]
    first_chart = results.files["class.png"]
    await learners[1].press(results, "Run it")
    await until(lambda: "What 2 runs showed" in results.text)
    assert results.files["class.png"] != first_chart
    assert sum("⏰" in post.text for post in discord.posts) == 1


async def test_a_channel_that_the_bot_cannot_view_teaches_and_gets_no_double(bot, discord):
    server = discord.servers[0]
    teacher = Member(discord, 1, channel="general", teacher=True)
    await until(lambda: "Ready in" in bot.log)
    hidden = hidden_channel(server, "dropout")
    await discord.gateway.dispatch(server, "CHANNEL_UPDATE", hidden)
    asked = await teacher.type("/class setup")
    assert sent(discord, "POST", "/channels") == []
    assert f"<#{hidden['id']}>" in asked.text

    thread = hidden | {"id": "7", "type": 11, "name": "help", "parent_id": hidden["id"]}
    thread |= {"owner_id": "1", "message_count": 0, "member_count": 0}
    thread["thread_metadata"] = {
        "archived": False,
        "auto_archive_duration": 60,
        "archive_timestamp": "2026-01-01T00:00:00+00:00",
    }
    in_thread = Member(discord, fields={"channel": thread, "channel_id": "7"})
    assert "**View Channel**" in (await in_thread.type("/train 1")).text
    assert "Run 1" in (await Member(discord).type("/train 1")).text
    assert "Run 2" in (await in_thread.type("/train 1")).text
    await teacher.type("/class setup")
    assert sent(discord, "POST", "/channels") == []


async def test_a_rate_limited_count_holds_up_nothing_else(bot, discord, tmp_path):
    await until(lambda: "Ready in" in bot.log)
    first, second = (Member(discord, 1, server=number, teacher=True) for number in range(2))
    await first.type(
        "/class timezone UTC", '/homework assign quiz due:"in 7 days"', "/live ask step:4"
    )
    await second.type("/live ask step:4")
    held_up, other = discord.posts[-2:]
    limit = Fault(f"PATCH .*/{held_up.payload['id']}", 429, times=9, retry_after=3600)
    discord.faults.append(limit)
    await Member(discord, 100).press(held_up, "Vote A")
    await until(lambda: limit.times < 9)

    await Member(discord, 100).press(held_up, "Vote B")
    await Member(discord, 101, server=1).press(other, "Vote A")
    with closing(sqlite3.connect(tmp_path / "data" / "chalknet.db")) as database, database:
        database.execute("UPDATE homework SET remind_at = 1")
    await until(lambda: "1 voted" in other.text and "⏰" in discord.posts[-1].text)
    assert limit.times == 8  # no second edit joins the one that waits
