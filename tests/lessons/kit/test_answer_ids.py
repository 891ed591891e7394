"""Guesses, attempts and cards go by answers' ids, so wording is free to change."""

import json
from datetime import UTC, datetime

import pytest

from bot.classes.gradebook.progress import most_missed
from lessons.catalog import built_in
from lessons.kit.script.guide import Guide
from lessons.kit.script.progress import Progress
from lessons.kit.script.quiz import Quiz

NOW = datetime(2030, 1, 1, tzinfo=UTC)
LESSON = built_in().lessons["dropout"]
STEP = next(each for each in LESSON.script.steps if each.predict)
QUESTION = next(each for each in LESSON.script.questions if each.answers)
REWORDED = built_in().load(built_in().sources["dropout"].replace('", text = "', '", text = "Hm. '))


@pytest.mark.parametrize("lesson", built_in().lessons.values(), ids=lambda each: each.name)
def test_every_built_in_answer_has_an_id(lesson):
    script = lesson.script
    asked = [*script.questions, *(step.predict for step in script.steps if step.predict)]
    assert all(answer.id for each in asked for answer in each.answers)
    assert all(mistake.id for each in script.questions for mistake in each.mistakes)


def test_a_guess_and_an_open_card_outlast_rewording():
    before, after = (Guide(each, Progress()) for each in (LESSON, REWORDED))
    assert before.card_id(STEP) == after.card_id(REWORDED.goals[STEP.id].step)
    before.guess(STEP, "B")
    kept = Guide(REWORDED, before.progress).guess_of(REWORDED.goals[STEP.id].step)
    assert kept.text == f"Hm. {before.answers_of(STEP)[1].text}"


def test_what_earlier_releases_stored_finds_its_answer_in_any_wording():
    guess, wrong = STEP.predict.answers[1], next(e for e in QUESTION.answers if not e.right)
    attempts = {QUESTION.id: [{"at": NOW.isoformat(), "answer": wrong.text, "right": False}]}
    for stored in (guess.text, 1):  # by 0.2.0, and by 0.1.0
        old = Progress.model_validate_json(
            json.dumps({"guesses": {STEP.id: stored}, "attempts": attempts})
        )
        saved = Progress.model_validate_json(old.model_dump_json())
        assert Guide(REWORDED, saved).guess_of(REWORDED.goals[STEP.id].step).id == guess.id
    quiz = Quiz(REWORDED.script, Progress(), "other")
    question = next(each for each in REWORDED.script.questions if each.id == QUESTION.id)
    letter = "ABCDE"[[each.id for each in quiz.deal(question).answers].index(wrong.id)]
    quiz.answer(question, letter, NOW)
    assert "2 chose “Hm." in most_missed(REWORDED, [saved, quiz.progress])[0]


def test_a_card_is_out_of_date_once_another_answer_is_right():
    flipped = [each.model_copy(update={"right": not each.right}) for each in QUESTION.answers]
    other = QUESTION.model_copy(update={"answers": flipped})
    assert QUESTION.deal("a").card_id("q") != other.deal("a").card_id("q")


def test_a_guess_outlasts_a_change_of_ids_alone():
    (guide := Guide(LESSON, Progress())).guess(STEP, "A")
    renamed = built_in().load(built_in().sources["dropout"].replace('{ id = "', '{ id = "x'))
    kept = Guide(renamed, guide.progress).guess_of(renamed.goals[STEP.id].step)
    assert kept.text == guide.answers_of(STEP)[0].text
