"""`chalknet run` as a real process. The fixtures check every request against Discord's rules."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from lessons.catalog import built_in
from tests.support.loopback import payloads, rules
from tests.support.loopback.member import Member
from tests.support.processes import Bot, chalknet, until
from tests.support.reference import reference


async def test_the_dropout_lesson_survives_a_kill(bot, discord, learner):
    assert "permissions=274877959168" in bot.log
    assert discord.gateway.logins[0]["intents"] == 1
    await learner.type("/start")
    for number, step in enumerate(built_in().lessons["dropout"].script.steps, 1):
        message = await learner.type(*step.do)
        assert f"Step {number} done" in message.text
        assert message.private
        onward = await learner.press(message, "Next")
    assert "You have finished" in onward.text
    old = await learner.type("/dropout 0.4")
    before = await learner.type("/train 30", "/show")

    workers = bot.workers
    bot.kill()
    await until(lambda: not any(map(_is_alive, workers)))
    await bot.start()

    after = await learner.type("/show")
    assert (after.text, after.files) == (before.text, before.files)
    old_chart = old.files["chart.png"]
    assert await learner.press(old, "Resample") is old
    assert old.files["chart.png"] != old_chart
    shared = await learner.press(before, "Share")
    assert (shared.private, shared.files) == (False, before.files)
    assert discord.syncs == 1


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_a_class_at_once_gets_each_their_own_run(bot, discord):
    learners = [Member(discord, 100 + number) for number in range(12)]
    for number, learner in enumerate(learners):
        await learner.send(f"/seed {number}")
        await learner.send(f"/dropout {number + 10}%")
    trained = [await learner.send("/train 20") for learner in learners]
    for number, conversation in enumerate(trained):
        assert f"20 epochs, dropout {(number + 10) / 100:g}." in (await conversation.answer()).text


async def test_commands_work_only_in_the_bots_servers_and_direct_messages(bot, discord, tmp_path):
    def servers_saved():
        with closing(sqlite3.connect(tmp_path / "data" / "chalknet.db")) as database:
            return {server for (server,) in database.execute("SELECT server FROM learners")}

    no_server = {"guild_id": None, "member": None, "user": payloads.user(100)}
    chat = {"id": "7", "name": None, "icon": None, "owner_id": "100", "recipients": []}
    for fields in (
        no_server | {"context": 2, "channel": chat | {"type": 3}},  # a group chat
        no_server | {"context": 2, "channel": chat | {"type": 1}},  # a chat with a friend
        {"context": 0, "guild_id": payloads.server_id(9)},  # a server that hasn't added the bot
    ):
        for line in ("/lesson dropout", "/quiz"):
            assert (await Member(discord, fields=fields).type(line)).private
    assert servers_saved() == set()
    direct = Member(discord, fields=no_server | {"context": 1, "channel": chat | {"type": 1}})
    assert not (await direct.type("/lesson dropout")).private
    assert servers_saved() == {"direct"}
    for command in discord.commands:
        assert (command["contexts"], command["integration_types"]) == ([0, 1], [0])


async def test_autocomplete_stays_within_discords_limits(learner):
    everything, some = (
        await learner.complete("/glossary term:"),
        await learner.complete("/glossary term:ep"),
    )
    await until(lambda: everything.choices and some.choices)
    assert 20 < len(everything.choices) <= 25
    assert some.choices[0] == "epoch"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "No Discord token is set"),
        ({"DISCORD_TOKEN": " "}, "No Discord token is set"),
        ({"DISCORD_TOKEN": "wrong.made-up\r\n"}, "didn't accept"),
    ],
)
async def test_it_stops_without_a_valid_token(tmp_path, discord, settings, said):
    ran = await chalknet(tmp_path, "run", discord=discord, **settings)
    assert ran.returncode == 1
    assert said in ran.stderr
    assert "Traceback" not in ran.stderr
    assert "wrong.made-up" not in ran.stderr + ran.stdout


def test_the_spec_check_can_fail():
    reference("discord-openapi.json")
    path = "/webhooks/1/token/messages/@original"
    assert rules.spec_problems("PATCH", path, {"content": "x" * 2000}) == []
    assert rules.spec_problems("PATCH", path, {"embeds": [{"description": "x" * 4097}]})
    assert rules.spec_problems("GET", "/nothing", None)


async def test_the_entry_point_command_is_carried_along(tmp_path, discord):
    discord.commands = [payloads.entry_point()]
    with closing(Bot(tmp_path, discord)) as bot:
        for _ in range(2):
            await bot.start()
            bot.kill()
    assert discord.syncs == 1
    kept = {each["name"]: each for each in discord.commands}
    assert "train" in kept and payloads.entry_point().items() <= kept["launch"].items()
