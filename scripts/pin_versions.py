"""Writes constraints.txt from the packages that are installed. Run it in a fresh environment."""

import sys
from collections.abc import Collection, Iterable
from importlib.metadata import Distribution, distributions
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HEADER = "# The versions that CI tests. Made by scripts/pin_versions.py.\n"
CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"
LEFT_OUT = ("chalknet", "pip", "setuptools")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = (("linux", "Linux", "posix"), ("darwin", "Darwin", "posix"), ("win32", "Windows", "nt"))
# Only another Python or system installs these, so their versions are chosen here.
ELSEWHERE = {
    "appnope": "1.0.0",  # ipykernel, on macOS
    "async-timeout": "5.0.1",  # redis, before Python 3.11.3
    "audioop-lts": "0.3.1",  # discord.py, from Python 3.13
    "colorama": "0.4.6",  # on Windows
}


def unpinned(packages: Iterable[Distribution], pinned: Collection[str]) -> set[str]:
    """Names what the packages need, on any supported Python and system, that has no pin."""
    places = [
        {"python_version": python, "python_full_version": f"{python}.0", "extra": ""}
        | {"sys_platform": platform, "platform_system": system, "os_name": family}
        for python, (platform, system, family) in product(PYTHONS, SYSTEMS)
    ]
    needed = {
        canonicalize_name(need.name)
        for package in packages
        for need in map(Requirement, package.requires or ())
        if need.marker is None or any(map(need.marker.evaluate, places))
    }
    return set(needed - {canonicalize_name(name) for name in (*pinned, *LEFT_OUT)})


if __name__ == "__main__":
    # A local label such as +cpu names one machine's build.
    installed = {each.name.lower(): each.version.partition("+")[0] for each in distributions()}
    versions = ELSEWHERE | installed
    if missing := unpinned(distributions(), versions):
        sys.exit(f"Give these a version in ELSEWHERE: {', '.join(sorted(missing))}")
    pins = [f"{name}=={versions[name]}\n" for name in sorted(versions) if name not in LEFT_OUT]
    CONSTRAINTS.write_text(HEADER + "".join(pins))
