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
from lessons.kit.script.quiz import Quiz, mark, read_answer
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


@pytest.mark.parametrize("typed", ["0.5", "0,5", "1/2", "50%", " 50 %", ".5", "½", "-1/−2"])
def test_a_half_in_any_spelling(typed):
    assert read_answer(typed) == 0.5


@pytest.mark.parametrize("typed", ["b", "1/0", "1,000", "1/2/3", "nan"])
def test_what_is_no_number_is_no_try(typed):
    with pytest.raises(Refusal):
        read_answer(typed)


def test_numbers_vary_and_no_typical_mistake_is_ever_right():
    deals = [question().deal(str(seed)) for seed in range(200)]
    assert len({each.text for each in deals}) > 60
    for dealt in deals:
        p, value = dealt.numbers["p"], dealt.numbers["value"]
        assert mark(dealt, str(1.009 * value / (1 - p))).right
        assert not mark(dealt, str(1.012 * value / (1 - p))).right
        assert mark(dealt, str(value / p))[:2] == (False, "Divide by the chance of being kept.")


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
