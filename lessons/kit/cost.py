"""What work is expected to take, so that the queue can admit it by time and by memory."""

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
        """Allows work of this length the memory that charts, films and small networks take."""
        return cls(seconds, min(100, 30 * seconds))


def table_cost(name: str, size: int) -> Cost:
    """Estimates reading a table or other text, before it is fetched. A workbook is packed."""
    megabytes = size / MEGABYTE
    if name.lower().endswith((".xlsx", ".xlsm", ".ods")):
        return Cost(min(14, 2 * megabytes), 80 * megabytes)
    return Cost(0.6 * megabytes, 25 * megabytes)


def picture_cost(name: str, size: int) -> Cost:
    """Estimates reading a picture, before it is fetched. Only a JPEG is shrunk as it is read."""
    megabytes = size / MEGABYTE
    if name.lower().endswith((".jpg", ".jpeg")):
        return Cost(0.04 * megabytes, 12 * megabytes)
    return Cost(min(3, 0.5 * megabytes), 100 * megabytes)
