"""Gets a model's files from the Hugging Face hub, going on from where a download broke off.

The client's own hf_hub_download() discards what it has when it fails.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from lessons.kit.lab import DownloadFailed, Host

PARTIAL, PAST_THE_END = 206, 416
SUM_LENGTH = 64


@contextmanager
def model_folder(
    host: Host, setting: str, model: str, revision: str, names: Collection[str], scratch: Path
) -> Iterator[Path]:
    """Gives the folder that the host's setting names, or else downloads the files to `scratch`.

    Read them inside. If that fails, other than by the disk's fault, the download is discarded.
    """
    if folder := host.chosen.get(setting):
        yield folder
        return
    from huggingface_hub import hf_hub_url

    try:
        for name in names:
            _download(hf_hub_url(model, name, revision=revision), scratch / name)
    except Exception as error:  # the client and its HTTP library share no base class
        raise DownloadFailed(
            f"The Hugging Face hub didn't give {model}. Check the connection, or set "
            f"CHALKNET_{setting.upper()} to a folder with its {' and '.join(names)}. "
            f"The cause: {error!r}"
        ) from error
    try:
        yield scratch
    except OSError:
        raise
    except Exception:
        for name in names:
            (scratch / name).unlink(missing_ok=True)
        raise


def _download(url: str, file: Path) -> None:
    """Tries again at once for as long as each try gets further."""
    partial = file.with_name(f"{file.name}.partial")
    while not file.exists():
        partial.touch()
        had = partial.stat().st_size
        try:
            stated = _append_rest(url, partial)
        except Exception:
            if partial.stat().st_size <= had:
                raise
        else:
            _check(partial, stated)
            partial.replace(file)


def _check(partial: Path, etag: str) -> None:
    """Discards a large file whose SHA-256 isn't the hub's. Small ones have another kind of tag."""
    with partial.open("rb") as file:
        is_sound = (
            len(etag) != SUM_LENGTH or hashlib.file_digest(file, "sha256").hexdigest() == etag
        )
    if not is_sound:
        partial.unlink()
        raise ValueError(f"{partial.stem} arrived damaged")


def _append_rest(url: str, partial: Path) -> str:
    """Returns the tag that the hub gives the whole file."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers, tqdm  # type: ignore[attr-defined]

    had = partial.stat().st_size
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if had:
        headers["Range"] = f"bytes={had}-"
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT  # for each silence, not for the whole
    with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
        # The hub may redirect to a store, which has tags of its own.
        hub = response.history[0].headers if response.history else response.headers
        etag = hub.get("X-Linked-Etag", "" if response.history else hub.get("ETag", "")).strip('"')
        if had and response.status_code == PAST_THE_END:
            return etag
        response.raise_for_status()
        with (
            partial.open("ab" if response.status_code == PARTIAL else "wb") as file,
            tqdm(  # type: ignore[no-untyped-call]
                desc=partial.stem, initial=file.tell(), unit="B", unit_scale=True, disable=None
            ) as bar,
        ):
            for piece in response.iter_bytes():
                bar.update(file.write(piece))
    return etag
