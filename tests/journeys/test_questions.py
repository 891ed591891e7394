"""The course's questions can't be guessed, and their formulas agree with the engine."""

from importlib import import_module

import pytest

from lessons.catalog import built_in
from lessons.kit.script import guessing
from lessons.kit.script.guide import Guide
from lessons.kit.script.progress import Progress

SCRIPTS = {name: lesson.script for name, lesson in built_in().lessons.items()}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_lesson_has_enough_of_each_kind(name):
    questions = SCRIPTS[name].questions
    assert len(questions) >= 12 and len(SCRIPTS[name].exercises) >= 3
    assert 3 * sum(bool(each.answer) for each in questions) >= len(questions)
    assert any(each.chart and each.claims for each in questions)
    assert all(each.mistakes for each in questions if each.answer)


@pytest.mark.parametrize("name", SCRIPTS)
def test_each_formula_agrees_with_another_calculation(name):
    checks = import_module(f"tests.answers.{name.replace('-', '_')}").ANSWERS
    for question in (each for each in SCRIPTS[name].questions if each.answer):
        for seed in range(10):
            numbers = question.deal(str(seed)).numbers
            given = {key: value for key, value in numbers.items() if key != "answer"}
            wanted = pytest.approx(numbers["answer"], rel=1e-3, abs=1e-6)
            assert checks[question.id](given) == wanted, question.id


@pytest.mark.parametrize("rule", guessing.RULES)
@pytest.mark.parametrize("kind", [guessing.quiz_of, guessing.predictions_of])
def test_no_blind_rule_beats_chance_over_the_course(rule, kind):
    asked = [each for script in SCRIPTS.values() for each in kind(script)]
    share, chance = guessing.share_right(rule, asked), guessing.chance(asked)
    print(f"\n{kind.__name__}, {rule}: {share:.1%} of {len(asked)}, chance {chance:.1%}")
    assert share <= chance + 0.1


@pytest.mark.parametrize("name", SCRIPTS)
def test_no_lesson_earns_a_warning(name):
    assert guessing.guessing_warnings(SCRIPTS[name]) == []


def predictions_as_shown(script, learner):
    guide = Guide(built_in().lessons[script.name], Progress())
    guide.learner = learner
    shown = [guide.answers_of(step) for step in script.steps if step.predict]
    return [guessing.Asked("", each, [one.right for one in each].index(True)) for each in shown]


@pytest.mark.parametrize("kind", [guessing.quiz_of, predictions_as_shown])
def test_no_position_beats_chance(kind):
    asked = [
        each for n in range(10) for script in SCRIPTS.values() for each in kind(script, str(n))
    ]
    for position in range(5):
        share = sum(each.right == position for each in asked) / len(asked)
        assert share <= guessing.chance(asked) + 0.1
