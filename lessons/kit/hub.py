"""Gets a model's files from the Hugging Face hub."""

from collections.abc import Iterable
from pathlib import Path

from lessons.kit.lab import DownloadFailed, Host


def model_folder(
    host: Host, setting: str, model: str, revision: str, names: Iterable[str], scratch: Path
) -> Path:
    """Returns the folder that the host's setting names, or else downloads the files to `scratch`.

    The client draws its progress bars on standard error.
    """
    if folder := host.chosen.get(setting):
        return folder
    from huggingface_hub import hf_hub_download

    try:
        for name in names:
            hf_hub_download(model, name, revision=revision, local_dir=scratch)
    except Exception as error:  # the client and its HTTP library share no base class
        raise DownloadFailed(f"The Hugging Face hub didn't give {model}: {error}") from error
    return scratch
