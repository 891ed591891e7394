"""A learner's scanner: what it looks at, its verdict, and how it fares on the bundled faces."""

from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.arrays import Array
from engine.embeddings.one_class import (
    Head,
    autoencoder_for,
    fit_autoencoder,
    fit_mean,
    leave_one_out,
    threshold_from,
)
from engine.mlp.parameters import Network
from lessons.is_it_einstein.finder import CROP_SIDE, Face
from lessons.is_it_einstein.gallery import EINSTEINS, GALLERY, face_of, portraits, strangers
from lessons.is_it_einstein.state import FaceState, Training
from lessons.kit.lab import Turn

# A face up to a sixth beyond the threshold is `unsure`.
UNSURE_UP_TO = 7 / 6
LAST_PLACE = 0.001  # of a distance, as replies show it
PIXEL_SIDE = 24
MARGIN = 15  # of the crop, left out so that there is room to shift
SHIFT = 8
SHIFTS = list(product((-SHIFT, 0, SHIFT), repeat=2))


def as_shown(distance: float) -> float:
    return round(float(distance), 3)


def pixels_of(crop: Array, down: int = 0, across: int = 0) -> Array:
    """Shrinks a crop to grey pixels, scaled so that all black and all white are 1 apart."""
    left, top, side = MARGIN + across, MARGIN + down, CROP_SIDE - 2 * MARGIN
    part = Image.fromarray(crop).convert("L").crop((left, top, left + side, top + side))
    small = part.resize((PIXEL_SIDE, PIXEL_SIDE), Image.Resampling.BOX)
    return np.asarray(small, float).ravel() / (255 * PIXEL_SIDE)


def examples_of(state: FaceState) -> Array:
    """Returns the examples that the head learns from, which are all of Einstein."""
    if state.scanner == "pixels":
        return np.array([pixels_of(face_of(state.copies_of).crop, *shift) for shift in SHIFTS])
    return portraits().descriptors[np.subtract(state.portraits, 1)].astype(float)


@dataclass(frozen=True)
class Scanner:
    state: FaceState
    head: Head
    left_out: Array  # each example's distance from a head that learned without it

    @property
    def on_pixels(self) -> bool:
        return self.state.scanner == "pixels"

    @property
    def own_threshold(self) -> float:
        return threshold_from(self.left_out)

    @property
    def threshold(self) -> float:
        chosen = self.state.threshold
        return self.own_threshold if chosen == "auto" else chosen

    @property
    def unsure_up_to(self) -> float:
        return self.threshold * UNSURE_UP_TO

    def numbers(self, face: Face) -> Array:
        return pixels_of(face.crop) if self.on_pixels else face.descriptor

    def distance(self, face: Face) -> float:
        return float(self.head.distances(self.numbers(face)[None])[0])

    def verdict(self, distance: float) -> str:
        """Says yes, unsure or no. It rounds as replies do, so that a learner can check it."""
        if as_shown(distance) <= as_shown(self.threshold):
            return "yes"
        return "unsure" if as_shown(distance) <= as_shown(self.unsure_up_to) else "no"

    def settings(self) -> dict[str, object]:
        saved = self.state.model_dump(include={"seed", "scanner", "portraits", "copies_of"})
        return saved | {
            "head": self.state.head,
            "examples": len(self.left_out),
            "threshold": self.threshold,
            "own_threshold": as_shown(self.own_threshold),
            "unsure_up_to": self.unsure_up_to,
            "automatic": self.state.threshold == "auto",
        }


def plain_scanner(state: FaceState) -> Scanner:
    """Makes the scanner whose head is the examples' average."""
    examples = examples_of(state)
    return Scanner(state, fit_mean(examples), leave_one_out(examples, fit_mean))


def load_scanner(turn: Turn[FaceState]) -> Scanner:
    state = turn.state
    if state.autoencoder is None:
        return plain_scanner(state)
    examples = examples_of(state)
    saved = turn.arrays.get(state.autoencoder.arrays)
    network = Network.zeros(autoencoder_for(examples), runs=1)
    network.flat[...] = saved["flat"]
    return Scanner(state, Head(examples.mean(axis=0), network), saved["left_out"])


def train_autoencoder(turn: Turn[FaceState], epochs: int) -> Training:
    """Trains on all the examples, and again without each of them to find the threshold."""
    state, examples, done = turn.state, examples_of(turn.state), count(1)

    def fit(chosen: Array) -> Head:
        head = fit_autoencoder(chosen, epochs, state.rng("autoencoder"))
        turn.report(next(done) / (len(examples) + 1))
        return head

    network = fit(examples).autoencoder
    assert network is not None
    arrays = turn.arrays.put(flat=network.flat, left_out=leave_one_out(examples, fit))
    return Training(epochs=epochs, seed=state.seed, arrays=arrays)


class Trial(NamedTuple):
    name: str
    is_einstein: bool
    distance: float
    verdict: str

    @property
    def is_error(self) -> bool:
        """Whether the verdict is wrong. For Einstein, `unsure` counts as a false reject."""
        return (self.verdict == "yes") != self.is_einstein


def _trial(scanner: Scanner, name: str, is_einstein: bool, distance: float) -> Trial:
    return Trial(name, is_einstein, float(distance), scanner.verdict(distance))


def gallery_trials(scanner: Scanner) -> list[Trial]:
    return [
        _trial(scanner, name, name in EINSTEINS, scanner.distance(face_of(name)))
        for name in GALLERY
    ]


def portrait_trials(scanner: Scanner) -> list[Trial]:
    """Judges each of the six portraits by a head that learned without it."""
    names, descriptors = portraits()
    distances = scanner.head.distances(descriptors)
    distances[[number - 1 for number in scanner.state.portraits]] = scanner.left_out
    return [_trial(scanner, name, True, far) for name, far in zip(names, distances, strict=True)]


def all_trials(scanner: Scanner) -> list[Trial]:
    """Judges every bundled face. The pixel scanner gets only the gallery, which has pixels."""
    gallery = gallery_trials(scanner)
    if scanner.on_pixels:
        return [trial for trial in gallery if trial.name != scanner.state.copies_of]
    names, descriptors = strangers()
    others = zip(names, scanner.head.distances(descriptors), strict=True)
    return [
        *gallery,
        *portrait_trials(scanner),
        *(_trial(scanner, name, False, distance) for name, distance in others),
    ]


def tally(trials: list[Trial]) -> dict[str, float]:
    his = [trial for trial in trials if trial.is_einstein]
    others = [trial for trial in trials if not trial.is_einstein]
    return {
        "einstein_photos": len(his),
        "other_photos": len(others),
        "false_rejects": sum(trial.is_error for trial in his),
        "false_accepts": sum(trial.is_error for trial in others),
        "farthest_einstein": max(trial.distance for trial in his),
        "nearest_other": min(trial.distance for trial in others),
    }
