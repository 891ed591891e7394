"""Each line that we show means in Discord's message box what it means to the lesson."""

import ast
import re
import tomllib
from contextlib import suppress

import pytest

from bot.discord_app.callers import raw_value
from lessons.catalog import built_in
from lessons.kit.commands.declaration import command_name
from lessons.kit.reply import Button, Menu, Refusal, Reply
from tests.support.classroom import SERVICE_COMMANDS
from tests.support.loopback.message_box import read_line
from tests.support.reference import ROOT

LESSONS = built_in().lessons
QUOTED = re.compile(r"`(/[a-z][^`\n]*)`")
# These pages are about scripts and lesson.toml, where values go in order.
NOT_FOR_DISCORD = ("contributing.md", "new-lesson.md")


@pytest.fixture
def lines(simcord_bot):
    return simcord_bot.lines


@pytest.fixture
def typed(simcord_bot):
    """Gives the options that reach the service when a line is typed in Discord."""
    registered = [each.to_dict(simcord_bot.tree) for each in simcord_bot.tree.get_commands()]
    return lambda line: {
        name: raw_value(text) for name, text in read_line(line, registered)[2].items()
    }


def strings_in(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)
    elif isinstance(value, str):
        yield value


def lines_in(*folders):
    """Whole lines and quoted ones, in the lesson files and in the code. A blank in a line is 1."""
    texts = []
    for folder in folders:
        for path in (ROOT / folder).rglob("*.toml"):
            texts += strings_in(tomllib.loads(path.read_text(encoding="utf-8")))
        for path in (ROOT / folder).rglob("*.py"):
            texts += _strings_in_code(ast.parse(path.read_text(encoding="utf-8")))
    whole = [text for text in texts if re.fullmatch(r"/[a-z].*", text)]
    found = {*whole, *(line for text in texts for line in QUOTED.findall(text))}
    return {line for line in found if " 1:" not in line}  # there the blank is an option's name


def _strings_in_code(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(each.value if isinstance(each, ast.Constant) else "1" for each in node.values)
    elif isinstance(node, ast.Constant):
        yield from strings_in(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # a docstring
        for child in ast.iter_child_nodes(node):
            yield from _strings_in_code(child)


def meanings(shown, commands):
    """Each line that is one of these commands', with its options."""
    found = {}
    for line in shown:
        with suppress(Refusal):
            command = commands[command_name(line, commands)]
            if not command.buttons_only and set(command.bind(line)) <= set(command.options):
                found[line] = command.bind(line)
    return found


def test_every_line_of_every_lesson_can_be_typed(lines, typed):
    shared, wrong = lines_in("lessons/kit", "bot/service", "bot/classes"), []
    for name, lesson in LESSONS.items():
        commands = SERVICE_COMMANDS | lesson.commands
        packages = {each.model.__module__.split(".")[1] for each in lesson.commands.values()}
        own = lines_in(
            *(f"lessons/{each}" for each in {name.replace("-", "_"), *packages} - {"kit"})
        )
        meant = meanings({*own, *shared, *(each.usage for each in commands.values())}, commands)
        assert {line for step in lesson.script.steps for line in step.do} <= set(meant)
        wrong += [
            (name, line) for line, values in meant.items() if typed(lines.typeable(line)) != values
        ]
    assert wrong == []


def test_every_line_in_the_manual_can_be_typed_as_it_stands(typed):
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    texts = [each.read_text(encoding="utf-8") for each in pages if each.name not in NOT_FOR_DISCORD]
    shown = {line for text in texts for line in QUOTED.findall(text)}
    every = [meanings(shown, SERVICE_COMMANDS | each.commands) for each in LESSONS.values()]
    known = {line for meant in every for line in meant}
    assert len(known) > 50
    assert [line for line in known if typed(line) not in [meant.get(line) for meant in every]] == []


def test_the_message_box_drops_what_has_no_name(typed):
    assert typed("/scan curie") == {}
    assert typed("/step 20 update") == {"count": "20 update"}
    assert typed("/step 20 phase:update") == {"count": "20", "phase": "update"}


def test_text_labels_and_choices_are_rewritten_and_what_they_run_is_kept(lines):
    lines.ids = {"class": 7, "show": 8}
    step = Button.typing("/step 20 update")
    reply = Reply(
        text="`/scan curie`, `/class setup`, `/class`, `/no such`, `a/show`\n```\n`/show`\n```",
        buttons=(step,),
        menus=(Menu(prompt="Pick", choices=(step,)),),
    )
    shown = lines.for_discord(reply)
    assert shown.text == (
        "`/scan face:curie`, </class setup:7>, `/class`, `/no such`, `a/show`\n```\n`/show`\n```"
    )
    assert {(each.label, each.line) for each in shown.controls} == {
        ("/step 20 phase:update", "/step 20 update")
    }


def test_mentions_give_way_to_text(lines):
    lines.ids = {"show": 10**18}
    reply = Reply(text="`/show` " * 500)
    assert lines.for_discord(reply) == reply
