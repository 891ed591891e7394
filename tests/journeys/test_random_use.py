"""Random commands and buttons in every lesson. `make soak` does many more.

A bug is logged as an error and a flawed chart is noted, and conftest.py fails the test for either.
"""

import asyncio
import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from bot.discord_app.messages import message_parts
from bot.storage.experiments import load_experiment
from bot.storage.tables import LessonKey
from lessons.kit.commands.line import write_line
from lessons.kit.commands.values import Number, Rate, Whole, YesNo
from lessons.kit.script import perform
from tests.support.classroom import SERVICE_COMMANDS, Classroom, inline_service
from tests.support.example import LESSONS

WALKS = int(os.environ.get("RANDOM_WALKS", "3"))
AWKWARD = ["", "nan", "-1", "0", "1e308", "@everyone", "$x^$", "`**", "猫", "x" * 300]


def values_of(kind):
    if isinstance(kind, Whole):
        return st.integers(kind.low, min(kind.high, kind.low + 12)) | st.just(kind.high)
    if isinstance(kind, Number):
        return st.floats(kind.low, kind.high)
    if isinstance(kind, Rate):
        return st.floats(0, kind.high)
    return st.sampled_from(
        ("yes", "no") if isinstance(kind, YesNo) else kind.suggestions or AWKWARD
    )


@st.composite
def lines_of(draw, command):
    options = {
        name: draw(
            values_of(each.value) if draw(st.integers(0, 14)) < 14 else st.sampled_from(AWKWARD)
        )
        for name, each in command.options.items()
        if each.required or draw(st.integers(0, 3)) == 3
    }
    return write_line(command.name, **options)


@pytest.mark.parametrize("name", LESSONS)
def test_each_gives_a_valid_reply_or_a_clear_refusal(name, host, ready, monkeypatch):
    monkeypatch.setattr(perform, "BUDGET_SECONDS", 1)  # longer jobs are refused, to keep this quick
    lesson = ready(LESSONS[name])
    taught = [line for step in lesson.script.steps for line in step.do]

    class Learner(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.loop, self.stack, self.buttons = asyncio.Runner(), AsyncExitStack(), ()
            folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
            opening = self.stack.enter_async_context(inline_service(folder / "chalknet.db", host))
            self.classroom = Classroom(self.loop.run(opening))
            self.classroom.channel = name

        def teardown(self):
            self.loop.run(self.stack.aclose())
            self.loop.close()

        async def saved(self):
            seat, database = (
                LessonKey("play", "learner", name),
                self.classroom.service.resources.database,
            )
            return await database.read(lambda transaction: load_experiment(transaction, seat))

        async def enter(self, line):
            before, reply = await self.saved(), await self.classroom.enter(line)
            assert "went wrong" not in reply.text
            assert reply.ok or (reply.private and await self.saved() == before)
            assert all(len(file.data) < 10 * 2**20 for file in reply.files)
            parts = message_parts(reply, 2**63)
            controls = parts["view"].walk_children()
            assert all(len(getattr(item, "custom_id", "")) <= 100 for item in controls)
            self.buttons = reply.buttons

        @rule(line=st.sampled_from(list(lesson.commands.values())).flatmap(lines_of))
        def experiment(self, line):
            self.loop.run(self.enter(line))

        @rule(line=st.sampled_from(taught))
        def do_a_step_out_of_order(self, line):
            self.loop.run(self.enter(line))

        @rule(line=st.sampled_from(list(SERVICE_COMMANDS.values())).flatmap(lines_of))
        def ask_for_guidance(self, line):
            self.loop.run(self.enter(line))

        @precondition(lambda self: self.buttons)
        @rule(position=st.integers(0, 24))
        def press(self, position):
            self.loop.run(self.enter(f"[{self.buttons[position % len(self.buttons)].label}]"))

    quick = settings(max_examples=WALKS, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(Learner, settings=quick)
