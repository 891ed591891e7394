"""Returns freed memory to the system. Left alone, glibc keeps as much as a process ever held."""

import ctypes
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

HAS_GLIBC = platform.libc_ver()[0] == "glibc"
M_MMAP_THRESHOLD = -3  # from malloc.h
LARGE_BLOCK_BYTES = 512 * 1024
# A light job would only have to ask for the same pages again.
LARGE_JOB_SECONDS = 0.2


def give_large_blocks_back() -> None:
    """Returns each as it is freed. That suits the bot, which only passes files and arrays on."""
    if HAS_GLIBC:
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)


@contextmanager
def giving_memory_back() -> Iterator[None]:
    """Returns what a large job has freed. That suits a worker, whose jobs reuse their blocks."""
    began = time.process_time()
    try:
        yield
    finally:
        if HAS_GLIBC and time.process_time() - began > LARGE_JOB_SECONDS:
            ctypes.CDLL(None).malloc_trim(0)
