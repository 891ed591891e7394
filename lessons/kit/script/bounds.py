"""Finds what would be slow or impossible to parse in a TOML text, before it is parsed."""

import re

MOST_KEY_PARTS, MOST_DEPTH, MOST_CHARACTERS = 12, 12, 100
MOST_SIGNS = 30_000
NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
# Each takes an unclosed text too, so that no part of the source is read twice.
TEXT_OR_COMMENT = re.compile(
    r'"""(?:\\.|[^"\\]|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:\\[^\n]|[^"\\\n])*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
TOO_LONG = {
    rf"(?:\.[ \t]*+[\w\"-]++[ \t]*+){{{MOST_KEY_PARTS}}}": (
        f"A key can have up to {MOST_KEY_PARTS} dotted parts"
    ),
    rf"(?<!\w)\w{{{MOST_CHARACTERS + 1}}}": (
        f"A number or a name can have up to {MOST_CHARACTERS} characters"
    ),
}


def beyond_bounds(source: str) -> tuple[int, str] | None:
    """Returns the offset of something that is too long or too deep, and the limit in words."""
    bare = TEXT_OR_COMMENT.sub(lambda text: '"' * len(text[0]), source)
    for pattern, limit in TOO_LONG.items():
        if found := re.search(pattern, bare):
            return found.start(), limit
    depth = 0
    for count, sign in enumerate(re.finditer(r"[\[\]{}=.,]", bare), 1):
        depth += NESTING.get(sign[0], 0)
        if depth > MOST_DEPTH:
            return sign.start(), f"Brackets can be nested up to {MOST_DEPTH} deep"
        if count > MOST_SIGNS:
            return sign.start(), (
                f"Outside its texts, a lesson can have up to {MOST_SIGNS:,} brackets, dots, "
                "commas and equals signs"
            )
    return None
