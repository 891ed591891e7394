import io
import random
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from lessons.catalog import built_in
from lessons.cnn_filters import digits
from lessons.cnn_filters.scene import field_of_view, stages_of
from lessons.cnn_filters.state import Layer
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import render
from lessons.kit.script.walk import Walker

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 31, 3), np.uint8)


@pytest.fixture
async def uploaded(classroom, tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "mine.png")
    await classroom.do("#cnn-filters", f'/picture file:"{tmp_path / "mine.png"}" channel:green')
    return classroom


async def test_the_numbers_shown_are_the_pictures_own(uploaded):
    reply = await uploaded.do("/picture zoom:32 column:30 row:0")
    assert reply.results["values"] == PIXELS[:8, -8:, 1].tolist()
    assert (await uploaded.do("/inspect channels")).results["pixel"] == PIXELS[0, 30].tolist()
    assert (
        "0 to 30" in (await uploaded.refused("/picture column:31", "pictures.choose_picture")).text
    )


async def test_one_cell_is_the_window_times_the_weights(uploaded):
    await uploaded.do("/picture column:10 row:5", '/filter "1 2 3 4 5 6 7 8 -9"')
    reply = await uploaded.do("/inspect cell")
    window = PIXELS[4:7, 9:12, 1].astype(int)
    assert reply.results["window"] == window.tolist()
    assert reply.results["sum"] == window.ravel() @ [1, 2, 3, 4, 5, 6, 7, 8, -9]


async def test_a_stack_agrees_with_pytorch(uploaded):
    torch = pytest.importorskip("torch")
    layers = torch.nn.functional
    await uploaded.do("/filter emboss padding:2 relu:yes pool:2")
    reply = await uploaded.do("/filter vertical stride:3 stack:yes")
    emboss = torch.tensor([[[[-2.0, -1, 0], [-1, 1, 1], [0, 1, 2]]]])
    vertical = torch.tensor([[[[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]]]])
    x = layers.conv2d(torch.tensor(PIXELS[None, None, :, :, 1]).float(), emboss, padding=2)
    x = layers.conv2d(layers.max_pool2d(x.relu(), 2), vertical, stride=3)[0, 0]
    shown = [reply.results[name] for name in ("height", "width", "lowest", "highest")]
    assert shown == [*x.shape, x.min(), x.max()]
    assert "(16 − 3) ÷ 3 + 1 = 5, rounded down" in reply.text


def test_the_field_of_view_is_the_pixels_that_reach_an_output():
    layers = [Layer(weights="blur", stride=2, pool=2), Layer(weights="blur", pool=3)]
    reached = 0
    for column in np.eye(40):
        reached += stages_of(layers, np.tile(column, (40, 1)))[-1].outputs[0, 0] > 0
    assert field_of_view(layers) == reached == 21


async def test_the_gif_has_a_frame_for_each_stop(classroom):
    reply = await classroom.do("#cnn-filters", "/filter blur stride:2", "/animate")
    assert Image.open(io.BytesIO(reply.files[0].data)).n_frames == reply.results["stops"] == 9


async def test_a_refusal_keeps_the_picture_and_its_filters(uploaded, tmp_path):
    before = await uploaded.do("/filter blur stride:4 pool:4")
    Image.new("RGB", (900, 9)).save(tmp_path / "thin.png")
    (tmp_path / "broken.png").write_bytes((tmp_path / "mine.png").read_bytes()[:200])
    for line, cause in {
        "/filter edges stack:yes": "shrink the picture to nothing",
        f'/picture file:"{tmp_path / "thin.png"}"': "too thin",
        f'/picture file:"{tmp_path / "broken.png"}"': "damaged",
        f'/picture camera file:"{tmp_path / "mine.png"}"': "not both",
        "/inspect maps": "No network has been trained",
    }.items():
        assert (
            cause
            in (
                await uploaded.refused(
                    line,
                    "digits.last_run",
                    "images.read_image",
                    "pictures._picture_cost",
                    "pictures.choose_picture",
                    "scene.stages_of",
                )
            ).text
        )
    assert (await uploaded.do("/show")).files == before.files


async def test_the_network_reads_95_percent_of_digits_that_it_never_saw(classroom):
    training, held_out = digits.split()
    seen = {image.tobytes() for image in training.images}
    assert not any(image.tobytes() in seen for image in held_out.images)
    accuracy = (await classroom.do("#cnn-filters", "/train 3")).results["val_accuracy"]
    assert accuracy >= 0.95
    mistakes = (await classroom.do("/seed 5", "/inspect mistakes")).results["mistakes"]
    assert mistakes == round(1000 * (1 - accuracy))


def test_shifting_moves_ink_right_without_wrapping_it():
    assert_allclose(digits.shifted(np.arange(1, 5).reshape(1, 1, 4, 1), 2).ravel(), [0, 0, 1, 2])


def test_any_commands_give_a_sound_reply_or_a_refusal(host):
    lesson, pick = built_in().lessons["cnn-filters"], random.Random(0).choice
    walker, answered = Walker(lesson, host), 0
    names = [
        "horizontal",
        "blur",
        f'"{"0 " * 9}"',
        f'"{"-100 " * 9}"',
        f'"{"-1/31 .001 99.9 " * 3}"',
    ]
    for _ in range(50):
        lines = [
            f"/filter {pick(names)} stride:{pick('114')} padding:{pick('012')} relu:{pick('001')} "
            f"pool:{pick('1124')} stack:{pick('0111')}",
            f"/picture {pick(['text', 'horse', 'rocket'])} zoom:{pick([1, 2, 27, 28, 64])} "
            f"column:{pick([0, 255])} row:{pick([0, 97])} channel:{pick(['grey', 'green'])}",
            f"/inspect {pick(['cell', 'cell', 'output', 'channels'])}",
        ]
        with suppress(Refusal):
            assert render(lesson, walker.run(pick([lines[0], *lines]))).files
            answered += 1
        assert lesson.restore(walker.state.model_dump_json()) == walker.state
    assert answered > 30


@pytest.mark.parametrize("name", ["horizontal", f'"{"-100 " * 9}"', f'"{"-0.003 " * 9}"'])
async def test_the_charts_hold_the_tallest_stack(classroom, name):
    await classroom.do("#cnn-filters", *[f"/filter {name} stack:yes"] * 4, "/inspect cell")
    await classroom.refused("/filter blur stack:yes", "pictures.apply_filter")


async def test_a_flat_picture_has_grey_edges_until_relu_makes_zero_black(classroom, tmp_path):
    Image.new("RGB", (300, 300), "white").save(tmp_path / "flat.png")
    reply = await classroom.do("#cnn-filters", f'/picture file:"{tmp_path / "flat.png"}"')
    assert "I shrink uploads" in reply.text
    for line, shade in (("/filter edges", 128), ("/filter edges relu:yes", 0)):
        chart = Image.open(io.BytesIO((await classroom.do(line)).files[0].data))
        assert chart.getpixel((540, 350)) == (shade,) * 3
