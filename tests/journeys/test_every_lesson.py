"""What holds for each lesson in the catalog. `chalknet check` tries the claims on 100 seeds."""

from itertools import pairwise

import pytest

from lessons.catalog import COURSE
from lessons.kit.script.walk import check_question_charts, walk
from tests.support.classroom import labels
from tests.support.example import LESSONS
from tests.support.questions import right_answer


@pytest.fixture(params=LESSONS)
def lesson(request, ready):
    return ready(LESSONS[request.param])


async def test_buttons_alone_lead_from_start_to_end(classroom, lesson):
    reply = await classroom.do(f"#{lesson.name}", "/start")
    assert reply.files[0].is_image
    for _ in range(12 * len(lesson.script.steps)):
        if "You have finished" in reply.text:
            break
        assert "went against" not in reply.text
        reply = await classroom.do(f"[{labels(reply)[0]}]")
    assert "You have finished" in reply.text
    assert reply.results["steps_done"] == reply.results["steps"] == len(lesson.script.steps)


async def test_typing_leads_from_start_to_end(classroom, lesson):
    await classroom.do(f"#{lesson.name}", "/start")
    for number, step in enumerate(lesson.script.steps, 1):
        if step.predict:
            await classroom.do("/answer a")
        reply = await classroom.do(*step.do)
        assert f"Step {number} done" in reply.text
        assert "went against" not in reply.text and "Also changed" not in reply.text
        assert (await classroom.do("/next")).results["steps_done"] == number


async def test_show_gives_the_same_pixels_each_time(classroom, lesson):
    first = await classroom.do(f"#{lesson.name}", *lesson.script.steps[0].do, "/show")
    await classroom.do("@someone else", "/seed 7", *lesson.script.steps[0].do, "@learner")
    assert (await classroom.do("/show")).files == first.files != ()


async def test_every_question_can_be_solved(classroom, lesson):
    reply = await classroom.do(f"#{lesson.name}", "/quiz")
    for number in range(1, len(lesson.script.questions) + 1):
        typed = right_answer(lesson.script, f"play/learner/{lesson.name}", number)
        reply = await classroom.do(f"/answer {typed}", "[>/quiz]")
    assert reply.results["solved"] == len(lesson.script.questions)


def test_claims_hold_on_the_lessons_own_seed(lesson, host):
    check_question_charts(lesson, host)
    held = walk(lesson, host, lesson.fresh.seed)
    assert [statement for statement, true in held.items() if not true] == []


@pytest.mark.parametrize("name", LESSONS)
def test_lesson_is_complete(name):
    script = LESSONS[name].script
    assert len(script.steps) >= 6
    assert sum(step.predict is not None for step in script.steps) >= 2
    assert len(script.questions) >= 6
    assert any(len(question.variants) > 1 for question in script.questions)
    assert len(script.glossary) >= 8
    assert script.next == dict(pairwise(COURSE)).get(name)
