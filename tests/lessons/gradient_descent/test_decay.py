"""What the lab says of a walk must stay true while its rate shrinks."""

import pytest

from lessons.gradient_descent.state import LEAST_DECAY, NAMES, DescentState
from lessons.kit.reply import Refusal
from tests.support.bench import Bench


@pytest.fixture
def bench():
    return Bench(lesson="gradient-descent")


def test_three_steps_by_hand(bench):
    # The rates are 0.3, 0.15 and 0.1, and each step multiplies x by 1 - 2 * rate.
    walked = bench.do("/lr 0.3", "/set decay:1", "/step 1", "/step 2")
    assert walked.results["x"] == pytest.approx(-4 * 0.4 * 0.7 * 0.8)
    assert "rate = 0.3 ÷ (1 + 1 × 2) = 0.1\n" in walked.text
    assert "x: −1.12 − 0.1 × (−2.24) = −0.896\n" in walked.text
    assert any("−1.12 − 0.1 × (−2.24) = −0.896" in str(each) for each in walked.figures)


@pytest.mark.parametrize("name", NAMES)
def test_each_optimizer_walks_as_under_pytorchs_scheduler(name):
    torch = pytest.importorskip("torch")
    from tests.engine.test_against_pytorch import THEIR_OPTIMIZERS

    state = DescentState(optimizer=name, decay=0.1, steps=20)
    point = torch.tensor(state.start, dtype=torch.float64, requires_grad=True)
    optimizer = THEIR_OPTIMIZERS[name]([point], lr=state.lr)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda done: 10 / (10 + done))
    for _ in range(state.steps):
        optimizer.zero_grad()
        point.square().sum().backward()
        optimizer.step()
        schedule.step()
    assert state.descend().points[-1] == pytest.approx(point.tolist())


def test_a_rate_above_the_limit_can_shrink_in_time(bench):
    assert "must stay under 1" in bench.do("/lr 1.5", "/step 3").text
    early = bench.do("/set decay:0.1", "/step 3").results
    assert early["loss"] > early["start_loss"]
    assert (early["diverged"], early["rate_limit"]) == (False, None)
    assert bench.do("/step 50").results["loss"] < 1e-6
    too_late = bench.do("/lr 10", "/step 3")
    assert too_late.results["diverged"]
    assert "must stay under" not in too_late.text
    assert "without bound" not in too_late.text


@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
@pytest.mark.parametrize("decay", [LEAST_DECAY, 0.1])
def test_the_first_steps_verdict_is_that_of_a_long_walk(optimizer, decay):
    verdicts = set()
    for share in (0.9, 1.01, 1.05, 1.1, 1.2, 1.5, 2, 5):
        state = DescentState(surface="ravine", optimizer=optimizer)
        state = state.changed(lr=share * state.rate_limit, decay=decay)
        verdicts.add(verdict := state.changed(steps=1).descend().diverged)
        assert verdict == state.changed(steps=5000).descend().escaped
    assert verdicts == {False, True}


def test_a_decay_too_slow_to_judge_is_refused(bench):
    with pytest.raises(Refusal, match="at least"):
        bench.do("/set decay:0.0001")


def test_a_race_names_the_rates_that_repeat_its_walks(bench):
    race = bench.do("/surface ravine", "/set decay:0.1", "/race 30 tuned:yes")
    for name in NAMES:
        rate = race.results[f"{name}_lr"]
        assert f"(rate {rate:g})" in race.text
        walked = bench.do(f"/optimizer {name}", f"/lr {rate}", "/step 30")
        assert walked.results["loss"] == race.results[f"{name}_loss"]


def test_the_comparison_is_with_the_learners_own_walk_at_a_constant_rate(bench):
    constant = bench.do("/surface line", "/set batch:4", "/step 200").results
    shrinking = bench.do("/set decay:0.1", "/step 200").results
    assert shrinking["constant_late_loss"] == constant["late_loss"] > shrinking["late_loss"]


async def test_a_walk_that_a_decay_has_slowed_to_a_crawl_is_offered_less_decay(classroom):
    reply = await classroom.do("#gradient-descent", "/set decay:1", "/step 300")
    assert reply.buttons[0].line.endswith("/set decay:0.1")


async def test_a_step_that_gains_nothing_is_not_called_downhill(classroom):
    reply = await classroom.do("#gradient-descent", "/lr 1", "/set decay:0.5", "/step 1")
    assert "as high as it began" in reply.text
