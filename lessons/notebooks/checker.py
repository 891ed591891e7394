"""Tries a learner's functions, and prints a record of what they returned.

Every notebook holds a copy of this file, followed by its `observe_` functions and its `CHECKS`. So
it may import only NumPy and the standard library.
"""

import base64
import inspect
import json
import time
import types
import zlib
from collections.abc import Callable
from itertools import dropwhile
from typing import Any

import numpy as np

Array = np.ndarray
Function = Callable[..., Any]
RECORD = "chalknet-record:"
MOST_VALUES = 200  # in one array of a record
CLOSE = 2e-4  # leaves room for float32, and for a tiny epsilon


def pack(data: Any) -> str:
    """Writes data as one word. zlib adds a checksum."""
    return base64.b64encode(zlib.compress(json.dumps(data).encode(), 9)).decode()


def unpack(word: str) -> Any:
    return json.loads(zlib.decompressobj().decompress(base64.b64decode(word), 500_000))


def returned(result: Any, *names: str) -> dict[str, Any]:
    """Names what a function returned."""
    if result is None:
        raise TypeError("it returned None: is the `return` missing?")
    if len(names) > 1 and not (isinstance(result, (tuple, list)) and len(result) == len(names)):
        raise TypeError(f"it should return {len(names)} things: {', '.join(names)}")
    return {name: result[at] if len(names) > 1 else result for at, name in enumerate(names)}


def observed(observe: Function, code: Any, inputs: dict[str, Any], names: Any) -> Any:
    """Returns the shape and the numbers of each named result, or the text of an error."""
    given = {name: np.array(e) if isinstance(e, list) else e for name, e in inputs.items()}
    try:
        with np.errstate(all="ignore"):
            results = observe(code, **given)
            arrays = {name: np.asarray(results[name], float) for name in names}
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:300]
    return {
        name: [list(array.shape), [float(f"{e:.7g}") for e in array.ravel()[:MOST_VALUES]]]
        for name, array in arrays.items()
    }


def differing(got: Any, wanted: Any, slack: float) -> list[str]:
    """Names the results that differ. A leading axis of length 1 is harmless, and ignored."""

    def agree(one: Any, other: Any) -> bool:
        shapes = [list(dropwhile(lambda size: size == 1, each[0])) for each in (one, other)]
        is_alike = shapes[0] == shapes[1] and len(one[1]) == len(other[1])
        return is_alike and np.allclose(one[1], other[1], CLOSE, CLOSE + slack, equal_nan=True)

    if isinstance(got, str) or isinstance(wanted, str):
        return ["error"]
    return [name for name in wanted if name not in got or not agree(got[name], wanted[name])]


def written(values: Any, shape: Any = None) -> str:
    array = np.array(values)
    if shape is None and not array.ndim:
        return str(values)
    if shape is not None and int(np.prod(shape)) != array.size:
        return f"an array of shape {tuple(shape)}"
    array = array if shape is None else array.reshape(shape)
    return np.array2string(array, 60, 4, True, ", ", threshold=60)


def failure(inputs: dict[str, Any], got: Any, wanted: Any, slack: float) -> str:
    """Shows an input, and how the answer to it differs from a right one."""
    lines = [f"{name} = {written(each)}".replace("= [[", "=\n[[") for name, each in inputs.items()]
    if isinstance(got, str):
        return "\n".join([*lines, "", f"It stopped with {got}"])
    name = differing(got, wanted, slack)[0]
    for whose, (shape, values) in (("Expected", wanted[name]), ("Yours", got[name])):
        is_rough = whose == "Expected" and slack
        numbers = f"about {written(np.round(values, 2), shape)}" if is_rough else None
        heading = f"{whose}, {name}, of shape {tuple(shape)}:" if shape else f"{whose}, {name}:"
        lines += ["", heading, numbers or written(values, shape)]
    return "\n".join(lines)


def sources_of(function: Any, found: dict[str, str]) -> dict[str, str]:
    """Collects a function's text, and that of the notebook's functions that it calls."""
    function = inspect.unwrap(function)
    if isinstance(function, types.FunctionType) and function.__module__ == "__main__":
        try:
            found[function.__name__] = inspect.getsource(function)
        except OSError:  # as under %%time
            found[function.__name__] = ""
        blocks = [function.__code__]
        for block in blocks:
            blocks += [each for each in block.co_consts if isinstance(each, types.CodeType)]
            for name in block.co_names:
                other = function.__globals__.get(name)
                if isinstance(other, types.FunctionType) and other.__name__ not in found:
                    sources_of(other, found)
    return found


def check(name: str, notebook: dict[str, Any]) -> None:
    """Checks the function of this name, and prints its record."""
    plan, observe = unpack(globals()["CHECKS"]), globals()[f"observe_{name}"]
    missing = [each for each in plan["uses"][name] if each not in notebook]
    if missing:
        print(f"Run the cell that has {missing[0]} first, and then this one again.")
        return
    code, results, shown = types.SimpleNamespace(**notebook), {}, ""
    for each in plan["checks"][name]:
        names, slack, problem = each["names"], each["slack"], ""
        for inputs, right in each["practice"]:
            got = observed(observe, code, inputs, names)
            if not problem and all(differing(got, one, slack) for one in right):
                problem = failure(inputs, got, right[0], slack)
        print("✗" if problem else "✓", each["title"])
        results[each["id"]] = [observed(observe, code, inputs, names) for inputs in each["own"]]
        shown = shown or problem
    if shown:
        print(f"\nThe first that failed:\n{shown}")
        print("\nHand the notebook in to Chalknet, which may be able to name the mistake.")
    sources: dict[str, str] = {}
    for each in plan["uses"][name]:
        sources_of(notebook[each], sources)
    record = {"function": name, "at": time.time(), "sources": sources, "results": results}
    print("\nLeave this line for Chalknet to read:")
    print(RECORD + pack(plan["ticket"] | record))
