"""How a competition's ranks moved from the public board to the final one."""

from collections.abc import Sequence
from typing import NamedTuple

from lessons.kit.charts import style
from lessons.kit.charts.lettering import fit
from lessons.kit.charts.sheet import Key, Sheet

TOP, LINE = 160, 34
BEFORE, AFTER, NAME, RIGHT = 80, 330, 385, 785
CLOSE = Key("within luck of first place", style.VALIDATION, "o")
BEHIND = Key("clearly behind", style.TRAIN, "s")


class Move(NamedTuple):
    name: str
    before: int
    after: int
    score: str
    is_close: bool  # to first place


def moves_chart(moves: Sequence[Move], board_rows: int, final_rows: int) -> bytes:
    """Draws a line for each entry. They come in their final order."""
    sheet = Sheet("How the ranks moved", TOP + LINE * len(moves) + 50)
    for across, title, rows in ((BEFORE, "Public", board_rows), (AFTER, "Final", final_rows)):
        sheet.text(across, 86, title, size=style.NORMAL, bold=True)
        sheet.text(across, 118, f"{rows:,} rows", style.MUTED)
    earlier = sorted(range(len(moves)), key=lambda place: moves[place].before)
    for place, move in enumerate(moves):
        key = CLOSE if move.is_close else BEHIND
        start, end = TOP + LINE * earlier.index(place), TOP + LINE * place
        sheet.line([BEFORE, AFTER], [start, end], key.colour, 3, alpha=0.6)
        sheet.markers([BEFORE, AFTER], [start, end], key.colour, 16, key.shape or "o")
        sheet.text(BEFORE - 16, start, str(move.before), style.MUTED, align="right")
        sheet.text(AFTER + 16, end, str(move.after), bold=True, align="left")
        score = sheet.text(RIGHT, end, move.score, align="right")
        sheet.text(NAME + 10, end, fit(move.name, score.left - NAME - 25), align="left")
    sheet.legend(style.WIDTH / 2, sheet.box.bottom - 28, [CLOSE, BEHIND])
    return sheet.png()
