import asyncio

import pytest

from bot.work import queue
from bot.work.fairness import FairSlots, Waiter
from tests.support.classroom import inline_service
from tests.support.processes import until
from tests.support.requests import HeldWorkers, Recorder, ask


def order_of(waiters):
    slots, first = FairSlots(lambda: 1), Waiter("other", 0)
    for waiter in (first, *waiters):
        slots.join(waiter)
    order, running = [], first
    while len(order) < len(waiters):
        slots.leave(running)
        (running,) = [each for each in waiters if each.granted.is_set() and each not in order]
        order.append(running)
    return [waiters.index(waiter) for waiter in order]


def test_a_light_job_overtakes_a_heavy_one_but_not_for_ever():
    assert order_of([Waiter("a", 5, 0), Waiter("a", 0.1, 1), Waiter("a", 0.1, 100)]) == [1, 0, 2]


def test_a_busy_server_does_not_hold_up_a_quiet_one():
    busy = [Waiter("busy", 0.1, arrived) for arrived in range(20)]
    assert order_of([*busy, Waiter("quiet", 0.1, 99)]).index(20) <= 1


def test_heavy_jobs_leave_a_worker_for_light_ones():
    slots, waiters = FairSlots(lambda: 2), [Waiter("a", 9), Waiter("b", 9), Waiter("a", 0.1)]
    for waiter in waiters:
        slots.join(waiter)
    assert [waiter.granted.is_set() for waiter in waiters] == [True, False, True]


@pytest.fixture
async def held(database_place, host, monkeypatch):
    monkeypatch.setattr(queue, "STATUS_SECONDS", 0.01)
    workers = HeldWorkers(host)
    async with inline_service(database_place, host, workers=workers) as service:
        yield service, workers


async def test_a_long_job_shows_its_place_and_progress_and_can_be_cancelled(held):
    service, workers = held
    working, waiting = Recorder(), Recorder()
    first = ask(service, "/dropout 0.1", working)
    await until(lambda: working.statuses)
    second = ask(service, "/dropout 0.2", waiting, user="bo")
    await until(lambda: waiting.statuses)
    assert "25% done" in working.statuses[-1].text
    assert "number 1 in the queue" in waiting.statuses[-1].text

    assert not (await ask(service, "/cancel", user="cy")).ok
    assert (await ask(service, working.statuses[-1].buttons[0].line)).ok
    assert "Cancelled" in (await first).text
    workers.go.set()
    assert (await second).results["dropout"] == 0.2
    assert (await ask(service, "/show")).results["dropout"] == 0


async def test_help_glossary_and_quiz_do_not_queue(held):
    service, workers = held
    training = ask(service, "/train 5")
    for line in ("/help", "/glossary loss", "/quiz", "/answer a"):
        assert (await ask(service, line)).ok
    assert not training.done()
    workers.go.set()
    assert (await training).ok


async def test_a_full_queue_refuses_before_deferring_and_spares_other_servers(held):
    service, workers = held
    service.resources.queue.capacity = 4
    accepted = [ask(service, "/show", user=name) for name in "ab"]
    await until(lambda: len(service.resources.queue) == 2)
    listener = Recorder()
    assert (await ask(service, "/show", listener, user="c")).text == queue.FULL
    assert listener.deferred == []
    accepted.append(ask(service, "/show", server="2"))
    await until(lambda: len(service.resources.queue) == 3)
    workers.go.set()
    assert all(reply.ok for reply in await asyncio.gather(*accepted))


async def test_no_job_outlives_its_token(held, monkeypatch):
    service, workers = held
    monkeypatch.setattr(queue, "LIFETIME_SECONDS", 0.2)
    late = await asyncio.gather(
        *(ask(service, "/dropout 0.5", user=name) for name in ("ada", "bo"))
    )
    assert [reply.text for reply in late] == [queue.EXPIRED] * 2
    monkeypatch.setattr(queue, "LIFETIME_SECONDS", 600)
    workers.go.set()
    assert (await ask(service, "/show")).results["dropout"] == 0


async def test_waiting_jobs_cannot_fill_the_memory(held, monkeypatch):
    service, workers = held
    workers.go.set()
    await ask(service, "/train 5")
    monkeypatch.setattr(queue, "CAPACITY_BYTES", 100)
    assert (await ask(service, "/show")).text == queue.FULL
    assert (await ask(service, "/show", user="one with no arrays")).ok
