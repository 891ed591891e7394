import pytest

from bot.service.request import Listener
from tests.bot.classes.helpers import SMALL_LESSON
from tests.support.classroom import labels
from tests.support.questions import EXERCISE, right_rate


@pytest.fixture
async def tiny(room, saved):
    await room.do("#tiny", f"/class upload {saved(SMALL_LESSON + EXERCISE)}", "@Ann")
    return room


async def test_it_leaves_the_learners_experiment_and_steps_as_they_were(tiny):
    own = await tiny.do("/layers 3", "/train 2", "/show")
    card = await tiny.do("/exercise")
    assert card.results == {"exercise": 1, "exercises": 1, "solved": 0} and card.files
    assert (await tiny.do("/train 1")).results["layers"] == [32, 32]
    assert not (await tiny.do("/dropout 0.95")).results["reached"]
    assert (await tiny.do("/undo")).results["dropout"] == 0
    assert (await tiny.do("/start", "/show")).results == own.results
    assert (await tiny.do("/exercise", "/show")).results["epochs"] == 1
    assert (await tiny.do(right_rate(card))).results["solved"] == 1
    assert (await tiny.do("/show")).results == own.results
    assert (await tiny.do("/progress")).results["steps_done"] == 0


async def test_only_its_own_commands_and_options_work(tiny):
    await tiny.do("/exercise", "/train 2")
    for line in ("/why", "/layers 2", "/seed 1", "/reset", "/train 1 resume:yes", "/apply lr:1"):
        assert "Back to the lesson" in labels(await tiny.refused(line)), line


async def test_a_shown_solution_earns_nothing_and_tries_run_out(tiny):
    first = await tiny.do("/exercise")
    await tiny.do("/dropout 0.95", "/dropout 0.94", "/undo", "/dropout 0.93")
    await tiny.refused(right_rate(first))
    second = await tiny.do("[Give up]")
    assert len(second.files) == 2 and right_rate(second) != right_rate(first)
    assert not (await tiny._send("tiny", first.buttons[-2].line, Listener())).ok
    assert not (await tiny.do(right_rate(first))).results["reached"]
    assert (await tiny.do(right_rate(second))).results["reached"]


async def test_hints_come_one_by_one_also_on_a_double_tap(tiny):
    hint = next(each for each in (await tiny.do("/exercise")).buttons if each.label == "Hint")
    for _ in range(2):
        assert (await tiny._send("tiny", hint.line, Listener())).text.count("💡") == 1
    assert (await tiny.do("/hint")).text.count("💡") == 2


async def test_it_is_private_and_free_of_the_channels_locks(tiny):
    await tiny.do("@teacher", "/class channel replies:public lock:dropout", "@Ann")
    reply = await tiny.do(right_rate(await tiny.do("/exercise")))
    assert reply.private and reply.results["reached"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/dropout {rate}", "/dropout 0.001"),
        ('"train epochs"', '"why"'),
        ("{neurons}.", "{start.no}"),
    ],
)
async def test_an_upload_refuses_one_that_cannot_work(room, saved, old, new):
    await room.do("#tiny")
    lesson = saved(SMALL_LESSON + EXERCISE.replace(old, new))
    assert "exercise rate" in (await room.refused(f"/class upload {lesson}")).text
