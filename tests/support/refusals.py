"""Tells why a command was refused, without reading the refusal's words.

A reason is the module and function that made the refusal, such as `challenge.check_limit`. For a
bad value it also has the option, and for a failure of the service its error.
"""

import sys
from pathlib import Path

from lessons.kit.reply import Refusal

REASONS = {}  # by the refusal's text
_init = Refusal.__init__


def _noting_reason(self, text, *buttons, **more):
    frame = sys._getframe(1)
    path, function = Path(frame.f_code.co_filename), frame.f_code.co_name
    module = path.parent.name if path.stem in ("__init__", "feature", "activity") else path.stem
    reason = f"{module}.{function}"
    if reason == "declaration._refusal":
        reason = f"value:{frame.f_locals.get('name', 'together')}"
    elif function == "reply_to_failure":
        reason = type(frame.f_locals["error"]).__name__
    REASONS.setdefault(text, reason)
    _init(self, text, *buttons, **more)


Refusal.__init__ = _noting_reason
