"""What runs inside a worker process."""

import ctypes
import multiprocessing
import os
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from threadpoolctl import threadpool_limits

from bot.work.jobs import Job, JobResult, Report
from lessons.catalog import built_in
from lessons.kit.lab import Host
from lessons.kit.reply import Refusal

_share_done = ctypes.c_double()
# A light job would only have to ask for the same pages again.
LARGE_JOB_SECONDS = 0.2
HAS_GLIBC = platform.libc_ver()[0] == "glibc"


def prepare_worker(share_done: ctypes.c_double | None = None) -> None:
    """`share_done` is memory that the parent reads, to see how far a job has come."""
    global _share_done
    if share_done is not None:
        _share_done = share_done
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    built_in()
    threadpool_limits(1)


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
        with giving_memory_back():
            return job.run(replace(host, tables=job.tables), report)
    except Refusal as refusal:
        return JobResult(reply=refusal.reply())


@contextmanager
def giving_memory_back() -> Iterator[None]:
    """Returns what a large job has freed, which glibc would keep."""
    began = time.process_time()
    try:
        yield
    finally:
        if HAS_GLIBC and time.process_time() - began > LARGE_JOB_SECONDS:
            ctypes.CDLL(None).malloc_trim(0)
