"""What Discord would reject: its published spec, and the limits that the spec leaves out."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.layouts import FILE, ROW, SELECT, TEXT, walk
from tests.support.loopback.payloads import COMPONENTS_V2, ENTRY_POINT
from tests.support.reference import REFERENCE

SPEC_FILE = REFERENCE / "discord-openapi.json"


@cache
def _spec():
    return json.loads(SPEC_FILE.read_text(encoding="utf-8"))


@cache
def _validator(method, template):
    content = _spec()["paths"][template][method].get("requestBody", {}).get("content", {})
    schema = content.get("application/json", {}).get("schema", {})
    return Draft202012Validator(schema | {"components": _spec()["components"]})


def spec_problems(method, path, body):
    # Sorting puts a literal such as @original before a {placeholder}.
    for template in sorted(_spec()["paths"]):
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path):
            if method.lower() not in _spec()["paths"][template]:
                break
            errors = _validator(method.lower(), template).iter_errors(_as_in_spec(body))
            error = best_match(errors) if body is not None else None
            return [f"{method} {path}: {error.json_path}: {error.message[:300]}"] if error else []
    return [f"{method} {path} isn't in the spec"]


def _as_in_spec(value):
    """discord.py sends some ids as numbers, and a role's permissions as a string.

    Discord's documentation asks for that string, where its spec has a number.
    """
    if not isinstance(value, dict):
        return [_as_in_spec(each) for each in value] if isinstance(value, list) else value
    casts = {"parent_id": str, "recipient_id": str, "permissions": int} | (
        {"id": str} if "filename" in value or value.get("type") in ("user", "role") else {}
    )
    return {
        k: casts.get(k, _as_in_spec)(v) for k, v in value.items() if v is not None or k not in casts
    }


def message_problems(body, message, files):
    """`message` and `files` are as they stand once `body` is applied."""
    parts = list(walk(message["components"]))
    ids = [each["custom_id"] for each in parts if "custom_id" in each]
    text = "".join(each["content"] for each in parts if each["type"] == TEXT)
    media = [item["media"] for each in parts for item in each.get("items", [])]
    media += [each["file"] for each in parts if each["type"] == FILE]
    named = {each["url"].removeprefix("attachment://") for each in media}
    rows = [[each["type"] for each in row["components"]] for row in parts if row["type"] == ROW]
    is_v2 = message["flags"] & COMPONENTS_V2
    checks = {
        "over 4,000 characters": len(text) > 4000,
        "more than 40 components": len(parts) > 40,
        "content or embeds beside a layout": is_v2 and (message["content"] or message["embeds"]),
        "a layout without its flag": not is_v2 and any(each["type"] >= TEXT for each in parts),
        "a menu that shares its row": any(SELECT in row and len(row) > 1 for row in rows),
        "a repeated custom_id": _repeats(ids),
        "a repeated choice": any(map(_repeats_a_choice, parts)),
        "a file that isn't attached": named - set(files),
        "a file that no component shows": is_v2 and set(files) - named,
        "two files of one name": _repeats(
            [each["filename"] for each in body.get("attachments", [])]
        ),
        "an empty file": not all(files.values()),
        "mentions are allowed": text and body.get("allowed_mentions") != {"parse": []},
    }
    return [problem for problem, found in checks.items() if found]


def modal_problems(modal):
    fields = [label["component"] for label in modal["components"]]
    checks = {
        "a form needs 1 to 5 fields": not 1 <= len(fields) <= 5,
        "a repeated custom_id": _repeats([each["custom_id"] for each in fields]),
        "a repeated choice": any(map(_repeats_a_choice, fields)),
        "a field with two labels": any(each.get("label") for each in fields),
        "a disabled field": any(each.get("disabled") for each in fields),
        "a required field that takes nothing": any(
            each.get("required", True) and each.get("min_values") == 0 for each in fields
        ),
    }
    return [problem for problem, found in checks.items() if found]


def _repeats(items):
    return len(set(items)) < len(items)


def _repeats_a_choice(part):
    return _repeats([option["value"] for option in part.get("options", [])])


def command_problems(commands):
    commands = [each for each in commands if each["type"] != ENTRY_POINT]
    problems = ["more than 100 commands"] if len(commands) > 100 else []
    problems += [f"/{each['name']} is too long" for each in commands if _length(each) > 8000]
    subcommands = [option for each in commands for option in each["options"] if option["type"] == 1]
    for command in (*commands, *subcommands):
        required = [option.get("required", False) for option in command["options"]]
        if required != sorted(required, reverse=True):
            problems.append(f"/{command['name']} has a required option after an optional one")
    return problems


def _length(part):
    own = len(part["name"]) + len(part["description"])
    return own + sum(map(_length, part.get("options", [])))
