import asyncio
from datetime import timedelta
from unittest.mock import AsyncMock

import pytest

from bot.service.chores import do_chores
from bot.service.guild import NotDone, TryLater
from bot.service.request import Listener
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, answer_with, gradebook
from tests.support.classroom import labels
from tests.support.questions import EXERCISE, right_rate

SATURDAY = MONDAY + timedelta(days=5)


@pytest.fixture
def database_place(any_database):
    return any_database


@pytest.fixture
async def tiny(room, saved):
    await room.do(f"/class upload {saved(SMALL_LESSON)}")
    return room


async def standing(room, name):
    results = (await room.do(f"@{name}", "/homework open 1")).results
    return results["points"], results["status"]


async def test_a_deadline_needs_the_classs_time_zone(classroom):
    await classroom.do("@teacher")
    await classroom.refused("/homework assign quiz friday", "zones.zone_in")


async def test_an_ambiguous_date_is_asked_about_and_a_double_tap_assigns_once(room):
    asked = await room.refused(
        '/homework assign quiz 5/6 "A ""long"" title: with all sorts in it" 5',
        "deadlines.read_deadline",
    )
    assert labels(asked) == ["Monday 6 May 2030, 23:59", "Wednesday 5 June 2030, 23:59"]
    assigned = await room.do(f"[{asked.buttons[1].label}]")
    assert assigned.results["due"] == "2030-06-05T23:59:00+00:00"
    assert "worth 5 points" in assigned.text
    assert "already" in (await room._send("dropout", asked.buttons[1].line, Listener())).text


async def test_only_the_late_part_loses_credit_and_an_extension_restores_it(tiny, clock):
    await tiny.do("/homework assign lesson friday late:20%", "@Ann", "/dropout 0.5")
    assert await standing(tiny, "Bo") == (None, "not started")
    clock.set(SATURDAY)
    assert await standing(tiny, "Bo") == (0, "missing")
    await tiny.do("@Ann", "/resample", "/start 1", "/dropout 0.5")
    assert await standing(tiny, "Ann") == (6, "late")
    await tiny.do("@teacher", "/homework extend 1 sunday Ann")
    assert await standing(tiny, "Ann") == (10, "done, extended")
    assert await standing(tiny, "Bo") == (0, "missing")
    await tiny.do("@teacher", "/homework extend 1 sunday")
    assert await standing(tiny, "Bo") == (None, "not started")


async def test_only_the_first_try_at_a_question_counts(tiny):
    await tiny.do("/homework assign quiz friday", "@Ann")
    await answer_with(tiny, "Weights")
    await answer_with(tiny, "Outputs")
    await tiny.do("@Bo")
    await answer_with(tiny, "Outputs")
    assert [await standing(tiny, name) for name in ("Ann", "Bo")] == [(0, "done"), (10, "done")]


async def test_an_override_wins_until_it_is_taken_back(tiny):
    await tiny.do("/homework assign lesson friday", "@Ann", "/dropout 0.5", "@teacher")
    await tiny.refused("/homework score 1 Ann 11", "standing.change")
    await tiny.do("/homework score 1 Ann 0")
    assert await standing(tiny, "Ann") == (0, "set by a teacher")
    await tiny.do("@teacher", '/homework score "1: Tiny lesson" Ann auto')
    assert await standing(tiny, "Ann") == (5, "begun")


async def test_withdrawing_can_be_undone(tiny):
    await tiny.do("/homework assign lesson friday", "@Ann", "/start", "/dropout 0.5", "@teacher")
    before = await gradebook(tiny)
    await tiny.do("/homework withdraw 1")
    assert "Homework 1 status" not in (await gradebook(tiny))["Ann"]
    await tiny.do("/homework withdraw 1 undo:yes")
    assert await gradebook(tiny) == before


async def test_each_learner_begins_a_lesson_on_a_stable_seed_of_their_own(tiny):
    await tiny.do("/homework assign lesson friday")
    begin = ("[>/homework open]", "[>/homework-lesson]", "/show")
    seeds = [(await tiny.do(f"@{n}", "/reset", *begin)).results["seed"] for n in ("A", "B", "A")]
    assert seeds[0] == seeds[2] != seeds[1]


async def test_one_reminder_also_with_several_processes_and_a_failure(room, clock, monkeypatch):
    await room.do("/homework assign quiz friday")
    posted = []

    async def post(channel, message):
        posted.append(message.text)
        if len(posted) == 1:
            raise NotDone("Discord didn't answer.")

    monkeypatch.setattr(room.board, "post", post)
    counts = []
    for hours in (83.9, 84.1, 84.2, 84.5, 100):  # it is due after 108
        clock.set(MONDAY + timedelta(hours=hours))
        await asyncio.gather(*(do_chores(room.service.resources, room.board) for _ in range(3)))
        counts.append(len(posted))
    assert counts == [0, 1, 1, 2, 2]


@pytest.mark.parametrize(("due", "minutes"), [("friday", 85 * 60), ('"in 20 minutes"', 11)])
async def test_a_reminder_outlasts_a_death_while_posting(room, clock, monkeypatch, due, minutes):
    await room.do(f"/homework assign quiz {due}")
    post = AsyncMock(side_effect=[asyncio.CancelledError, "post"])
    monkeypatch.setattr(room.board, "post", post)
    for later in (0, 6, 7, 20, 60):
        clock.set(MONDAY + timedelta(minutes=minutes + later))
        await asyncio.gather(do_chores(room.service.resources, room.board), return_exceptions=True)
    assert post.call_count == 2


