"""From a photo to 128 numbers, with dlib and its two model files."""

import bz2
import hashlib
import io
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.copies import passes
from lessons.kit.lab import Download, DownloadFailed, Host
from lessons.kit.reply import Button, Refusal

SETTING = "face_models"
MAKER = "https://github.com/davisking/dlib-models/raw/master"
LANDMARKS = "shape_predictor_5_face_landmarks.dat"
DESCRIPTORS = "dlib_face_recognition_resnet_model_v1.dat"
# SHA-256 of the unpacked files.
SUMS = {
    LANDMARKS: "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    DESCRIPTORS: "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
}
PHOTO_SIDE = 800
CROP_SIDE = 150


def models_folder(host: Host) -> Path:
    return host.chosen.get(SETTING) or host.data_dir / "face-models"


def are_sound(folder: Path) -> bool:
    """Checks the models' checksums. Other models' numbers wouldn't match the bundled ones."""
    return all(passes(folder / name, _has_its_sum) for name in SUMS)


def _has_its_sum(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == SUMS[path.name]


def _has_files(host: Host) -> bool:
    """Tells whether the data folder has both files. A host's own folder never counts."""
    return SETTING not in host.chosen and all(
        os.path.lexists(models_folder(host) / name) for name in SUMS
    )


def download_models(host: Host, address: str = MAKER) -> Path:
    """Fetches each file that is missing or wrong, and returns their folder.

    A file gets its name only once its sum is right. Raises DownloadFailed.
    """
    import pooch

    folder = models_folder(host)
    for name, wanted in SUMS.items():
        url = f"{address}/{name}.bz2"
        try:
            pooch.retrieve(url, f"sha256:{wanted}", name, folder, downloader=_fetch_and_unpack)
        except (OSError, ValueError) as error:
            raise DownloadFailed(
                f"Could not get {url}: {error}\nTry again, or unpack that file into {folder}."
            ) from error
    return folder


def _fetch_and_unpack(url: str, output_file: str, owner: Any) -> None:
    import pooch

    packed = io.BytesIO()
    pooch.HTTPDownloader(timeout=30)(url, packed, owner)
    Path(output_file).write_bytes(bz2.decompress(packed.getvalue()))


class Face(NamedTuple):
    boxes: Array  # (faces found, 4): left, top, right, bottom. The first is the one described
    landmarks: Array  # (5, 2): x and y of the eyes' corners and the base of the nose
    crop: Array  # (150, 150, 3)
    descriptor: Array  # (128,)


class Finder:
    def __init__(self, folder: Path) -> None:
        try:
            import dlib
        except ImportError:
            raise _missing("install Chalknet's `faces` extra, then run `chalknet models`") from None
        if not are_sound(folder):
            raise _missing("run `chalknet models`, as its two model files are missing or damaged")
        self._detect = dlib.get_frontal_face_detector()
        self._find_landmarks = dlib.shape_predictor(str(folder / LANDMARKS))
        self._align = dlib.get_face_chip
        self._network = dlib.face_recognition_model_v1(str(folder / DESCRIPTORS))

    def find(self, photo: Array) -> Face | None:
        """Finds the largest face. Doubling the photo's size lets the detector see small ones."""
        found = sorted(self._detect(photo, 1), key=lambda box: -box.area())
        if not found:
            return None
        landmarks = self._find_landmarks(photo, found[0])
        crop = self._align(photo, landmarks, CROP_SIDE)
        return Face(
            np.array([(box.left(), box.top(), box.right(), box.bottom()) for box in found]),
            np.array([(point.x, point.y) for point in landmarks.parts()]),
            crop,
            self.describe(crop),
        )

    def describe(self, crop: Array) -> Array:
        return np.array(self._network.compute_face_descriptor(crop), np.float32)


@cache
def finder_in(folder: Path) -> Finder:
    """Loads the models once, as that is slow. A failure isn't cached, so a repair works at once."""
    return Finder(folder)


def _missing(remedy: str) -> Refusal:
    return Refusal(
        f"That needs the live face scanner. Whoever runs this bot must {remedy}. "
        "The gallery and every step of the lesson work without it.",
        Button.typing("/inspect gallery"),
    )


def _problem(host: Host) -> str | None:
    try:
        finder_in(models_folder(host))
    except Refusal as missing:
        return f"Learners can't scan their own photos. {missing}"
    return None


FACE_MODELS = Download(
    "the face models",
    SETTING,
    is_ready=lambda host: are_sound(models_folder(host)),
    fetch=download_models,
    problem=_problem,
    has_files=_has_files,
)
