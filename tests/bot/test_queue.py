import asyncio

import pytest

from bot.service.request import IncomingFile
from bot.work import queue
from bot.work.fairness import FairSlots, Waiter
from bot.work.jobs import Job
from bot.work.queue import CANCELLED
from bot.work.shareable import is_shareable
from lessons.catalog import built_in
from lessons.kit.cost import BUDGET_MEGABYTES
from lessons.kit.lab import LabState
from lessons.kit.script.perform import cost_of
from tests.support.checks import refused_by
from tests.support.classroom import Classroom, inline_service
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


@pytest.mark.parametrize(("slow", "lighter"), [(9, 0.1), (9, 0.7), (0.7, 0.1)])
def test_slow_jobs_leave_a_worker_for_lighter_ones(slow, lighter):
    slots = FairSlots(lambda: 2)
    waiters = [Waiter("a", slow), Waiter("b", slow), Waiter("a", lighter)]
    for waiter in waiters:
        slots.join(waiter)
    assert [waiter.granted.is_set() for waiter in waiters] == [True, False, True]


def test_a_light_job_passes_a_long_line_of_overdue_ones_which_still_move():
    slots, line = FairSlots(lambda: 2), [Waiter("a", 0.4, 0) for _ in range(30)]
    light = [Waiter("a", 0.1, 100) for _ in range(3)]
    for waiter in (*line, *light):
        slots.join(waiter)
    for waiter in (*line[:2], light[0]):
        slots.leave(waiter)
    assert [each.granted.is_set() for each in light] == [True, True, False]
    assert [each.granted.is_set() for each in line[2:4]] == [True, False]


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
    assert (await first).text == CANCELLED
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


async def test_equal_jobs_are_worked_out_once_and_survive_a_cancel(held):
    service, workers = held
    listeners = {name: Recorder() for name in ("ada", "bo", "cy")}
    ada, *others = (ask(service, "/train 200", each, user=name) for name, each in listeners.items())
    await until(lambda: all(each.statuses for each in listeners.values()))
    await ask(service, "/cancel")
    assert (await ada).text == queue.CANCELLED
    workers.go.set()
    await ask(service, "/show", user="di")  # a count that training doesn't read
    replies = [*await asyncio.gather(*others), await ask(service, "/train epochs:200", user="di")]
    assert [job.command for job in workers.begun] == ["train", "show"]
    assert replies[0].results == replies[1].results == replies[2].results
    assert (await ask(service, "/show", user="di")).results["run"] == 1
    await ask(service, "/undo", user="di")
    assert (await ask(service, "/train 200", user="di")).results["run"] == 2


async def test_a_job_that_all_have_cancelled_starts_afresh(held):
    service, workers = held
    first = ask(service, "/train 200")
    await until(lambda: workers.begun)
    await ask(service, "/cancel")
    await first
    workers.go.set()
    assert (await ask(service, "/train 200")).ok
    assert len(workers.begun) == 2


async def test_the_store_of_results_is_bounded(database_place, host, monkeypatch):
    monkeypatch.setattr(queue, "RESULTS_BYTES", 1000)
    workers = HeldWorkers(host)
    workers.go.set()
    async with inline_service(database_place, host, workers=workers) as service:
        assert all([(await ask(service, "/train 200", user=name)).ok for name in "ab"])
    assert len(workers.begun) == 2


@pytest.fixture
def table(tmp_path):
    rows = "".join(f"{n % 7},{n % 5},{n % 7 + n % 5 * 0.37}\n" for n in range(60))
    (path := tmp_path / "table.csv").write_text(f"a,b,y\n{rows}")
    return path


async def test_nothing_is_shared_once_a_learner_has_a_table(held, table):
    service, workers = held
    workers.go.set()
    lines = f'/upload file:"{table}" target:y', "/train 2", "/dataset moons", "/reset", "/show"
    await Classroom(service).do("/show", *lines)
    assert [bool(job.share_key) for job in workers.begun] == [True] + [False] * len(lines)


@pytest.mark.parametrize(
    ("name", "changes", "line", "shared"),
    [
        ("cnn-filters", {}, "/train 3", True),
        ("cnn-filters", {"set_aside": "arrays:" + "0" * 32}, "/train 3", False),
        ("embeddings-3d", {}, "/animate", True),
        ("embeddings-3d", {"shown": ("my", "secret")}, "/animate", False),
        ("embeddings-3d", {"earlier": "my secret"}, "/train 5", False),
        ("embeddings-3d", {}, "/analogy my - own + words", False),
        ("next-word", {}, "/train 3", True),
        ("next-word", {"prompt": (1, 2)}, "/train 3", False),
        ("backpropagation", {"expression": "a*b - c"}, "/animate", False),
        ("dropout", {"class_table": ("arrays:" + "0" * 32, 50, 2, 1)}, "/train 60", False),
        ("dropout", {}, "/predict x1=1 x2=2", False),
    ],
)
def test_only_stock_work_is_shared(name, changes, line, shared):
    lesson = built_in().lessons[name]
    assert is_shareable(lesson, lesson.fresh.changed(**changes), lesson.read(line)) == shared


