"""Copies some of the bot's definitions into a script, with all that they need."""

import ast
import importlib
import inspect
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

OURS = ("engine", "lessons")


class Copied(NamedTuple):
    imports: list[str]
    definitions: list[str]  # each after those that it needs


def copied(wanted: Mapping[str, Collection[str]], given: Collection[str]) -> Copied:
    """Collects the source of the `wanted` names, by module, and of all that they use.

    Names in `given` are left out, since the script defines them itself.
    """
    imports, definitions, homes = set[str](), dict[ast.stmt, str](), dict[str, str]()

    def take(module: str, name: str) -> None:
        source, statements = _statements(module)
        if name in given or (found := statements.get(name)) is None:
            return
        if isinstance(found, ast.ImportFrom) and (found.module or "").startswith(OURS):
            take(found.module or "", name)
        elif isinstance(found, ast.ImportFrom):
            imports.add(f"from {found.module} import {name}")
        elif isinstance(found, ast.Import):
            imports.add(ast.unparse(found))
        elif name not in homes:
            homes[name] = module
            for used in ast.walk(found):
                if isinstance(used, ast.Name):
                    take(module, used.id)
            definitions.setdefault(found, "\n".join(source[found.lineno - 1 : found.end_lineno]))
        elif homes[name] != module:
            raise ValueError(f"{homes[name]} and {module} both define {name}")

    for module, names in wanted.items():
        for name in names:
            take(module, name)
    return Copied(sorted(imports, key=lambda line: (line[0] != "i", line)), [*definitions.values()])


@cache
def _statements(module: str) -> tuple[list[str], dict[str, ast.stmt]]:
    """Gives a module's lines, and the statement that makes each of its names."""
    source = inspect.getsource(importlib.import_module(module))
    body = ast.parse(source).body
    return source.split("\n"), {name: each for each in body for name in _names_made_by(each)}


def _names_made_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from (each.asname or each.name for each in statement.names)
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        yield from (e.id for each in targets for e in ast.walk(each) if isinstance(e, ast.Name))
