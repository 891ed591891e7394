"""A lesson's name becomes a link to its channel, in replies and posts alike."""

from dataclasses import replace

from bot.play.board import Board
from bot.service.context import Feature, service_command
from bot.service.request import Request
from bot.service.service import Service
from bot.storage.classes import Binding, save_binding
from lessons.kit.commands.declaration import Options
from lessons.kit.reply import Reply
from tests.support.requests import caller

RENAMED, REBOUND = "1" * 18, "2" * 18


@service_command("point", "Reply and post the same words")
async def point(context, options: Options):
    message = Reply(text="See **#neuron** and **#dropout**.")
    await context.guild.post("general", message)
    await context.guild.edit("general", "older", message)
    return message


async def test_links_follow_bindings_and_not_names(service):
    board = Board([])
    board.channels = lambda: {RENAMED: "week-one", REBOUND: "dropout"}
    for channel, lesson in ((RENAMED, "neuron"), (REBOUND, "overfitting")):
        binding = Binding(channel=channel, lesson=lesson)
        await service.resources.database.write(lambda tx, b=binding: save_binding(tx, "1", b))
    service = Service(replace(service.resources, features=[Feature([point])]))
    reply = await service.handle(Request(caller(), "/point", guild=board))
    shown = board.shown_with(reply, "general", "ada").text
    assert shown.count(f"See <#{RENAMED}> and **#dropout**.") == 3
