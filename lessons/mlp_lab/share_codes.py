"""A recipe as a short code: its settings as JSON, compressed, with a checksum, in base 32.

Base 32 has nothing that markdown would format, and survives a phone's capital letters.
"""

import base64
import json
import re
import zlib
from typing import Any

from lessons.kit.commands.typed import tidy
from lessons.kit.reply import Refusal
from lessons.mlp_lab.recipe import EPOCHS, FIXED_FOR_A_RUN, POINTS, Recipe, checked
from lessons.mlp_lab.state import MOST_STAGES, Stage

# A code leaves out what equals Recipe's defaults. Changing those, or PHRASES, needs a new prefix.
PREFIX = "mlp1-"
# What the compressor can point to instead of spelling it out.
PHRASES = (
    b'"features":["squares","product","sines"],"init":"batch_norm":true,"scaling":"classic",'
    b'"layer_dropout":[0."input_dropout":0."max_norm":"patience":"augment":0."l1":0.0"l2":0.0'
    b'"activation":"optimizer":"sample":"points":"noise":0."batch":"lr":0.0"layers":['
    b'"dataset":"circles","seed":{"epochs":60,"dropout":0.'
)
RAW_DEFLATE = -15
BEFORE = "before"
MOST_BYTES = 8000
CHECKSUM_BYTES = 4
# An uploaded table stays with its owner: a code says only that one was used.
SHARED = set(Recipe.model_fields) - {"mistake", "table"}


def write_code(*stages: Stage) -> str:
    """Writes a run's code: its last stage, and how any earlier ones differ from that."""
    *earlier, last = stages
    settings = last.recipe.model_dump(mode="json", include=SHARED, exclude_defaults=True)
    before = [
        {"epochs": each.epochs}
        | each.recipe.model_dump(include=SHARED & {*each.recipe.differences(last.recipe)})
        for each in earlier
    ]
    whole = {"epochs": last.epochs, **settings, **({BEFORE: before} if before else {})}
    return pack(json.dumps(whole, separators=(",", ":")).encode())


def read_code(code: str) -> tuple[Stage, ...]:
    try:
        if not isinstance(last := json.loads(unpack(code)), dict):
            raise ValueError("not a recipe")
        if len(before := last.pop(BEFORE, [])) >= MOST_STAGES:
            raise ValueError("too many stages")
        stages = tuple(_stage(last | changes) for changes in (*before, last))
        changed = {name for each in stages for name in each.recipe.differences(stages[-1].recipe)}
        if changed & set(FIXED_FOR_A_RUN):
            raise ValueError("not one run")
        return stages
    except (ValueError, TypeError, RecursionError, zlib.error):
        raise Refusal(
            f"That isn't a whole share code, so nothing changed. A code starts with `{PREFIX}`, "
            "and every letter counts. `/history` shows yours."
        ) from None


def _stage(settings: dict[str, Any]) -> Stage:
    if not settings.keys() <= {"epochs", *SHARED}:
        raise ValueError("not a recipe")
    epochs = EPOCHS.parse(settings.pop("epochs", None))
    recipe = checked(Recipe.model_validate(settings))
    if 0 < recipe.rows < POINTS.low:
        raise ValueError("too few rows")
    return Stage(recipe=recipe, epochs=epochs)


def pack(payload: bytes) -> str:
    packer = zlib.compressobj(9, wbits=RAW_DEFLATE, zdict=PHRASES)
    body = packer.compress(payload) + packer.flush()
    return PREFIX + base64.b32encode(_checksum(body) + body).decode().rstrip("=").lower()


def unpack(code: str) -> bytes:
    """Decodes a code, ignoring what was copied around it, such as `/load` or backticks."""
    if not (found := re.search(f"{PREFIX}([a-z0-9]+)", tidy(code))):
        raise ValueError("no code")
    packed = base64.b32decode(found[1] + "=" * (-len(found[1]) % 8), casefold=True)
    checksum, body = packed[:CHECKSUM_BYTES], packed[CHECKSUM_BYTES:]
    if checksum != _checksum(body):
        raise ValueError("damaged")
    unpacker = zlib.decompressobj(RAW_DEFLATE, PHRASES)
    payload = unpacker.decompress(body, MOST_BYTES)
    if not unpacker.eof:
        raise ValueError("too long")
    return payload


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(CHECKSUM_BYTES)
