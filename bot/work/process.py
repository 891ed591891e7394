"""What runs inside a worker process."""

import ctypes
import multiprocessing
import os
import threading
from dataclasses import replace

from threadpoolctl import threadpool_limits

from bot.work.jobs import Job, Report, Result
from bot.work.memory import giving_memory_back, reuse_blocks
from lessons.catalog import built_in
from lessons.kit.cost import Cost, Underestimated, allowing
from lessons.kit.lab import Host

_share_done = ctypes.c_double()


def prepare_worker(share_done: ctypes.c_double | None = None) -> None:
    """Sets a worker up. The parent reads `share_done` to see how far a job has come."""
    global _share_done
    if share_done is not None:
        _share_done = share_done
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    built_in()
    prepare_to_compute()


def prepare_to_compute() -> None:
    threadpool_limits(1)
    reuse_blocks()


def work(job: Job[Result], host: Host) -> Result | Cost:
    return run_job(job, host, _report)


def _report(share_done: float) -> None:
    _share_done.value = share_done


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_job(job: Job[Result], host: Host, report: Report) -> Result | Cost:
    """Runs a job in this process. If it stops for lack of room, gives the cost that it needs."""
    try:
        with giving_memory_back(), allowing(job.allowance):
            return job.run(replace(host, tables=job.tables), report)
    except Underestimated as found:
        return found.cost
