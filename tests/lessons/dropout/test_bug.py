import re

import pytest

from lessons.dropout.symptoms import BUGS, bug_of, examine
from lessons.kit.charts.sheet import Sheet
from tests.support.bench import Bench
from tests.support.checks import refused_by


@pytest.mark.parametrize("bug", [*BUGS, None])
def test_each_bug_fails_its_own_check_and_sound_code_fails_none(bug):
    for seed in range(8):
        assert examine(seed, 1, bug).suspects == ([bug] if bug else [])


def test_three_cases_hold_all_three_bugs_in_an_order_that_depends_on_the_seed():
    orders = {tuple(bug_of(seed, case) for case in (1, 2, 3)) for seed in range(40)}
    assert len(orders) == 6
    assert all(set(order) == set(BUGS) for order in orders)


def test_only_the_numbers_tell_the_bugs_apart(host, monkeypatch):
    drawn, png = [], Sheet.png
    monkeypatch.setattr(Sheet, "png", lambda sheet: drawn.append(sheet.labels) or png(sheet))
    bench, wordings = Bench(host), set()
    for case in (1, 2, 3):
        reply = bench.see("/bug")
        labels = "".join(text for text, _ in drawn[-1])
        shown = [reply.text, reply.files[0].alt, labels, *reply.results, str(reply.buttons)]
        wordings.add(re.sub(r"[\d.,]|e-", "", str(shown)))
        assert not any(bug in bench.state.model_dump_json() for bug in BUGS)
        assert bench.do(f"/bug {bug_of(bench.state.seed, case)}").results["solved"]
    assert len(wordings) == 1


def test_a_case_stays_open_until_it_is_solved_whatever_else_changes(host):
    bench = Bench(host)
    first, culprit = bench.do("/bug"), bug_of(bench.state.seed, 1)
    bench.do("/seed 3", "/layers none")
    for wrong in BUGS.keys() - {culprit}:
        assert not bench.see(f"/bug {wrong}").results["solved"] and bench.outcome.buttons
    assert bench.do("/bug").text == first.text
    assert bench.do(f"/bug {culprit}").results["solved"] and not bench.outcome.buttons
    assert bench.do("/bug").results["case"] == 2


@pytest.mark.parametrize("cases", [1, 2, 3])
def test_an_open_bug_reaches_nothing_else(host, cases):
    hunter, other = Bench(host, dropout=0.3), Bench(host, dropout=0.3)
    for case in range(1, cases):
        hunter.do("/bug", f"/bug {bug_of(hunter.state.seed, case)}")
    hunter.do("/bug")
    for line in ("/train 5", "/history", "/export"):
        assert hunter.see(line) == other.see(line)


def test_a_guess_needs_a_case(host):
    with refused_by("commands.bug"):
        Bench(host).do("/bug guess:no-scale")