def test_a_new_job_lab_or_field_is_not_shared_until_it_is_listed():
    assert Job(kind="new").share_key is None
    lesson = built_in().lessons["dropout"]

    class WithNotes(type(lesson.fresh)):
        notes: str = ""

    for state in (LabState(), WithNotes(notes="mine")):
        assert not is_shareable(lesson, state, lesson.read("/show"))


class Attaching(Recorder):
    def __init__(self, data, size=None, slow=False):
        super().__init__()
        self.data, self.size, self.fetches = data, size or len(data), 0
        self.arrives = asyncio.Event()
        if not slow:
            self.arrives.set()

    def attachment(self, typed):
        async def read():
            self.fetches += 1
            await self.arrives.wait()
            return self.data

        return IncomingFile(typed, self.size, read)


@pytest.mark.parametrize(
    "line", ["/upload file:t.csv target:y", "/class dataset file:t.csv target:y"]
)
async def test_a_download_holds_no_worker(held, table, line):
    service, workers = held
    workers.go.set()
    listeners = [Attaching(table.read_bytes(), slow=True) for _ in range(4)]
    sent = [
        ask(service, line, each, user=f"u{number}", manages_server=True)
        for number, each in enumerate(listeners)
    ]
    await until(lambda: all(each.statuses for each in listeners))
    assert [each.fetches for each in listeners] == [1] * 4
    assert (await ask(service, "/dropout 0.2", server="2")).ok
    await ask(service, "/cancel", user="u0")
    assert (await sent[0]).text == CANCELLED
    for each in listeners:
        each.arrives.set()
    await asyncio.gather(*sent)
    assert workers.begun[-1].options["file"].data == table.read_bytes()
    assert [each.fetches for each in listeners] == [1] * 4


async def test_one_servers_downloads_take_only_its_share_of_the_memory(held, table):
    service, workers = held
    line, data = "/upload file:t.csv target:y", table.read_bytes()
    listeners = [Attaching(data, 10 * 2**20, slow=True) for _ in range(20)]
    sent = [ask(service, line, each, user=f"u{number}") for number, each in enumerate(listeners)]
    await until(lambda: all(each.statuses for each in listeners))
    assert sum(each.fetches for each in listeners) == 6
    workers.go.set()
    assert (await ask(service, line, Attaching(data, 10 * 2**20), server="2")).ok
    for each in listeners:
        each.arrives.set()
    assert all(reply.ok for reply in await asyncio.gather(*sent))


@pytest.mark.parametrize(
    ("name", "size", "is_light"),
    [
        ("t.csv", 1000, True),
        ("t.csv", 2**20, True),
        ("t.xlsx", 2**20, False),
        ("t.csv", 9**7, False),
    ],
)
async def test_a_file_is_light_or_heavy_by_its_size(held, table, name, size, is_light):
    service, workers = held
    workers.slots, listener = 2, Attaching(table.read_bytes(), size)
    heavy = ask(service, "/sweep lr seeds:20 epochs:300", user="bo")
    await until(lambda: workers.begun)
    sent = ask(service, f"/upload file:{name} target:y", listener)
    await until(lambda: listener.statuses)
    assert len(workers.begun) == 1 + is_light
    await ask(service, "/cancel", user="bo")
    workers.go.set()
    assert [reply.ok for reply in await asyncio.gather(heavy, sent)] == [False, True]


def test_large_jobs_take_turns_with_the_memory_and_small_ones_pass():
    slots = FairSlots(lambda: 4, megabytes=300)
    waiters = [Waiter("a", 0.5, at, size) for at, size in enumerate((200, 900, 50, 5))]
    for waiter in waiters:
        slots.join(waiter)
    assert [waiter.granted.is_set() for waiter in waiters] == [True, False, False, True]
    slots.leave(waiters[0])
    assert [waiter.granted.is_set() for waiter in waiters] == [True, True, False, True]


@pytest.mark.parametrize(
    "settings", [{"layers": (512,) * 20}, {"layers": (256,) * 20, "points": 2000, "batch": 2000}]
)
def test_what_cannot_fit_is_refused_with_what_would(settings):
    lesson = built_in().lessons["dropout"]
    state, train = lesson.fresh.changed(**settings), lesson.read("/train 1")
    with refused_by("cost.check_fits") as refused:
        cost_of(lesson, state, train)
    command, options = lesson.read(refused.value.buttons[0].line)
    change = (
        {"layers": options.sizes * options.repeat} if command.name == "layers" else options.given()
    )
    assert 150 < cost_of(lesson, state.changed(**change), train).megabytes < BUDGET_MEGABYTES + 1


async def test_large_arrays_are_loaded_when_their_turn_comes(held, monkeypatch):
    service, workers = held
    workers.go.set()
    trained = await Classroom(service).do("/layers 300,300", "/train 1")
    monkeypatch.setattr(queue, "CAPACITY_BYTES", 10_000)
    assert (await Classroom(service).do("/show")).results["val_loss"] == trained.results["val_loss"]
