"""A command that can't be acknowledged changes nothing."""

import pytest

from bot.play.board import SERVER
from bot.service.request import Listener, Request, Unanswerable
from tests.bot.classes.helpers import everything
from tests.support.requests import caller


class TooLate(Listener):
    async def defer(self, *, private):
        raise Unanswerable("10062")


@pytest.mark.parametrize(
    "line", ["/answer A", "/homework score 1 Ann 3", "/class student Ann S-1", "Share"]
)
async def test_nothing_is_written_before_the_acknowledgement(room, service, line):
    shown = await room.do("/homework assign quiz friday", "/show")
    await room.do("/quiz")
    line = {each.label: each.line for each in shown.buttons}.get(line, line)
    before, teacher = everything(service), caller("teacher", SERVER, manages_server=True)
    with pytest.raises(Unanswerable):
        await service.handle(Request(teacher, line, TooLate(), guild=room.board))
    assert everything(service) == before
