"""Someone who understands an exercise solves it within its tries, by a way of their own."""

import math
import os
from copy import copy

import pytest

from lessons.catalog import built_in
from lessons.kit.script.perform import results_of
from lessons.kit.script.practice import deal
from tests.support.exercise_players import verdict

VARIANTS = int(os.environ.get("EXERCISE_VARIANTS", "6"))


def halving(dealing, line, low, high, result):
    """Halves the range of a value, to three decimals. The result must fall as the value rises."""
    while True:
        middle = round((low + high) / 2, 3)
        yield [line(middle)]
        if result(results_of(copy(dealing.start).run(line(middle)))):
            low = middle
        else:
            high = middle


def halves_the_cutoff(dealing):
    wanted = dealing.known["solution.found"]
    return halving(dealing, "/cutoff {}".format, 0, 1, lambda got: got["found"] > wanted)


def halves_the_temperature(dealing):
    wanted, line = dealing.known["solution.favourite_chance"], "/sampling temperature:{}".format
    return halving(dealing, line, 0, 1, lambda got: got["favourite_chance"] > wanted)


def moves_towards_the_average_bird(dealing):
    species, wanted = dealing.known["solution.prediction"], dealing.known["solution.probability"]
    plain = {"Adelie": (33, 20, 180, 3300), "Chinstrap": (57, 20, 190, 3200)}
    names = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")

    def line(share):
        ends = zip(plain.get(species, (50, 13.5, 228, 5900)), (44, 17, 200, 4200), strict=True)
        values = (round(own + share * (average - own), 2) for own, average in ends)
        return '/predict values:"{}"'.format(" ".join(map("{}={}".format, names, values)))

    return halving(dealing, line, 0, 1.2, lambda got: got["probabilities"][species] > wanted)


def counts_the_multiplications(dealing):
    known, width = dealing.known, int(dealing.variant.numbers["width"])
    depth, signal = 4, known["start.last_signal"]
    while True:
        depth += round(
            math.log(known["solution.last_signal"] / signal, known["start.signal_factor"])
        )
        lines, walker = (
            [f"/layers {width} repeat:{min(depth, 20)}", "/gradients"],
            copy(dealing.start),
        )
        yield lines
        depth, signal = (
            min(depth, 20),
            [walker.run(each) for each in lines][-1].results["last_signal"],
        )


def adds_up_the_bars(dealing):
    """Adds the chances as the chart rounds them, and goes halfway into the last bar."""
    bars = [float(f"{chance:.2g}") for _, chance in dealing.known["start.next"]]
    kept = dealing.known["solution.tokens_kept"]
    while True:
        top_p = round(sum(bars[:kept]) - bars[kept - 1] / 2, 3)
        yield [line := f"/sampling top_p:{top_p}"]
        too_many = copy(dealing.start).run(line).results["tokens_kept"] - kept
        bars[0] -= too_many * bars[kept - 1]


# For each fault, by how its solution begins: a mild cure from the lesson, and then a stronger one.
CURES = {
    "activation": ("activation gelu", "activation relu"),
    "tune init": ("tune init:he", "tune init:xavier"),
    "lr": ("lr 0.01", "lr 0.05"),
    "layers": ("layers 8,8", "layers 32,32"),
    "tune l2:0.05": ("dropout 0.5", "tune l2:0.03"),
    "tune l2": ("tune l2:0.01", "tune l2:0"),
    "tune l1": ("tune l1:0.003", "tune l1:0"),
    "tune augment": ("tune augment:0.3", "tune augment:0.1"),
    "tune input_dropout": ("tune input_dropout:0.2", "tune input_dropout:0"),
    "tune scaling": ("tune scaling:classic",),
    "dropout 0.6": ("dropout 0.3", "dropout 0.7"),
    "dropout": ("dropout 0.3", "dropout 0.1"),
}


def cures_the_fault(dealing):
    fault = next(each for each in CURES if dealing.variant.numbers["cure"].startswith(each))
    return ([f"/{cure}", "/train 40"] for cure in CURES[fault])


WAYS = {
    "project/catch": halves_the_cutoff,
    "project/invent": moves_towards_the_average_bird,
    "next-word/set-the-favourite": halves_the_temperature,
    "next-word/keep-so-many": adds_up_the_bars,
    "activation/how-deep": counts_the_multiplications,
    "activation/cure": cures_the_fault,
    "overfitting/cure": cures_the_fault,
    "dropout/cure": cures_the_fault,
}


@pytest.mark.parametrize("name", WAYS)
def test_a_sound_way_succeeds_within_the_tries(name, host, ready):
    lesson = ready(built_in().lessons[name.split("/")[0]])
    exercise = next(each for each in lesson.script.exercises if name.endswith(f"/{each.id}"))
    solved = 0
    for number in range(VARIANTS):
        dealing = deal(lesson, exercise, f"sound {number}", host)
        tried = zip(range(exercise.tries), WAYS[name](dealing), strict=False)
        solved += any(verdict(dealing, lines) for _, lines in tried)
    print(f"\n{name}: {solved} of {VARIANTS}")
    assert solved >= min(0.9 * VARIANTS, VARIANTS - 1)