async def test_a_reminder_waits_while_its_homework_is_withdrawn(room, clock):
    await room.do("/homework assign quiz friday", "/homework withdraw 1")
    clock.set(MONDAY + timedelta(days=4))
    replies = [await room.do(line) for line in ("/homework list", "/homework withdraw 1 undo:yes")]
    assert ["⏰" in reply.text for reply in replies] == [False, True]


async def test_begin_changes_only_the_seed(tiny, saved):
    table = "x,y,label\n" + "".join(f"{i % 7},{i % 5},{'ab'[i % 2]}\n" for i in range(60))
    await tiny.do("/homework assign lesson friday", "@Ann", f"/upload {saved(table)} label")
    before = (await tiny.do("/lr 0.2", "/train 1")).results
    begun = await tiny.do("/homework open 1", "[>/homework-lesson]")
    after = (await tiny.do("/train 1")).results
    assert (after["dataset"], after["lr"], after["run"]) == ("upload", 0.2, 2)
    assert after["seed"] != before["seed"] and str(after["seed"]) in begun.text


async def test_no_reminder_comes_after_the_deadline(room, clock):
    await room.do("/homework assign quiz friday")
    clock.set(SATURDAY)
    assert "⏰" not in (await room.do("/homework list")).text


async def test_a_time_typed_without_quotes_is_never_taken_for_a_title_or_a_member(room):
    await room.do("/homework assign quiz friday")
    for line in ("/homework assign kind:quiz due:friday 18:00", "/homework extend 1 sunday 6pm"):
        await room.refused(line, "deadlines.refuse_stray_time")


async def test_open_homework_keeps_a_channel_to_be_done_in(room, saved, clock):
    await room.do("/homework assign quiz friday")
    moves = ["/class channel lesson:neuron", "/class channel lesson:none"]
    for line in (*moves, f"/class upload {saved(SMALL_LESSON)}"):
        assert (
            "has to teach its lesson" in (await room.refused(line, "protection.check_change")).text
        )
    await room.do("#extra", "/class channel lesson:dropout", "#dropout", moves[0], "#extra")
    await room.refused(moves[1], "protection.check_change")
    clock.set(MONDAY + timedelta(days=7))
    await room.do(moves[1])


async def test_a_score_for_the_wrong_member_leaves_no_row_once_taken_back(room):
    await room.do("/homework assign quiz friday", "/homework score 1 Stranger 0")
    assert len(await gradebook(room)) == 1
    assert "not started" in (await room.do("/homework score 1 Stranger auto")).text
    assert await gradebook(room) == {}


@pytest.mark.parametrize(("failure", "minutes"), [(TryLater, 0), (NotDone, 16), (SystemError, 16)])
@pytest.mark.logs_errors
async def test_an_announcement_that_failed_is_posted_later_and_once(
    room, clock, monkeypatch, failure, minutes
):
    post, texts = room.board.post, []

    async def failing_once(channel, message):
        texts.append(message.text)
        if len(texts) == 1:
            raise failure("It failed.")
        return await post(channel, message)

    monkeypatch.setattr(room.board, "post", failing_once)
    await room.enter("/homework assign quiz friday")
    for later in (minutes, 60, 600):
        clock.set(MONDAY + timedelta(minutes=later, seconds=30))
        await room.do("/homework list")
        assert [each[:13] for each in texts] == ["## Homework 1"] * 2
    clock.set(MONDAY + timedelta(days=4))
    assert "⏰" in (await room.do("/homework list")).text


@pytest.mark.parametrize("typed", ["8/10", "80%"])
async def test_a_score_typed_as_a_share_is_not_taken_for_a_fraction_of_a_point(tiny, typed):
    await tiny.do("/homework assign quiz friday")
    assert (
        "is a share"
        in (await tiny.refused(f"/homework score 1 Ann {typed}", "standing.change")).text
    )


async def test_shown_solutions_lower_the_score_and_the_review_counts_the_deals(room, saved):
    await room.do(f"/class upload {saved(SMALL_LESSON + EXERCISE)}")
    await room.do("@Ann", "/exercise", *["[>/exercise-solution]"] * 4)
    await room.do("@teacher", "/homework assign exercises friday")
    for learner, shown in (("Ann", 2), ("Bo", 6)):
        card = await room.do(f"@{learner}", "/exercise", *["[>/exercise-solution]"] * shown)
        await room.do(right_rate(card))
    await room.do("@Cy", "/exercise", "[>/exercise-solution]")
    review = (await room.do("@teacher", "/homework review 1")).text
    assert "Ann: **8** (done)\n  Exercise 1: solved in 3 deals, 80%." in review
    assert "Bo: **1** (done)\n  Exercise 1: solved in 7 deals, 10%." in review
    assert "Exercise 1: unsolved in 2 deals." in review
    for _ in range(3):
        await room.do(right_rate(await room.do("@Cy", "/exercise 1")))
    assert "2 deals, 100%, won back." in (await room.do("@teacher", "/homework review 1")).text
