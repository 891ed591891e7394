"""Tells whether a notebook's cells hold a function as it was when its check ran."""

import ast
import warnings
from collections.abc import Sequence
from functools import cached_property
from unicodedata import normalize

MOST_PARSED = 300_000  # characters


def _tidy(source: str) -> str:
    """Leaves out blank lines, comment lines and spaces at the ends, which change no result."""
    lines = (each.rstrip().expandtabs() for each in normalize("NFC", source).splitlines())
    return "".join(f"\n{e}" for e in lines if e and not e.lstrip().startswith("#")) + "\n"


def _statements(source: str) -> set[str]:
    """Gives each statement without its layout and docstrings. Parsing runs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
                del node.body[0]
        return {*map(ast.dump, tree.body)}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()


class Code:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [*map(_tidy, cells)]

    @cached_property
    def _parsed(self) -> set[str]:
        is_small = sum(map(len, self.cells)) <= MOST_PARSED
        return {each for cell in self.cells if is_small for each in _statements(cell)}

    def has(self, function: str) -> bool:
        """Looks for its text, with no further line in its body, and then for it reformatted.

        The text is enough in a cell that isn't plain Python, or is newer Python than the host's.
        """
        if not (text := _tidy(function)).strip():
            return False
        indent = " " * (len(text) - len(text[1:].lstrip(" ")))
        if any(not rest.startswith(indent) for cell in self.cells for rest in cell.split(text)[1:]):
            return True
        wanted = _statements(text[:MOST_PARSED])
        return bool(wanted) and wanted <= self._parsed
