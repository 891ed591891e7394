import json

import pytest

from bot.play.output import Output
from lessons.kit.reply import Button, Menu, Reply
from tests.support.classroom import Classroom

POST = Reply(
    text="Try these",
    buttons=(Button.asking("Data", "/dataset xor sample:3", "name", "points"),),
    menus=(
        Menu(prompt="Dropout", choices=(Button(label="Half", line="/dropout 0.5"),)),
        Menu(prompt="Rate", choices=(Button(label="Half", line="/lr 0.5"),)),
    ),
)


@pytest.fixture
async def room(service):
    room = Classroom(service)
    await room.board.post("dropout", POST)
    return room


async def test_a_posts_menus_are_shown_and_picked_from(room, tmp_path, capsys):
    Output(tmp_path, as_json=True).show(await room.do("/progress"))
    assert {"prompt": "Rate", "choices": ["Half"]} in json.loads(capsys.readouterr().out)["menus"]
    assert (await room.do("[>/dropout]")).results["dropout"] == 0.5
    assert (await room.do("[Rate: Half]")).results["lr"] == 0.5


async def test_a_form_is_sent_by_typing_the_line_that_it_shows(room, tmp_path, capsys):
    opened = await room.do("[>/dataset]")
    Output(tmp_path, as_json=False).show(opened)
    assert "/dataset xor sample:3" in capsys.readouterr().out.splitlines()

    await room.refused(f"{opened.form.line} points:lots", "value:points")
    again = await room.do("[>/dataset points:lots]")
    assert [each.value for each in again.form.fields] == ["xor", "lots"]
    results = (await room.fill(points=50)).results
    assert (results["dataset"], results["points"], results["sample"]) == ("xor", 50, 3)
