"""A person's rows as files: one of JSON, and zips of the binary values that it names."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from bot.storage.database import Transaction
from bot.storage.personal import Blob, read_blob

Tables: TypeAlias = dict[str, list[dict[str, Any]]]

PART_BYTES = 7 * 2**20  # Discord takes 10 MB
ABOUT = (
    "Each table's rows about you. Times are seconds since 1970, in UTC. A value with `file` is in "
    "one of the zips. A large one comes in pieces that end in .001, .002 and so on: join them."
)


class Piece(NamedTuple):
    name: str
    blob: Blob
    start: int
    size: int


def file_name(blob: Blob) -> str:
    digest = hashlib.sha256(json.dumps([blob.column, blob.key]).encode()).hexdigest()[:16]
    return f"{blob.table}/{digest}.{'npz' if blob.table == 'arrays' else 'txt'}"


def as_json(tables: Tables) -> bytes:
    def written(value: object) -> object:
        return {"file": file_name(value), "bytes": value.size} if isinstance(value, Blob) else value

    listing = {
        table: [{name: written(value) for name, value in row.items()} for row in rows]
        for table, rows in tables.items()
    }
    return json.dumps({"about": ABOUT, **listing}, indent=1, ensure_ascii=False).encode()


def split_into_parts(tables: Tables) -> list[list[Piece]]:
    values = (value for rows in tables.values() for row in rows for value in row.values())
    parts: list[list[Piece]] = [[]]
    room = PART_BYTES
    for blob in (value for value in values if isinstance(value, Blob)):
        for number, start in enumerate(range(0, blob.size, PART_BYTES), 1):
            ending = f".{number:03}" if blob.size > PART_BYTES else ""
            piece = Piece(file_name(blob) + ending, blob, start, min(PART_BYTES, blob.size - start))
            if piece.size > room:
                parts.append([])
                room = PART_BYTES
            parts[-1].append(piece)
            room -= piece.size
    return parts


def read_part(transaction: Transaction, part: list[Piece]) -> dict[str, bytes]:
    return {each.name: read_blob(transaction, each.blob, each.start, each.size) for each in part}


def zipped(files: Mapping[str, bytes], compression: int = zipfile.ZIP_STORED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
