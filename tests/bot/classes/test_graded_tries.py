"""Which try at a quiz question is the grade."""

import pytest

from tests.bot.classes.helpers import answer_with
from tests.support.questions import WITH_QUESTIONS, letter_of, right_number


@pytest.fixture
async def tiny(room, saved):
    await room.do("#tiny", f"/class upload {saved(WITH_QUESTIONS)}", "@Ann")
    return room


async def points(room, number=1):
    return (await room.do("@Ann", f"/homework open {number}")).results["points"]


async def assign(room, title="Quiz"):
    await room.do("@teacher", f"/homework assign quiz friday {title}", "@Ann")


@pytest.mark.parametrize("solved_in_practice", [False, True])
async def test_a_miss_in_practice_leaves_one_graded_try_with_new_numbers(tiny, solved_in_practice):
    await answer_with(tiny, "Weights")
    if solved_in_practice:
        await answer_with(tiny, "Outputs")
    seen = [await tiny.do("/quiz 2"), await tiny.do("/answer 0")]
    if solved_in_practice:
        await tiny.do(f"/answer {right_number(seen[-1])}")
    await assign(tiny)
    assert await points(tiny) is None
    await answer_with(tiny, "Outputs")
    card = await tiny.do("[>/quiz]")
    assert right_number(card) not in map(right_number, seen)
    await tiny.do(f"/answer {right_number(card)}")
    assert await points(tiny) == 10


async def test_someone_who_only_missed_in_practice_keeps_their_row(tiny):
    await answer_with(tiny, "Weights")
    await assign(tiny)
    assert b"Ann" in (await tiny.do("@teacher", "/class gradebook")).files[0].data


async def test_a_missed_graded_try_is_final_for_that_homework_only(tiny):
    await answer_with(tiny, "Weights")
    await assign(tiny)
    missed = await answer_with(tiny, "Weights")
    await tiny.do(f"[{letter_of(missed, 'Outputs')}]")
    assert await points(tiny) == 0
    await assign(tiny, "Resit")
    await answer_with(tiny, "Outputs")
    assert [await points(tiny, number) for number in (1, 2)] == [0, 5]


async def test_a_card_from_practice_is_not_the_graded_try(tiny):
    card = await tiny.do("/quiz 2", "/answer 0")
    await assign(tiny)
    assert "right" not in (await tiny.do(f"/answer {right_number(card)}")).results


async def test_too_few_digits_cost_no_try(tiny, saved):
    fixed = WITH_QUESTIONS.replace('"value / (1 - p)"', '"0.09535"')
    await tiny.do("@teacher", f"/class upload {saved(fixed)}")
    await assign(tiny)
    await tiny.do("/quiz 2")
    assert "more digits" in (await tiny.refused("/answer 0.1", "quiz.read_answer")).text
    await tiny.do("/answer ≈ 0.095")
    assert await points(tiny) == 5


async def test_each_miss_brings_other_numbers_also_after_it_was_solved(tiny):
    card = await tiny.do("/quiz 2")
    await tiny.do(f"/answer {right_number(card)}", "/quiz 2")
    for _ in range(60):
        before, card = card, await tiny.do("/answer 0")
        assert "other numbers" in card.text and right_number(card) != right_number(before)
