"""Stores weights and tables. They are too large for a state's JSON, which holds references."""

import hashlib
import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.arrays import Array

REFERENCE = re.compile(r"arrays:[0-9a-f]{32}")


def references_in(state_json: str) -> set[str]:
    return set(REFERENCE.findall(state_json))


class ArrayStore:
    """One learner's arrays. They are kept for as long as a state or its undo history names them."""

    def __init__(self, blobs: Mapping[str, bytes] | None = None) -> None:
        self.blobs = dict(blobs or {})

    def put(self, **arrays: Array) -> str:
        buffer = io.BytesIO()
        named: dict[str, Any] = arrays
        np.savez(buffer, allow_pickle=False, **named)
        reference = f"arrays:{hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]}"
        self.blobs[reference] = buffer.getvalue()
        return reference

    def get(self, reference: str) -> dict[str, Array]:
        with np.load(io.BytesIO(self.blobs[reference]), allow_pickle=False) as archive:
            return dict(archive)
