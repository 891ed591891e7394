from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.data import datasets
from engine.data.shapes import SHAPES, make_curve, make_points
from tests.support.networks import dataset


def rngs():
    return np.random.default_rng(0).spawn(3)


def test_splits_share_out_every_row_and_each_class_fairly():
    labels = np.repeat([0, 1], [40, 10])
    splits = datasets.split_rows(labels, np.random.default_rng(0))
    assert sorted(np.concatenate(splits)) == list(range(50))
    assert [np.bincount(labels[rows]).tolist() for rows in splits] == [[24, 6], [8, 2], [8, 2]]
    assert_array_equal(datasets.split_rows(labels, np.random.default_rng(0), 7)[0], splits[0][:7])
    assert datasets.split_sizes(23) == (15, 4, 4)


@pytest.mark.parametrize(
    ("labels", "probabilities", "counts"),
    [
        ([0, 1, 1, 1], [[0.4], [0.6], [0.9], [0.5]], [[1, 0], [1, 2]]),
        ([0, 1, 1, 0], np.eye(3)[[0, 1, 2, 0]], [[2, 0, 0], [0, 1, 1], [0, 0, 0]]),
    ],
)
def test_scores_of_classes_by_hand(labels, probabilities, counts):
    y = datasets.encode_classes(np.array(labels), len(counts))
    assert datasets.accuracy(np.array(probabilities), y) == 0.75
    assert datasets.confusion_matrix(np.array(probabilities), y).tolist() == counts


def test_regression_by_hand():
    predictions = np.array([[[1], [5]], [[2], [2]]])
    assert datasets.mean_absolute_error(predictions, np.array([[2], [1]])).tolist() == [2.5, 0.5]
    assert dataset().in_target_units(np.array(3)) == 3
    assert replace(dataset(), target_mean=7, target_scale=2).in_target_units(np.array(3)) == 13


def test_the_number_of_classes_decides_the_task():
    assert list(map(datasets.task_for, (0, 2, 3))) == ["regression", "two-class", "many-class"]


# For each shape, something that is zero at all its points z = x + iy when there is no noise.
OFF_THE_SHAPE = {
    "moons": lambda z, label: abs(z * (1 - 2 * label) + 0.5 + 0.25j) - 1,
    "circles": lambda z, label: abs(z) - np.where(label, 0.45, 1.2),
    "xor": lambda z, label: np.sign(z.real * z.imag) - (1 - 2 * label),
    "spiral": lambda z, label: z - abs(z) * np.exp(1j * np.pi * (abs(z) * 2.5 / 1.5 + label)),
    "three-classes": lambda z, label: z - abs(z) * np.exp(1j * (abs(z) + label * 2 * np.pi / 3)),
}


@pytest.mark.parametrize("name", OFF_THE_SHAPE)
def test_clean_points_lie_on_their_shape(name):
    x, y = make_points(SHAPES[name], rngs(), 60, 0).train
    assert_allclose(OFF_THE_SHAPE[name](x @ [1, 1j], datasets.decode_classes(y)), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "label", "share", "centre", "spread"),
    [
        ("blobs", 0, 0.5, -0.5, 0.25),
        ("blobs", 1, 0.5, 0.5, 0.25),
        ("imbalanced", 0, 0.9, -0.25, 0.45),
        ("imbalanced", 1, 0.1, 0.75, 0.1),
    ],
)
def test_clouds_have_their_share_centre_and_spread(name, label, share, centre, spread):
    x, y = make_points(SHAPES[name], rngs(), 4000, 0).train
    cloud = x[y[:, 0] == label]
    assert_allclose(
        [len(cloud) / 4000, cloud.mean(), cloud.std()], [share, centre, spread], atol=0.02
    )


@pytest.mark.parametrize(
    ("name", "spread"), [("moons", 0.4), ("spiral", 0.12), ("three-classes", 0.28)]
)
def test_noise_has_its_size_and_more_points_leave_the_test_alone(name, spread):
    clean, noisy = (make_points(SHAPES[name], rngs(), *each).test for each in ((9, 0), (50, 0.4)))
    assert (noisy.x - clean.x).std() == pytest.approx(spread, rel=0.1)


def test_the_curve_is_a_noisy_sine():
    x, y = make_curve(rngs(), 2000, 0.2).train
    assert_allclose([x.min(), x.max(), (y - np.sin(2.5 * x)).std()], [-1.5, 1.5, 0.2], atol=0.01)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("moons", (-1.5, -0.25), (0.5, 0.75)),
        ("circles", (-1.2, -1.2), (1.2, 1.2)),
        ("xor", (-1.2, -1.2), (1.2, 1.2)),
    ],
)
def test_the_first_class_fills_its_shape(name, low, high):
    x = make_points(SHAPES[name], rngs(), 2000, 0).train.x[::2]
    assert_allclose([x.min(axis=0), x.max(axis=0)], [low, high], atol=0.02)
    assert x[:, 0].mean() == pytest.approx((low[0] + high[0]) / 2, abs=0.06)
