from pathlib import Path

import pytest

from lessons.catalog import built_in
from lessons.kit.ask import model
from lessons.kit.ask.entries import Course
from lessons.kit.ask.matching import find
from lessons.kit.lab import DownloadFailed, Host
from scripts import ask_accuracy

LESSONS = built_in().lessons
DEVELOPMENT = Path(ask_accuracy.__file__).with_name("ask_questions") / "development.txt"


def course_in(channel):
    return Course(tuple(LESSONS.values()), LESSONS[channel])


@pytest.fixture(params=["meaning", "words"])
def either_host(request, host, tmp_path):
    if request.param == "words":
        return Host(tmp_path)
    try:
        model.fetch(host)
    except DownloadFailed as error:
        pytest.skip(str(error))
    return host


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_answers_and_synonyms_point_at_what_it_has(name):
    script = LESSONS[name].script
    assert {each.step for each in script.faq.values()} <= {None, *(s.id for s in script.steps)}
    assert set(script.synonyms.values()) <= set(script.glossary)


def test_the_labels_name_entries_that_exist():
    keys = {each.key.casefold() for each in course_in("neuron").entries}
    for path in DEVELOPMENT.parent.iterdir():
        assert {k.casefold() for case in ask_accuracy.read_cases(path) for k in case.right} <= keys


def test_most_questions_are_answered_and_most_others_admitted(either_host):
    tally = ask_accuracy.measure(ask_accuracy.read_cases(DEVELOPMENT)[::3], either_host)
    assert tally.right / tally.covered > (0.72 if model.is_ready(either_host) else 0.55)
    assert tally.admitted / tally.uncovered > 0.8


def test_typos_are_mended(either_host):
    found = find("why do gardients vansih", course_in("neuron"), either_host)
    assert found.best.key == "activation/vanishing"


def test_this_channels_answer_is_preferred(either_host):
    for channel in ("neuron", "is-it-einstein"):
        assert find("what does bias mean", course_in(channel), either_host).best.lesson == channel


def test_a_teachers_answer_is_found_and_stays_off_the_disk(either_host):
    added = '[faq.exam]\nasked = ["When is the exam?"]\nanswer = "On 3 May."\n[glossary]'
    own = built_in().load(built_in().sources["dropout"].replace("[glossary]", added))
    assert find("when is our exam", course_in("dropout"), either_host).best is None
    before = set(either_host.data_dir.glob("sentence-model/**/*"))
    found = find("when is our exam", Course(tuple(LESSONS.values()), own), either_host)
    assert found.best.answer == "On 3 May."
    assert set(either_host.data_dir.glob("sentence-model/**/*")) == before


@pytest.mark.parametrize("text", ["?", "the", "🙂", "神经网络是什么", "x" * 300, "7 " * 150])
def test_what_is_no_question_gets_no_answer(either_host, text):
    assert find(text, course_in("dropout"), either_host).best is None
