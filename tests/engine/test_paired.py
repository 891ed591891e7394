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


@pytest.mark.parametrize(
    ("confidence", "freedom", "t"), [(0.95, 1, 12.706), (0.95, 4, 2.776), (0.99, 19, 2.861)]
)
def test_t_limit_agrees_with_the_printed_table(confidence, freedom, t):
    assert t_limit(confidence, freedom) == pytest.approx(t, abs=5e-4)


@pytest.mark.parametrize(("comparisons", "t", "clear"), [(1, 4.3027, True), (5, 9.9248, False)])
@pytest.mark.parametrize("sign", [1, -1])
def test_an_interval_by_hand(comparisons, t, clear, sign):
    first = np.array([1, 9, 4])
    found = paired_difference(first, first + sign * np.array([3, 5, 7]), comparisons)
    mean, reach = sign * 5, t * 2 / 3**0.5
    assert found == pytest.approx((mean, 2, mean - reach, mean + reach), abs=1e-4)
    assert found.is_clear == clear
