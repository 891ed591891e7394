"""The replies to /scan."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.is_it_einstein.charts import faces
from lessons.is_it_einstein.finder import Face
from lessons.is_it_einstein.gallery import EINSTEINS, GALLERY, face_of
from lessons.is_it_einstein.scanner import LAST_PLACE, UNSURE_UP_TO, Scanner, as_shown
from lessons.is_it_einstein.views.scanner import distance_figure, threshold_figure
from lessons.kit.explained import Figure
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
    figures = [distance_figure(scanner, "Distance", distance), threshold_figure(scanner)]
    figures.append(Figure("Verdict", answer.upper(), finding))
    if subject.name and subject.changes:
        unchanged = scanner.distance(face_of(subject.name))
        lines.append(f"Unchanged, it is at {unchanged:.3f}.")
        figures.append(distance_figure(scanner, "Distance of the unchanged photo", unchanged))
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
        figures=figures,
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
    how = "The detector looked all over the photo, and no part was shaped enough like a face."
    alt = "The photo, in which no face was found."
    try_next = Suggestion("See the kind of photo that works.", "/scan einstein")
    if subject.name:  # only turning it can hide a face of the gallery
        try_next = Suggestion("Scan it upright.", f"/scan {subject.name}")
    return Outcome(
        text=text if subject.name else f"{text}\nI didn't keep your photo.",
        results=scanner.settings() | {"verdict": "no face", "distance": None, "faces": 0},
        figures=[Figure("Faces found", "No face", how)],
        pictures=[Picture(alt, lambda: faces.no_face(photo))],
        try_next=try_next,
    )


def with_map(outcome: Outcome, crop: Array, changes: Array) -> Outcome:
    row, column = np.unravel_index(np.abs(changes).argmax(), changes.shape)
    most = with_minus(f"{changes[row, column]:+.3f}")
    finding = f"Covering row {row + 1}, column {column + 1} changes the distance most, by {most}."
    how = (
        f"The face was scanned {changes.size} more times, each with one square covered. This is "
        f"the distance with row {row + 1}, column {column + 1} covered, minus that without a cover."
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
        figures=[*outcome.figures, Figure("Largest change in distance", most, how)],
        pictures=[chart, *outcome.pictures],
        try_next=Suggestion("Cover a whole part.", "/scan einstein cover:eyes"),
    )


def with_fixed_key(outcome: Outcome, scanner: Scanner, has_map: bool) -> Outcome:
    """A chart's key is stored, so that of a learner's photo mustn't depend on the photo.

    The first chart's key covers them all, since their number tells whether a face was found.
    """

    def keyed(place: int, picture: Picture) -> Picture:
        key = () if place else faces.key_of_any_scan(scanner.on_pixels, has_map)
        return picture._replace(draw=lambda: picture.draw()._replace(key=key))

    return replace(outcome, pictures=[keyed(*each) for each in enumerate(outcome.pictures)])
