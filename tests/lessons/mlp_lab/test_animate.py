import io

import numpy as np
import pytest
from PIL import Image

from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.runs import joined_curves, replay, snapshots
from tests.support.bench import Bench
from tests.support.checks import refused_by


@pytest.mark.parametrize(
    "lines",
    [
        ["/train 30"],
        ["/tune patience:3", "/train 200"],
        ["/train 5", "/dropout 0.3", "/train 9 resume:yes", "/train 2 resume:yes"],
    ],
)
def test_the_film_ends_on_the_very_network_that_was_trained(host, lines):
    bench = Bench(host)
    bench.do(*lines)
    run = bench.state.current_run
    data, seen = load_data(bench.state, bench.arrays), []
    results = replay(run.stages, data)
    ends, curves = [result.kept_epoch for result in results], joined_curves(results)
    snapshots(
        run.stages, data, ends, lambda epoch, model: seen.append((epoch, model.network.flat.copy()))
    )
    assert [epoch for epoch, _ in seen] == list(range(run.kept_epoch + 1))
    assert np.array_equal(seen[-1][1], bench.arrays.get(run.weights)["flat"])
    saved = bench.arrays.get(run.curves)["val_loss"]
    assert np.array_equal(curves.val_loss, saved[: run.kept_epoch + 1])


def test_it_is_a_gif_and_needs_no_run(host):
    bench = Bench(host)
    reply = bench.see("/animate epochs:4")
    film = Image.open(io.BytesIO(reply.files[0].data))
    assert (film.format, film.n_frames) == ("GIF", 5)
    assert bench.state.runs == ()


def test_a_run_that_diverges_at_once_has_no_film(host):
    with refused_by("history.film_outcome"):
        Bench(host, optimizer="sgd", activation="linear", lr=100).do("/animate")
