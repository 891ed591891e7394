import re
from pathlib import Path

import pytest

from lessons.catalog import built_in
from lessons.kit.ask import model
from lessons.kit.ask.entries import Course
from lessons.kit.ask.matching import find
from lessons.kit.ask.seen import KINDS
from lessons.kit.lab import DownloadFailed
from scripts import ask_accuracy

LESSONS = built_in().lessons
FOLDER = Path(ask_accuracy.__file__).with_name("ask_questions")
TUNED_ON = [FOLDER / f"{name}.txt" for name in ("screen", "topics", "uncovered")]
CASES = [case for path in TUNED_ON for case in ask_accuracy.read_cases(path)]


def course_in(channel):
    return Course(tuple(LESSONS.values()), LESSONS[channel])


@pytest.fixture(params=["meaning", "words"])
def either_host(request, host):
    if request.param == "words":
        return None
    try:
        model.fetch(host)
    except DownloadFailed as error:
        pytest.skip(str(error))
    return host


def best(question, channel, host):
    return find(question, course_in(channel), [], host).best


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_answers_and_synonyms_point_at_what_it_has(name):
    script = LESSONS[name].script
    assert {each.step for each in script.faq.values()} <= {None, *(s.id for s in script.steps)}
    assert set(script.synonyms.values()) <= set(script.glossary)


def test_no_answer_opens_with_a_bare_yes_or_no():
    # "Do the weights stay fixed?" and "Does it keep learning?" share an answer.
    openings = {each.key: each.answer[:4] for name in LESSONS for each in course_in(name).entries}
    assert not [key for key, text in openings.items() if re.match(r"(Yes|No)[.,:]", text)]


def test_the_labels_name_entries_that_exist():
    keys = {each.key.casefold() for name in LESSONS for each in course_in(name).entries}
    labels = {part.strip() for case in CASES for each in case.right for part in each.split("&")}
    named = {each.casefold() for each in labels if ask_accuracy.ENTRY.fullmatch(each)}
    assert named <= keys | {f"screen:{kind}" for kind in KINDS}


def test_few_sure_answers_are_wrong_and_most_others_are_offered(either_host):
    results = []
    for case in sorted(each for each in CASES if not each.where)[::3]:
        found = find(case.question, course_in(case.lesson), [], either_host)
        if found.best:
            verdict = "right" if case.accepts(found.best.key, "") else "wrong"
        else:
            verdict = "offered" if any(case.accepts(e.key, "") for e in found.related) else "missed"
        results.append(ask_accuracy.Result(case, verdict))
    wrong, reached, sure = ask_accuracy.shares_of(results)
    assert wrong <= 0.05 and reached >= 0.85 and sure >= (0.6 if either_host else 0.3)


def test_typos_are_mended(either_host):
    assert best("why do gardients vansih", "neuron", either_host).key == "activation/vanishing"


@pytest.mark.parametrize(
    "question",
    [
        "what is layer norm",
        "why use layer normalization",
        "what is AdamW",
        "how does GPT-7 write its answers",
        "why do gradients vanish in a ResNeXt",
        "how does weight dropout work",
        "what is double descent",
        "why do we need activation functions in AdaGrad",
    ],
)
def test_a_name_that_the_entry_lacks_is_never_a_sure_match(either_host, question):
    assert best(question, "activation", either_host) is None


def test_this_channels_answer_is_preferred(either_host):
    for channel in ("neuron", "is-it-einstein"):
        assert best("what does bias mean", channel, either_host).lesson == channel


def test_a_teachers_answer_is_found_and_stays_off_the_disk(either_host, host):
    added = '[faq.lab]\nasked = ["Where is the zebra room?"]\nanswer = "Upstairs."\n[glossary]'
    own = built_in().load(built_in().sources["dropout"].replace("[glossary]", added))
    assert best("where is our zebra room", "dropout", either_host) is None
    before = set(host.data_dir.glob("sentence-model/**/*"))
    found = find("where is our zebra room", Course(tuple(LESSONS.values()), own), [], either_host)
    assert found.best.answer == "Upstairs."
    assert set(host.data_dir.glob("sentence-model/**/*")) == before


@pytest.mark.parametrize(
    "text", ["?", "the", "🙂", "神经网络是什么", "x" * 300, "7 " * 150, "9" * 300, "1e999 0e-999"]
)
def test_what_is_no_question_gets_no_answer(either_host, text):
    assert best(text, "dropout", either_host) is None
