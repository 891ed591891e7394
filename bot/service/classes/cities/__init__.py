"""Large cities and their time zones. CREDITS.md says whose data it is."""

import csv
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

UNACCENTED = str.maketrans("łøđı", "lodi")  # letters that Unicode doesn't take apart


class City(NamedTuple):
    label: str
    thousands: int  # of people
    zone: str


def name_key(name: str) -> str:
    """Equal for `São Paulo` and `sao_paulo`."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(UNACCENTED)
    return "".join(filter(str.isalnum, letters))


@cache
def cities() -> dict[str, list[City]]:
    """Largest first, by the key of the name, alone or followed by the country or US state."""
    found = defaultdict(list)
    with (files(__name__) / "cities.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            city = City(f"{row['name']}, {row['region']}", int(row["thousands"]), row["zone"])
            name = name_key(row["name"])
            found[name].append(city)
            for region in (row["region"], row["code"], *(["UK"] if row["code"] == "GB" else [])):
                found[f"{name},{name_key(region)}"].append(city)
    return dict(found)
