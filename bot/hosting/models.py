"""`chalknet models`."""

import sys
from collections.abc import Callable

from lessons.catalog import built_in
from lessons.is_it_einstein.finder import download_models
from lessons.kit.lab import DownloadFailed, Host


def fetch_models(host: Host) -> bool:
    """Returns whether all are there. One that fails doesn't stop the others."""
    wanted: dict[str, Callable[[Host], object]] = {"the face models": download_models}
    for lab in built_in().labs.values():
        if lab.download and not lab.download.is_ready(host):
            wanted[lab.download.title] = lab.download.fetch
    complete = True
    for title, fetch in wanted.items():
        try:
            fetch(host)
            print(f"Got {title}.")
        except DownloadFailed as error:
            print(error, file=sys.stderr)
            complete = False
    return complete
