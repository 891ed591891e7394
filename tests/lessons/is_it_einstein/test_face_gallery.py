"""The bundled arrays are what scripts/face_gallery.py computes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lessons.is_it_einstein.finder import finder_in
from scripts import face_gallery
from tests.support.reference import reference

pytestmark = pytest.mark.usefixtures("live_scanner")


def assert_same(computed, name):
    with np.load(face_gallery.BUNDLE / name) as bundled:
        assert set(bundled) == set(computed)
        for key, array in bundled.items():
            if key.endswith("names"):
                assert list(array) == list(computed[key])
            else:  # other builds of the JPEG decoder and of dlib round a little differently
                assert_allclose(computed[key], array, atol=0.005 if array.dtype.kind == "f" else 3)


def test_the_gallery(host, tmp_path, monkeypatch):
    monkeypatch.setenv("CHALKNET_FACE_MODELS", str(host.chosen["face_models"]))
    face_gallery.main(out=tmp_path)
    with np.load(tmp_path / "gallery.npz") as written:
        assert_same(written, "gallery.npz")


def test_the_portraits(host):
    computed = face_gallery.portrait_arrays(
        finder_in(host.chosen["face_models"]), reference("faces")
    )
    assert_same(computed, "descriptors.npz")
