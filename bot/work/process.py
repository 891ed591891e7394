"""What runs inside a worker process."""

import ctypes
import multiprocessing
import os
import threading
from dataclasses import replace

from threadpoolctl import threadpool_limits

from bot.work.jobs import Job, JobResult, Report
from bot.work.memory import giving_memory_back, reuse_blocks
from lessons.catalog import built_in
from lessons.kit.cost import Underestimated, allowing
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal, Reply

_share_done = ctypes.c_double()


def prepare_worker(share_done: ctypes.c_double | None = None) -> None:
    """`share_done` is memory that the parent reads, to see how far a job has come."""
    global _share_done
    if share_done is not None:
        _share_done = share_done
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    built_in()
    prepare_to_compute()


def prepare_to_compute() -> None:
    threadpool_limits(1)
    reuse_blocks()


def work(job: Job, host: Host) -> JobResult:
    return run_job(job, host, _report)


def _report(share_done: float) -> None:
    _share_done.value = share_done


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_job(job: Job, host: Host, report: Report) -> JobResult:
    """Runs a job in this process. A refusal becomes its reply."""
    try:
        with giving_memory_back(), allowing(job.allowance):
            return job.run(replace(host, tables=job.tables), report)
    except Refusal as refusal:
        return JobResult(reply=refusal.reply())
    except Underestimated as found:
        return JobResult(reply=Reply(text="Underestimated.", ok=False), needs=found.cost)
