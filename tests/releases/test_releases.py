"""What each release stored must open, whole, in this one."""

import json
import shutil
from pathlib import Path

import pytest

from lessons.catalog import built_in
from tests.bot.classes.helpers import MONDAY
from tests.support.classroom import Classroom, inline_service


def assert_still_has(now, then):
    """A later release may add results and steps, and another processor rounds differently."""
    if isinstance(then, dict):
        for name, value in then.items():
            if name == "steps" and "steps_done" in then:
                assert now[name] >= value
            else:
                assert_still_has(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_still_has(*pair)
    else:
        assert now == (pytest.approx(then, rel=1e-3, abs=1e-6) if isinstance(then, float) else then)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
async def test_learners_see_what_they_saw(release, database_place, host, ready):
    ready(built_in().lessons["embeddings-3d"])
    shutil.copy(Path(__file__).with_name(f"{release}.db"), database_place)
    seen = json.loads(Path(__file__).with_name(f"{release}.json").read_text())
    async with inline_service(database_place, host) as service:
        service.resources.clock.set(MONDAY)
        for lines, results in seen:
            assert_still_has((await Classroom(service).do(*lines)).results, results)
