import numpy as np
import pytest

from engine.data.paired import paired_difference, t_limit


@pytest.fixture
def stats():
    return pytest.importorskip("scipy.stats")


@pytest.mark.parametrize("confidence", [0.5, 0.95, 1 - 0.05 / 28])
def test_t_limit_agrees_with_scipy(stats, confidence):
    for freedom in range(1, 40):
        expected = stats.t.ppf((1 + confidence) / 2, freedom)
        assert t_limit(confidence, freedom) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("pairs", [2, 3, 5, 20])
@pytest.mark.parametrize("comparisons", [1, 15])
def test_interval_and_verdict_agree_with_scipys_paired_test(stats, pairs, comparisons):
    rng = np.random.default_rng(pairs)
    for shift in (0, 0.05, -0.2, 3):
        first = rng.normal(5, 2, pairs)
        second = first + rng.normal(shift, 0.1, pairs)
        ours, theirs = paired_difference(first, second, comparisons), stats.ttest_rel(second, first)
        interval = theirs.confidence_interval(1 - 0.05 / comparisons)
        assert (ours.low, ours.high) == pytest.approx(tuple(interval), rel=1e-5, abs=1e-7)
        assert ours.is_clear == (theirs.pvalue < 0.05 / comparisons)


def test_luck_alone_is_called_clear_one_time_in_twenty():
    rng = np.random.default_rng(0)
    alarms = [paired_difference(*rng.normal(size=(2, 20))).is_clear for _ in range(600)]
    assert 0.03 <= np.mean(alarms) <= 0.07


def test_identical_results_do_not_differ():
    losses = np.array([0.3, 0.5, 0.4])
    assert not paired_difference(losses, losses).is_clear
