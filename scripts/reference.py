"""Writes docs/commands.md from the commands' declarations."""

from collections import defaultdict
from pathlib import Path

from bot.features import FEATURES
from lessons.catalog import built_in
from lessons.kit.commands.declaration import Declaration, Option
from lessons.kit.commands.values import Choice, File, Number, Rate, Whole, YesNo

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRO = """# Commands

Made by `make docs` from the commands' declarations. Options in bold are required. Rates can be
typed as `0.5`, `0,5` or `50%`, and letter case doesn't matter in names."""


def allowed(option: Option) -> str:
    match option.value:
        case Whole(low=low, high=high):
            return f"{low:,} to {high:,}"
        case Number(low=low, high=high):
            return f"{low:g} to {high:g}"
        case Rate(high=high):
            return f"0 to {high:g}"
        case Choice(names=names):
            return ", ".join(names)
        case YesNo():
            return "yes or no"
        case File(megabytes=megabytes):
            return f"a file of up to {megabytes:g} MB"
    return ""


def row(command: Declaration) -> str:
    options = [
        (f"**`{each.name}`**" if each.required else f"`{each.name}`")
        + f": {each.description}"
        + (f" ({values})" if (values := allowed(each)) else "")
        for each in command.options.values()
    ]
    cells = (f"`/{command.name}`", command.summary, "<br>".join(options))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference() -> str:
    lessons = built_in().lessons
    channels: dict[str, list[str]] = defaultdict(list)
    for name, lesson in lessons.items():
        for command in lesson.commands.values():
            if not command.buttons_only:
                channels[row(command)].append(f"#{name}")
    own = [each for feature in FEATURES for each in feature.commands if not each.buttons_only]
    sections: dict[str, list[str]] = defaultdict(list)
    sections["In every lesson"] = [row(command) for command in own if not command.teacher_only]
    for line, names in channels.items():
        title = "In every lesson" if len(names) == len(lessons) else f"In {', '.join(names)}"
        sections[title].append(line)
    sections["For teachers"] = [row(command) for command in own if command.teacher_only]
    header = "| Command | Does | Options |\n|---|---|---|"
    tables = ("\n".join([f"## {title}\n", header, *rows]) for title, rows in sections.items())
    return "\n\n".join([INTRO, *tables]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
