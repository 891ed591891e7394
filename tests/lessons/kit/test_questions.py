import math
import tomllib
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from lessons.catalog import built_in
from lessons.kit.reply import Refusal
from lessons.kit.script.formulas import work_out
from lessons.kit.script.guessing import Asked, chance, share_right
from lessons.kit.script.lesson import ScriptError
from lessons.kit.script.progress import Progress
from lessons.kit.script.questions import Question
from lessons.kit.script.quiz import Quiz, mark
from lessons.kit.script.walk import check_question_charts
from tests.support.questions import CHART, TYPED, WITH_QUESTIONS, right_number


def question(**changes):
    return Question.model_validate(tomllib.loads(TYPED)["questions"][0] | changes)


@pytest.mark.parametrize(
    ("formula", "value"),
    [("-a^2 + 1", -8), ("max(a, 5) / 2", 2.5), ("(a > 2) * 7", 7), ("ln(a)", math.log(3))],
)
def test_formulas(formula, value):
    assert work_out(formula, {"a": 3}) == pytest.approx(value)


@pytest.mark.parametrize(
    "formula",
    ["open('x')", "value.real", "[value]", "lambda: 1", "other", "9^9^9^9", "1/0", "1 +", "min()"],
)
def test_what_is_no_arithmetic_is_refused_as_the_lesson_is_read(formula):
    with pytest.raises(ValidationError):
        question(answer=formula)


def with_answer(answer, tolerance=0.01):
    return question(answer=str(answer), tolerance=tolerance, mistakes=[]).deal("")


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        *((each, 0.5) for each in ["0.5", "0,5", "1/2", "50%", " 50 %", ".5", "½", "-1/−2"]),
        *[("- 1.5", -1.5), ("1 200", 1200), ("1.200", 1200), ("1.200", 1.2), ("25%", 25)],
        *[("0.333 333", 0.333333), ("= 7", 7), ("≈7", 7), ("4.89×10⁻⁵", 4.89e-5)],
    ],
)
def test_a_right_answer_in_any_spelling(typed, answer):
    assert mark(with_answer(answer, tolerance=0), typed).right


@pytest.mark.parametrize("typed", ["b", "1/0", "1,000", "1/2/3", "nan"])
def test_what_is_no_number_is_no_try(typed):
    with pytest.raises(Refusal, match="didn't count"):
        mark(with_answer(1), typed)


@pytest.mark.parametrize("typed", ["0.1", "0,10", "0.09", "10%", "9%", "1e-1"])
def test_an_answer_with_too_few_digits_is_asked_for_more(typed):
    with pytest.raises(Refusal, match="more digits"):
        mark(with_answer(0.09535), typed)


@pytest.mark.parametrize("typed", ["0.100", "0.2", "0.08", "-0.1", "1/10", "0", "1", "0.097"])
def test_a_wrong_digit_is_wrong(typed):
    assert not mark(with_answer(0.09535), typed).right


def test_no_rounded_answer_of_the_course_is_marked_wrong_and_no_wrong_digit_excused():
    asked_again = 0
    for lesson in built_in().lessons.values():
        typed = [each for each in lesson.script.questions if each.answer]
        for dealt in (each.deal(str(seed)) for each in typed for seed in range(20)):
            answer = dealt.numbers["answer"]
            for places in range(abs(answer) < 1, 5):
                try:
                    assert mark(dealt, f"{answer:.{places}f}").right
                except Refusal:
                    asked_again += 1
                off = answer + 2 * 10**-places + 0.11 * abs(answer)
                assert not mark(dealt, f"{off:.{places}f}").right
    assert asked_again > 100


def test_numbers_vary_and_no_typical_mistake_is_ever_right():
    deals = [question().deal(str(seed)) for seed in range(200)]
    assert len({each.text for each in deals}) > 60
    for dealt in deals:
        p, value = dealt.numbers["p"], dealt.numbers["value"]
        assert mark(dealt, str(1.009 * value / (1 - p))).right
        assert not mark(dealt, str(1.012 * value / (1 - p))).right
        assert mark(dealt, str(value / p)).chosen.choice == dealt.question.mistakes[0].key


def test_a_shown_answer_earns_nothing_until_new_numbers_are_solved():
    script, progress = built_in().load(WITH_QUESTIONS).script, Progress()
    quiz, now = Quiz(script, progress, "ada"), datetime.now(UTC)
    first = quiz.ask(2)
    assert first.results["choices"] == []
    quiz.answer(script.questions[1], "0", now)
    again = quiz.answer(script.questions[1], right_number(first), now)
    assert not again.results["right"]
    results = quiz.answer(script.questions[1], right_number(again), now).results
    assert (results["solved"], results["right_first_time"]) == (1, 0)


def test_a_chart_must_bear_out_its_answer(host):
    check_question_charts(built_in().load(WITH_QUESTIONS + CHART), host)
    wrong = built_in().load(WITH_QUESTIONS + CHART.replace("at_least = 1", "at_most = 0"))
    with pytest.raises(ScriptError, match="false of its chart"):
        check_question_charts(wrong, host)


def test_blind_rules_by_hand():
    asked = [Asked("Why?", ["Yes", "No, it may not", "No"], 1), Asked("Why?", ["ab", "cd"], 0)]
    assert chance(asked) == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert share_right("the longest answer", asked) == 0.75
    assert share_right("the shortest answer", asked) == 0.25
    assert share_right("any answer that doesn't start with “Yes”", asked) == 0.5
