from datetime import timedelta
from itertools import pairwise

import pytest

from bot.service.request import Request
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, gradebook
from tests.support.questions import CHART, WITH_QUESTIONS, letter_of, right_number
from tests.support.requests import caller


@pytest.fixture
async def ann(room, saved):
    """She got the worded question right, and missed the typed one."""
    await room.do("#tiny", f"/class upload {saved(WITH_QUESTIONS + CHART)}")
    card = await room.do("/homework assign quiz friday", "@Ann", "/quiz")
    await room.do(f"/answer {letter_of(card, 'Outputs')}", "[>/quiz]", "/answer 0")
    return room


async def test_missed_questions_come_first_from_any_channel_and_change_no_grade(ann, clock):
    before = await gradebook(ann)
    clock.set(MONDAY + timedelta(days=3))
    card = await ann.do("@Ann", "#general", "/review")
    assert [card.results[name] for name in ("id", "due", "weak")] == ["scale", 2, ["Scaling"]]
    assert (await ann.do(f"/answer {right_number(card)}")).results["right"]
    card = await ann.do("[>/review]")
    missed = await ann.do(f"[{letter_of(card, 'Weights')}]")
    assert [missed.results[name] for name in ("right", "due", "weak")] == [False, 0, ["Tiny"]]
    assert await gradebook(ann) == before


async def test_intervals_grow_and_the_numbers_change(ann, clock):
    days, texts = [], set()
    for day in range(60):
        clock.set(MONDAY + timedelta(days=day, minutes=day))
        while (card := await ann.do("/review")).results["due"]:
            if card.results["choices"]:
                await ann.do(f"/answer {letter_of(card, 'Outputs')}")
            else:
                days, texts = [*days, day], texts | {card.text}
                await ann.do(f"/answer {right_number(card)}")
    gaps = [later - earlier for earlier, later in pairwise(days)]
    assert len(gaps) >= 3 and gaps == sorted(gaps) and gaps[-1] > 7
    assert len(texts) > 2


async def test_a_review_card_counts_once_and_its_form_takes_a_number(ann):
    card, who = await ann.do("/review"), caller("Ann", "play", "tiny")
    form = (await ann.service.handle(Request(who, card.buttons[0].line))).form
    sent = [Request(who, form.line, filled={"number": each}) for each in (right_number(card), "0")]
    first, second = [await ann.service.handle(each) for each in sent]
    assert first.results["right"] and "right" not in second.results
    assert second.results["weak"] == []


async def test_a_chart_comes_from_a_run_of_its_own(ann):
    assert (await ann.do("/quiz 3")).files[0].is_image
    assert (await ann.do("/show")).results["dropout"] == 0


async def test_an_upload_warns_of_questions_that_their_wording_answers(room, saved):
    guessable = SMALL_LESSON + "".join(
        f"""[[questions]]\nid = "q{n}"\ntext = "Which?"\nanswers = [
            {{ text = "The longest of them", right = true, why = "." }},
            {{ text = "No", why = "." }}]
        """
        for n in range(6)
    )
    await room.do("#tiny")
    assert not (await room.do(f"/class upload {saved(SMALL_LESSON)}")).results["guessable"]
    assert (await room.do(f"/class upload {saved(guessable)}")).results["guessable"] == 1
