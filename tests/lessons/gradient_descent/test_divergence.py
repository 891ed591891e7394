"""`diverged` must be right in both directions. The loss of a longer run is the witness."""

import pytest

from tests.support.bench import Bench


def at_share_of_limit(surface, momentum, share):
    bench = Bench(lesson="gradient-descent")
    curvature = bench.do(f"/surface {surface}").results["max_curvature"]
    if momentum:
        bench.do("/optimizer momentum", f"/set momentum:{momentum}")
    bench.do(f"/lr {share * (2 + 2 * momentum) / curvature}")
    return bench


@pytest.mark.parametrize("surface", ["bowl", "ravine"])
@pytest.mark.parametrize("momentum", [0, 0.5, 0.9])
@pytest.mark.parametrize("share", [0.95, 0.999, 1.001, 1.05])
def test_the_theoretical_rate_divides_convergence_from_divergence(surface, momentum, share):
    bench = at_share_of_limit(surface, momentum, share)
    for count in (1, 4, 45, 5000):
        results = bench.do(f"/step {count}").results
        assert results["diverged"] == (share > 1)
    growth = results["loss"] / results["start_loss"]
    assert 1e6 < growth < 1e20 if share > 1 else growth < 1e-6


@pytest.mark.parametrize("momentum", [0, 0.9])
def test_the_limit_itself_swings_for_ever(momentum):
    bench = at_share_of_limit("ravine", momentum, 1)
    first, second = bench.do("/step 1000"), bench.do("/step 1000")
    assert second.results["loss"] == pytest.approx(first.results["loss"])
    assert not second.results["diverged"]
    assert "edge" in second.text


def test_a_huge_overshoot_that_comes_back_is_no_divergence():
    bench = at_share_of_limit("bowl", 0.99, 0.9999)
    early = bench.do("/step 60").results
    assert early["loss"] > 1000 * early["start_loss"]
    assert not early["diverged"]
    assert bench.do("/step 4000").results["loss"] < 1e-6


def test_a_falling_loss_can_hide_a_growing_swing():
    bench = at_share_of_limit("ravine", 0, 1.02)
    early = bench.do("/set start_y:0.001", "/step 30")
    assert early.results["loss"] < early.results["start_loss"]
    assert early.results["diverged"]
    assert "hardly shows" in early.text
    assert bench.do("/step 400").results["loss"] > 1e6


def test_a_start_exactly_on_the_floor_never_meets_the_walls():
    results = at_share_of_limit("ravine", 0, 3).do("/set start_y:0", "/step 200").results
    assert results["loss"] < 1e-6
    assert not results["diverged"]


@pytest.mark.parametrize("surface", ["bowl", "rosenbrock"])
@pytest.mark.parametrize("optimizer", ["adagrad", "rmsprop", "adam"])
def test_adaptive_steps_are_bounded_however_wild(surface, optimizer):
    bench = Bench(lesson="gradient-descent")
    early = bench.do(f"/surface {surface}", f"/optimizer {optimizer}", "/lr 100", "/step 1").results
    assert early["loss"] > 100 * early["start_loss"]
    assert not early["diverged"]
    assert not bench.do("/step 2000").results["diverged"]


@pytest.mark.parametrize(
    ("setup", "diverges"),
    [
        (["/surface rosenbrock", "/lr 0.001"], False),
        (["/surface rosenbrock", "/lr 0.01"], True),
        (["/surface saddle", "/lr 1.02"], True),
        (["/surface network", "/optimizer momentum", "/lr 100"], False),
        (["/surface minima", "/lr 0.3"], False),
        (["/surface line", "/set batch:4", "/lr 0.3"], False),
        (["/surface line", "/set batch:4", "/lr 1.2"], True),
    ],
)
def test_elsewhere_the_early_verdict_is_borne_out(setup, diverges):
    bench = Bench(lesson="gradient-descent")
    assert bench.do(*setup, "/step 2").results["diverged"] == diverges
    late = bench.do("/step 2000").results
    assert (late["loss"] > 1e9) == late["diverged"] == diverges


async def test_divergence_is_a_result_that_is_saved_and_explained(classroom):
    reply = await classroom.do("#gradient-descent", "/surface rosenbrock", "/lr 100", "/step 500")
    assert reply.results["diverged"]
    assert reply.results["loss"] > 1e9
    assert f"stopped it at step {reply.results['steps']}" in reply.text
    assert (await classroom.do("/show")).results == reply.results


@pytest.mark.parametrize(
    "setup",
    [
        ["/surface rosenbrock", "/set start_x:-2 start_y:-1", "/lr 0.01"],
        ["/surface saddle", "/optimizer momentum", "/set momentum:0.99", "/lr 5"],
        ["/surface ravine", "/lr 1"],
    ],
)
def test_the_rate_offered_after_divergence_does_not_diverge(setup):
    bench = Bench(lesson="gradient-descent")
    outcome = bench.do(*setup, "/step 5")
    assert outcome.results["diverged"]
    cured = bench.do(outcome.try_next.line, "/step 2000").results
    assert cured["loss"] < cured["start_loss"]
