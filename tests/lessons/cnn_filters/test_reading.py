"""A digit's path through the network, and /predict on photos."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from engine.images.convnet import predict
from lessons.catalog import built_in
from lessons.cnn_filters import digits, photo
from lessons.kit.lab import Turn
from lessons.kit.reply import Refusal
from lessons.kit.script.walk import Walker
from scripts.digit_photos import KINDS, photo_of

ndimage, special = (pytest.importorskip(f"scipy.{name}") for name in ("ndimage", "special"))
IMAGES, LABELS = digits.split()[1]


@pytest.fixture(scope="module")
def trained(host):
    walker = Walker(built_in().lessons["cnn-filters"], host)
    walker.run("/train 1")
    return walker


@pytest.fixture(scope="module")
def network(trained):
    return digits.trained(Turn(trained.state, trained.state, trained.arrays, trained.host, {}))


def test_the_path_ends_in_the_softmax_of_its_scores(trained, network):
    results = trained.run("/inspect path digit:5").results
    chances = list(results["probabilities"].values())
    assert_allclose(chances, special.softmax(results["scores"]))
    assert_allclose(chances, predict(network, IMAGES[LABELS == 5][:1])[0], atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_photo_is_read_about_as_well_as_the_digit_itself(network, kind):
    rng = np.random.default_rng(0)
    seen = [photo.prepare(photo_of(image, kind, rng)).digit for image in IMAGES[::100, ..., 0]]
    assert np.sum(predict(network, np.array(seen)[..., None]).argmax(axis=1) == LABELS[::100]) >= 8


def test_filling_dips_is_a_morphological_closing():
    values = np.random.default_rng(0).random((20, 30))
    closed = ndimage.grey_closing(np.pad(values, 8, "edge"), 4)[8:-8, 8:-8]
    assert_allclose(photo._without_dips(values, 4), closed)


def test_two_digits_are_pointed_out():
    rng = np.random.default_rng(0)
    one = photo_of(IMAGES[300, ..., 0], "paper", rng)
    assert not photo.prepare(one).has_more
    assert photo.prepare(np.hstack([one, one[:, ::-1]])).has_more


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 2), (28, 28), (300, 400)])
def test_any_picture_gives_a_digit_or_a_refusal(shape):
    with pytest.raises(Refusal):
        photo.prepare(np.full((*shape, 3), 200, np.uint8))
    if shape != (1, 1):
        noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
        assert photo.prepare(noise).digit.max() == 1


async def test_predict_is_private_and_changes_nothing(classroom, tmp_path):
    pixels = photo_of(IMAGES[700, ..., 0], "shadow", np.random.default_rng(0))
    Image.fromarray(pixels).save(tmp_path / "seven.jpg")
    line = f'/predict file:"{tmp_path / "seven.jpg"}"'
    await classroom.do("#cnn-filters")
    assert (await classroom.refused(line, "digits.last_run")).buttons[0].line == "/train 3"
    await classroom.do("/filter blur", "/train 1")
    await classroom.refused("/predict", "commands.predict")
    reply = await classroom.do(line)
    assert reply.results["prediction"] == "7" and reply.private and len(reply.files) == 2
    assert not any(button.line.startswith("/share") for button in reply.buttons)
    assert (await classroom.do("/undo")).results["filter"] == "blur"
