"""constraints.txt covers the Pythons and systems that it wasn't made on."""

from importlib.metadata import distributions

from scripts.pin_versions import CONSTRAINTS, ELSEWHERE, unpinned

PINS = dict(line.split("==") for line in CONSTRAINTS.read_text().splitlines()[1:])


def test_all_that_a_pinned_package_needs_anywhere_is_pinned():
    # PyTorch's builds differ in the GPU libraries that they need, and only tests use it.
    ours = [each for each in distributions() if each.name.lower() in PINS.keys() - {"torch"}]
    assert "discord.py" in {each.name for each in ours}
    assert unpinned(ours, PINS) == set()


def test_the_pins_for_elsewhere_are_in_the_file():
    assert ELSEWHERE.keys() <= PINS.keys()
