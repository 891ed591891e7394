"""Tells glibc when to return freed memory. Too soon costs time, and too late costs memory."""

import ctypes
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

HAS_GLIBC = platform.libc_ver()[0] == "glibc"
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
LARGE_BLOCK_BYTES = 512 * 1024
REUSED_BLOCK_BYTES, KEPT_BYTES = 12 * 2**20, 24 * 2**20
# A light job would only have to ask for the same pages again.
LARGE_JOB_SECONDS = 0.2


def give_large_blocks_back() -> None:
    """Has glibc return large blocks as they are freed. The bot only passes such data on."""
    if HAS_GLIBC:
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)


def reuse_blocks() -> None:
    """Has glibc keep some freed memory, which a worker reuses for its next batch or frame."""
    if HAS_GLIBC:
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, REUSED_BLOCK_BYTES)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, KEPT_BYTES)


def give_back() -> None:
    if HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def giving_memory_back() -> Iterator[None]:
    """Returns what a large job has freed, once it is over."""
    began = time.process_time()
    try:
        yield
    finally:
        if time.process_time() - began > LARGE_JOB_SECONDS:
            give_back()
