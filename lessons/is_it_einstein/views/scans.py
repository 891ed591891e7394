"""The replies to /scan."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.is_it_einstein.charts import faces
from lessons.is_it_einstein.finder import Face
from lessons.is_it_einstein.gallery import EINSTEINS, GALLERY, face_of
from lessons.is_it_einstein.scanner import LAST_PLACE, UNSURE_UP_TO, Scanner, as_shown
from lessons.kit.lab import Outcome, Picture, Suggestion
from lessons.kit.text import with_minus

HEADLINES = {"yes": "YES: it takes this for Einstein.", "unsure": "UNSURE.", "no": "NO."}
PRIVACY = "Your photo was compared with Einstein only. I kept neither it nor its numbers."


class Subject(NamedTuple):
    name: str | None  # in the gallery; a learner's own photo has none
    changes: list[str]

    @property
    def label(self) -> str:
        return ", ".join([f"`{self.name}`" if self.name else "your photo", *self.changes])


def verdict(scanner: Scanner, subject: Subject, photo: Array, face: Face) -> Outcome:
    distance = scanner.distance(face)
    answer = scanner.verdict(distance)
    place = {"yes": "within", "unsure": "just beyond", "no": "well beyond"}[answer]
    finding = f"Its distance is {distance:.3f}, {place} the threshold of {scanner.threshold:.3f}."
    lines = [f"**{HEADLINES[answer]}** I scanned {subject.label}. {finding}"]
    if subject.name and subject.changes:
        lines.append(f"Unchanged, it is at {scanner.distance(face_of(subject.name)):.3f}.")
    if len(face.boxes) > 1:
        lines.append(
            f"The detector marked {len(face.boxes)} possible faces. I scanned only the largest, "
            "in the solid box."
        )
    if not subject.name:
        lines.append(PRIVACY)
    alt = f"The face found, its aligned crop, its numbers, and the verdict: {answer}. {finding}"
    return Outcome(
        text="\n".join(lines),
        results=scanner.settings()
        | {"verdict": answer, "distance": distance, "faces": len(face.boxes)}
        | {
            "is_einstein": subject.name in EINSTEINS if subject.name else None,
            "clear_distance": scanner.distance(face_of("einstein")),
            "curie_distance": scanner.distance(face_of("curie")),
        }
        # From about this threshold upwards, the verdict is no longer `no`.
        | {"unsure_from": as_shown(distance / UNSURE_UP_TO + LAST_PLACE / 2)},
        pictures=[Picture(alt, lambda: faces.stages(scanner, photo, face))],
        try_next=_next_after(subject),
    )


def _next_after(subject: Subject) -> Suggestion:
    if subject.name is None:
        return Suggestion("See how far such a scanner can be trusted.", "/inspect limits")
    if subject.changes:
        return Suggestion("See which parts of the face matter.", f"/scan {subject.name} map:yes")
    following = GALLERY[(GALLERY.index(subject.name) + 1) % len(GALLERY)]
    return Suggestion("Try another face.", f"/scan {following}")


def no_face(scanner: Scanner, subject: Subject, photo: Array) -> Outcome:
    text = (
        f"**No face found** in {subject.label}, so there is nothing to compare. The detector "
        "needs a face that is upright, seen from the front, and not too small."
    )
    alt = "The photo, in which no face was found."
    try_next = Suggestion("See the kind of photo that works.", "/scan einstein")
    if subject.name:  # only turning it can hide a face of the gallery
        try_next = Suggestion("Scan it upright.", f"/scan {subject.name}")
    return Outcome(
        text=text if subject.name else f"{text}\nI didn't keep your photo.",
        results=scanner.settings() | {"verdict": "no face", "distance": None, "faces": 0},
        pictures=[Picture(alt, lambda: faces.no_face(photo))],
        try_next=try_next,
    )


def with_map(outcome: Outcome, crop: Array, changes: Array) -> Outcome:
    row, column = np.unravel_index(np.abs(changes).argmax(), changes.shape)
    finding = (
        f"Covering row {row + 1}, column {column + 1} changes the distance most, by "
        + with_minus(f"{changes[row, column]:+.3f}.")
    )
    chart = Picture(
        f"The face under a grid of changes in distance. {finding}",
        lambda: faces.what_matters(crop, changes),
        "map.png",
    )
    return replace(
        outcome,
        text=f"{outcome.text}\n**What matters:** I covered each square in turn. {finding}",
        results={**outcome.results, "map": changes},
        pictures=[chart, *outcome.pictures],
        try_next=Suggestion("Cover a whole part.", "/scan einstein cover:eyes"),
    )
