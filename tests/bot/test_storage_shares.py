"""How servers share the host's storage."""

from dataclasses import replace

import pytest

from bot.service.service import Service
from tests.bot.classes.helpers import everything
from tests.support.classroom import inline_service
from tests.support.requests import ask

LIMIT = 2 * 2**20


@pytest.fixture
async def service(any_database, host):
    async with inline_service(any_database, host) as service:
        yield Service(replace(service.resources, storage_bytes=LIMIT), rate_limited=False)


async def trains(service, server, user, runs):
    """Each run has about 120 KB of weights."""
    lines = ["/layers 120,120", *(f"/train {epochs}" for epochs in range(1, runs + 1))]
    return all([(await ask(service, line, server=server, user=user)).ok for line in lines])


async def test_the_server_that_uses_most_loses_its_undo_steps_first(service):
    assert await trains(service, "small", "ada", 2)
    for number in range(4):
        assert await trains(service, "large", f"u{number}", 6)
    assert (await ask(service, "/undo", server="small")).results.get("run") == 1


async def test_a_full_server_leaves_room_for_others(service):
    assert await trains(service, "small", "ada", 2)
    filled = [await trains(service, "large", f"u{number}", 1) for number in range(20)]
    assert filled[0] and not filled[-1]
    assert await trains(service, "new", "bo", 1)
    assert (await ask(service, "/undo", server="small")).results.get("run") == 1
    assert sum(row[4] for row in everything(service)["arrays"]) <= LIMIT


async def test_a_small_server_takes_its_room_from_the_largest(service):
    for number in range(3):
        assert await trains(service, "large", f"u{number}", 6)
    assert await trains(service, "small", "ada", 5)
    undone = [(await ask(service, "/undo", server="small")).results.get("run") for _ in range(4)]
    assert undone == [4, 3, 2, 1]
