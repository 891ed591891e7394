"""Lines as people type them, without quotes."""

import random

import pytest

from lessons.catalog import built_in
from lessons.kit.commands.line import bind_words, split_words
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal
from tests.support.classroom import SERVICE_COMMANDS

LESSONS = built_in().lessons
WORDS = ["1", "2", "8", "-1", "0.5", "yes", "king", "a=5", "x", '"a b"', "relu", "lesson", "+"]


def parsed(command, raw):
    files = {name for name, each in command.options.items() if each.value.input == "file"}
    return command.parse({k: Upload(name=v, data=b"") if k in files else v for k, v in raw.items()})


def read(lesson, line):
    commands = {**LESSONS[lesson].commands, **SERVICE_COMMANDS}
    command = next(each for name, each in commands.items() if line.startswith(f"/{name} "))
    return parsed(command, command.bind(line))


@pytest.mark.parametrize(
    ("lesson", "loose", "exact"),
    [
        ("embeddings-3d", "/analogy king - man + woman", '/analogy "king - man + woman"'),
        ("embeddings-3d", "/similarity tea ice cream", '/similarity tea "ice cream"'),
        ("dropout", "/glossary false accept", '/glossary "false accept"'),
        ("dropout", "/upload a.csv Final Grade", '/upload a.csv "Final Grade"'),
        ("dropout", "/upload target: Final Grade file:a", '/upload a "Final Grade"'),
        ("dropout", "/layers 8 4 2", "/layers 8,4,2"),
        ("dropout", "/tune l2=0.1 batch=8", "/tune l2:0.1 batch:8"),
        (
            "dropout",
            "/live ask question:Is it 2 answers:a; b",
            '/live ask question:"Is it 2" answers:"a; b"',
        ),
        (
            "cnn-filters",
            "/filter -1 0 1 -1 0 1 -1 0 1 pool:2",
            '/filter "-1 0 1 -1 0 1 -1 0 1" pool:2',
        ),
        ("neuron", "/set w1=1", "/set w1:1"),
        ("neuron", "/set values:W1=0,5, bias = -2", "/set w1:0.5 bias:-2"),
        ("gradient-descent", "/set values:start_x=1", "/set start_x:1"),
        ("backpropagation", "/set a=5 b=1", '/set values:"a=5 b=1"'),
        ("backpropagation", "/set fixed:x y", '/set fixed:"x y"'),
        ("backpropagation", "/graph a*b + c values:a=1 b=2 c=3", '/graph "a*b + c" "a=1 b=2 c=3"'),
    ],
)
def test_unnamed_words_join_the_text_before_them(lesson, loose, exact):
    assert read(lesson, loose) == read(lesson, exact)


@pytest.mark.parametrize(
    ("lesson", "line", "cause"),
    [
        ("neuron", "/set w1=1 w2=999", "`w2`.*out of range"),
        ("neuron", "/set values:w9=1", "You can set"),
        ("cnn-filters", "/filter blur 99", "`stride`"),
        ("dropout", "/seed 1 2", "one value too many"),
        ("dropout", "/homework assign lesson friday title:One pionts:5", "no option `pionts`"),
    ],
)
def test_a_refusal_names_the_real_mistake(lesson, line, cause):
    with pytest.raises(Refusal, match=cause):
        read(lesson, line)


def test_a_line_that_parses_word_by_word_keeps_that_meaning():
    rng, compared = random.Random(0), 0
    commands = [each for lesson in LESSONS.values() for each in lesson.commands.values()]
    commands = [each for each in (*commands, *SERVICE_COMMANDS.values()) if len(each.options) > 1]
    for command in commands * 100:
        names = list(command.options)
        if command.options[names[0]].value.is_phrase:
            continue
        words = [
            rng.choice(["", "", "", f"{rng.choice(names)}:", f"{rng.choice(names)}="])
            + rng.choice([*WORDS, *command.options[names[0]].value.suggestions[:3]])
            for _ in range(rng.randint(2, 4))
        ]
        try:
            parsed(command, before := bind_words(command.name, names, split_words(" ".join(words))))
        except Refusal:
            continue
        compared += 1
        assert command.bind(" ".join([f"/{command.name}", *words])) == before
    assert compared > 100
