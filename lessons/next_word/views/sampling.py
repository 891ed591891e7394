"""Says how tokens are being drawn."""

from lessons.kit.text import listed
from lessons.next_word.state import NextWordState


def sampling_note(state: NextWordState) -> str:
    """Writes a line of small print about any sampling settings that aren't the defaults."""
    settings = [
        *([f"temperature {state.temperature:g}"] if state.temperature != 1 else []),
        *([f"top-k {state.top_k}"] if state.top_k else []),
        *([f"top-p {state.top_p:g}"] if state.top_p < 1 else []),
    ]
    return f"\n-# You are using {listed(settings)}. `/sampling` changes that." if settings else ""
