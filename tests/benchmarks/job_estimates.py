"""CPU time against the estimate, for files at their limits and for jobs that aren't a lab's."""

import asyncio
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from bot.service.service import Service
from bot.work.queue import JobQueue
from lessons.kit.cost import Cost
from tests.benchmarks.heavy_files import PICTURES, TABLES, write_files
from tests.benchmarks.measure import has_models, models, report
from tests.benchmarks.steps import lessons
from tests.support.classroom import Classroom, InlineWorkers, inline_service


class TimedQueue(JobQueue):
    """Notes each job's CPU time, and the estimate with which it was admitted in the end."""

    def __init__(self, workers):
        super().__init__(workers)
        self.timed = []

    async def _try(self, job, sender, cost, complete):
        began = time.process_time()
        result = await super()._try(job, sender, cost, complete)
        if not isinstance(result, Cost):
            self.timed.append((time.process_time() - began, cost.seconds))
        return result


def work(folder):
    """Yields a kind of work, and a line. Lines of no kind only prepare the next."""
    yield from [("", "@teacher"), ("", "#cnn-filters"), ("", "/show")]
    for name in (*PICTURES, "photo.jpg"):
        yield "Pictures", f"/picture file:{folder / name}"
    yield from [("", "#project"), ("", "/class timezone UTC")]
    for name in TABLES:
        yield "Tables", f"/upload file:{folder / name} target:y"
    for number, name in enumerate(("tall.csv", "wide.csv"), 1):
        yield "A class's table", f"/class dataset {folder / name} y hold_back:30%"
        yield "A competition", '/homework assign competition "in 5 days"'
        yield from (("", line) for line in ("/dataset class", "/layers 256,256", "/train 1"))
        yield "A competition", f"/homework submit {number} explanation:Wide"
        yield "", f"/homework withdraw {number}"
    for lesson in filter(has_models, lessons()):
        yield from [("", f"#{lesson.name}"), ("", "/show")]
        for number in range(len(lesson.script.exercises)):
            yield "Exercises", f"/exercise {number + 1}"
        yield "", "/class channel role:Premium"
        yield "", "@watcher"
        for number in range(len(lesson.script.steps)):
            yield "Demonstrations", f"/start {number + 1}"
        yield "", "@teacher"


async def measure(folder):
    kinds, queue = defaultdict(list), TimedQueue(InlineWorkers(models()))
    async with inline_service(folder / "chalknet.db", models()) as service:
        room = Classroom(Service(replace(service.resources, queue=queue), rate_limited=False))
        for kind, line in work(folder):
            queue.timed.clear()
            await room.do(line)
            where = f"#{room.channel} {line.replace(f'{folder}/', '')}"
            kinds[kind] += [(cpu / estimate, cpu, estimate, where) for cpu, estimate in queue.timed]
    del kinds[""]
    for kind, timed in kinds.items():
        ratio, seconds, estimate, line = max(timed)
        detail = f"{line}: {seconds:.2f} s against {estimate:.2f} s"
        report(
            f"{kind}, {len(timed)} jobs: worst, of its estimate", ratio, at_most=2, detail=detail
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        asyncio.run(measure(Path(folder)))
