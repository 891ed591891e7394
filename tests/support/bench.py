"""One learner in a lesson, without the service: quick enough for many runs."""

from pathlib import Path

import numpy as np

from lessons.catalog import built_in
from lessons.kit.commands.line import write_line
from lessons.kit.lab import Host
from lessons.kit.script.perform import render
from lessons.kit.script.walk import Walker


class Bench(Walker):
    def __init__(self, host=None, *, lesson="dropout", **defaults):
        lesson = built_in().lessons[lesson].with_defaults(**defaults)
        super().__init__(lesson, host or Host(Path()))

    def do(self, *lines):
        """The last line's outcome. Nothing is drawn."""
        return [self.run(line) for line in lines][-1]

    def see(self, *lines):
        """The last line's reply, drawn. Its state must survive saving, and its buttons parse."""
        outcome = self.do(*lines)
        assert self.lesson.restore(self.state.model_dump_json()) == self.state
        for offer in filter(None, [*outcome.buttons, outcome.try_next]):
            if not offer.line.startswith(("?", "/apply ")):  # forms are the service's
                self.lesson.read(offer.line)
        return render(self.lesson, outcome)


def write_flats(folder, target="rent", seed=0):
    """Saves a small table, and returns the line that uploads it."""
    rng, path = np.random.default_rng(seed), folder / f"flats{seed}.csv"
    rows = [
        f"{area:.1f},{rng.choice(['north', 'south', 'west'])},{9 * area + rng.normal(0, 150):.1f}"
        for area in rng.uniform(30, 120, 80)
    ]
    path.write_text("\n".join(["area,district,rent", *rows]), encoding="utf-8")
    return write_line("upload", file=path, target=target)
