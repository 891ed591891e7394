"""Works out the crops and descriptors that #is-it-einstein bundles. It needs the `faces` extra.

    python scripts/face_gallery.py [--portraits FOLDER] [--out FOLDER]

The models are those of `chalknet models`, or those in CHALKNET_FACE_MODELS.
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from bot.settings import Settings
from lessons.is_it_einstein.finder import PHOTO_SIDE, Face, Finder, models_folder
from lessons.is_it_einstein.gallery import FOLDER, GALLERY
from lessons.kit.commands.values import Upload
from lessons.kit.images import read_image
from lessons.kit.reply import Refusal

BUNDLE = Path(str(FOLDER))


def face_in(finder: Finder, path: Path) -> Face:
    face = finder.find(read_image(Upload(name=path.name, data=path.read_bytes()), PHOTO_SIDE))
    if face is None:
        raise Refusal(f"There is no face in {path}.")
    return face


def gallery_arrays(finder: Finder) -> dict[str, Any]:
    return {
        f"{name}.{part}": array
        for name in GALLERY
        for part, array in face_in(finder, BUNDLE / f"{name}.jpg")._asdict().items()
    }


def portrait_arrays(finder: Finder, folder: Path) -> dict[str, Any]:
    arrays = {}
    for group in ("einstein", "others"):
        if not (paths := sorted((folder / group).glob("*.jpg"))):
            raise Refusal(f"There is no .jpg file in {folder / group}.")
        arrays[group] = np.array([face_in(finder, path).descriptor for path in paths])
        arrays[f"{group}_names"] = np.array([path.stem for path in paths])
    return arrays


def main(
    portraits: Annotated[
        Path | None, typer.Option(help="Also describe the portraits in its einstein/ and others/")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where to write")] = BUNDLE,
) -> None:
    try:
        finder = Finder(models_folder(Settings().host))
        archives = {"gallery.npz": gallery_arrays(finder)}
        if portraits:
            archives["descriptors.npz"] = portrait_arrays(finder, portraits)
    except Refusal as refusal:
        raise SystemExit(refusal.text) from None
    for name, arrays in archives.items():
        np.savez_compressed(out / name, **arrays)
        print(f"Wrote {out / name}")


if __name__ == "__main__":
    typer.run(main)
