"""What work is expected to take, so that the queue can admit it by time and by memory.

A job is admitted on an estimate. What shows only as it runs, such as a picture's size or the
network that a teacher's lesson builds, it announces with `expect`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MEGABYTE = 2**20
BUDGET_MEGABYTES = 280  # for one job, and for all large ones that run together


@dataclass(frozen=True)
class Cost:
    seconds: float = 0  # on one core
    megabytes: float = 0  # on top of what idle processes hold

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.megabytes + other.megabytes)

    @classmethod
    def usual(cls, seconds: float) -> "Cost":
        """Returns these seconds, with the memory that charts and small networks usually take."""
        return cls(seconds, min(100, 30 * seconds))


class Underestimated(BaseException):
    """Stops a job that needs more than it was given. It is no Exception, so no lab catches it."""

    def __init__(self, cost: Cost) -> None:
        self.cost = cost


_allowance: ContextVar[Cost | None] = ContextVar("allowance", default=None)


@contextmanager
def allowing(allowance: Cost | None) -> Iterator[None]:
    token = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(token)


def expect(cost: Cost) -> None:
    """Announces a piece of work. A job that wasn't given that much queues again, with more."""
    allowed = _allowance.get()
    if allowed and (cost.seconds > allowed.seconds or cost.megabytes > allowed.megabytes):
        raise Underestimated(cost)


def table_cost(name: str, size: int) -> Cost:
    """Estimates reading a table or other text, before it is fetched."""
    if name.lower().endswith((".xlsx", ".xlsm", ".ods")):
        return workbook_cost(min(10 * size, 60 * MEGABYTE))
    return Cost(0.6 * size / MEGABYTE, 25 * size / MEGABYTE)


def workbook_cost(unpacked_size: int) -> Cost:
    return Cost(0.15 * unpacked_size / MEGABYTE, 5 * unpacked_size / MEGABYTE)


def picture_cost(name: str, size: int) -> Cost:
    """Estimates reading a usual picture, before it is fetched. A JPEG is shrunk as it is read."""
    megabytes = size / MEGABYTE
    if name.lower().endswith((".jpg", ".jpeg")):
        return Cost(0.04 * megabytes, 8 * megabytes)
    return Cost(min(1, 0.3 * megabytes), min(100, 50 * megabytes) + 3 * megabytes)
