"""The real client, on simcord's Discord."""

from unittest.mock import AsyncMock

import discord
import pytest

from bot.discord_app.client import Chalknet
from lessons.kit.reply import Reply
from tests.support.layouts import choices_of, text_of
from tests.support.taps import choose, shown, tap

pytestmark = pytest.mark.simcord(settle_timeout=60)


async def test_a_reply_is_private_and_only_a_tweak_updates_it_in_place(guild, ada):
    result = await ada.slash(guild.create_text_channel("🧠-dropout"), "dropout", rate="0,5")
    assert result.ephemeral
    before = text_of(result.response)
    assert "Dropout 0.5" in before
    onward = await tap(ada, result.response, "Next")
    assert onward.ephemeral and "Step 2 of" in text_of(onward)
    assert text_of(result.response) == before
    pressed = await ada.click(result.response, label="Resample")
    assert pressed.followups == []
    assert pressed.response.id == result.response.id
    assert text_of(pressed.response) != before
    assert len(pressed.response.attachments) == 1


async def test_the_wrong_channel_gets_a_private_link_to_the_right_one(guild, ada):
    dropout = guild.create_text_channel("dropout")
    result = await ada.slash(guild.create_text_channel("general"), "resample")
    assert result.ephemeral
    assert not result.deferred
    assert f"<#{dropout.id}>" in text_of(result.response)


async def test_a_thread_belongs_to_its_channels_lesson(env, guild, ada):
    channel = guild.create_text_channel("dropout")
    await ada.slash(channel, "dropout", rate="0.4")
    await (await env.bot.fetch_channel(channel.id)).create_thread(
        name="my questions", type=discord.ChannelType.public_thread
    )
    await env.settle()
    (thread,) = channel.threads
    assert "dropout 0.4" in text_of((await ada.slash(thread, "show")).response)


async def test_a_press_on_a_shared_message_changes_neither_it_nor_its_owner(env, guild, ada):
    channel, bo = guild.create_text_channel("dropout"), guild.add_member(env.create_user("bo"))
    mine = await ada.slash(channel, "dropout", rate="0.5")
    await ada.click(mine.response, label="Share")
    shared = channel.last_message
    assert "**ada** shared this" in text_of(shared)
    (theirs,) = (await bo.click(shared, label="Try this lesson")).followups
    assert theirs.ephemeral
    assert "Step 1 of" in text_of(theirs)
    assert "**ada** shared this" in text_of(channel.history(viewer=bo)[0])
    assert "dropout 0.5" in text_of((await ada.slash(channel, "show")).response)


async def test_a_direct_message_starts_by_picking_a_lesson(env):
    ada = env.create_user("ada")
    picked = await ada.click((await ada.slash("start")).response, label="dropout")
    assert "Step 1 of" in text_of(await tap(ada, shown(picked), "Start"))
    result = await ada.slash("dropout", rate="0.5")
    assert not result.ephemeral
    assert "Dropout 0.5" in text_of(result.response)


async def test_sent_buttons_are_not_kept_in_memory(env, guild, ada):
    channel = guild.create_text_channel("dropout")
    await ada.click((await ada.slash(channel, "show")).response, label="Resample")
    assert not any(env.bot._connection._view_store._views.values())


async def test_quotes_copied_from_a_step_are_not_part_of_the_value(guild, ada):
    channel = guild.create_text_channel("backpropagation")
    result = await ada.slash(channel, "graph", expression='"a*b + c"', values="“a=2 b=-3 c=1”")
    assert "Your graph: `a*b + c`" in text_of(result.response)


async def test_commands_are_sent_only_when_discord_has_others(env, service):
    async def overwrite(change):
        http, application = env.bot.http, env.bot.application_id
        commands = [each.to_dict(env.bot.tree) for each in env.bot.tree.get_commands()]
        await http.bulk_upsert_global_commands(application, change(commands))

    async def registered():
        return {each.name: each.description for each in await env.bot.tree.fetch_commands()}

    ours = await registered()
    await env.restart_bot(Chalknet(service))
    assert sum(each.method == "PUT" for each in env.http_requests) == 1
    await overwrite(lambda commands: [each | {"description": "Older"} for each in commands])
    await env.restart_bot(Chalknet(service))
    assert await registered() == ours
    await overwrite(lambda commands: commands[:1])
    env.bot.background.turns.cancel()
    await env.advance_time(3601)
    assert await registered() == ours


async def test_clearing_a_choice_makes_its_menu_no_newer(env, guild, ada, service, monkeypatch):
    """The age tells whether a menu of release 0.2.0 is from a class that has ended."""
    asked = shown(await ada.slash(guild.create_text_channel("dropout"), "tools"))
    await env.advance_time(60)
    monkeypatch.setattr(service, "handle", handle := AsyncMock(return_value=Reply(text="No.")))
    for _ in range(2):
        await choose(ada, asked, next(iter(choices_of(asked))))
        assert handle.call_args.args[0].button_age.total_seconds() >= 60
