"""What only a person can say about a table, and what must be settled before a score is final."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lessons.kit.text import listed, quoted, told_apart
from lessons.tables.giveaways import find_giveaways
from lessons.tables.groups import suspects
from lessons.tables.screening import gaps_give_target_away
from lessons.tables.stored import FEWEST_GROUPS, Answers, StoredTable, Use, numbered

NO_GROUP = "none"


class Choice(NamedTuple):
    """An answer. It gives these columns to an option that `/upload` and `/columns` both have."""

    label: str
    option: str
    columns: tuple[str, ...]


class Question(NamedTuple):
    text: str
    choices: tuple[Choice, ...]
    is_about_rows: bool = False


class Doubts(NamedTuple):
    questions: list[Question]  # those that are still open
    giveaways: list[tuple[str, ...]]  # also those that were answered
    vouched_for: list[tuple[str, ...]]  # the giveaways that are said to be known beforehand
    not_groups: list[str]  # columns that looked like a person or thing, and are said not to be
    open_groups: list[str]  # those about which nothing is said


def doubts_about(stored: StoredTable, use: Use, answers: Answers) -> Doubts:
    table, names = stored.table(use), [column.name for column in stored.columns]
    short = dict(zip(names, told_apart(names), strict=True))
    giveaways = find_giveaways(table)
    known = {names[place] for place in answers.known}
    has_runs = stored.origin and stored.origin.has_runs  # which explain why numbers repeat
    needs_label = has_runs or use.group is not None
    found = (each for each in suspects(stored, use.group) if each.is_label or not needs_label)
    likely = [each.place for each in found if each.shares_target]
    if use.group is not None:
        likely = [at for at in likely if len(np.unique(stored.identity(at))) >= FEWEST_GROUPS]
    for place in likely[:1]:  # what only tells people apart is no formula for the target
        of_each = find_giveaways(table._replace(groups=numbered(stored.identity(place))))
        fixed = {name for at, name in enumerate(names) if stored.fixes(place, at)}
        giveaways = [e for e in giveaways if len(e) == 1 or e in of_each or not fixed >= {*e}]
    declined = [at for at in likely if at in answers.not_groups]
    unsettled = [place for place in likely if not any(stored.fixes(at, place) for at in declined)]

    def questions() -> Iterator[Question]:
        for place in unsettled[:1]:
            can_be_category = place in use.inputs and bool(
                stored.columns[place].categories or place in use.categories
            )
            name = short[names[place]]
            rows = stored.rows_sharing(names[place], quoted(name, 120))
            if use.group is not None:
                yield _about_larger_group(name, rows, short[names[use.group]])
            elif (count := len(np.unique(stored.identity(place)))) < FEWEST_GROUPS:
                yield _about_a_few(rows, count)
            else:
                yield _about_group(name, rows, table.times is not None, can_be_category)
        for together in (each for each in giveaways if not known.issuperset(each)):
            column = stored.columns[names.index(together[0])]
            by_gaps = len(together) == 1 and gaps_give_target_away(column, table.target)
            yield _about_giveaway(tuple(short[name] for name in together), by_gaps)

    return Doubts(
        list(questions()),
        giveaways,
        [each for each in giveaways if known.issuperset(each)],
        [names[place] for place in declined],
        [names[place] for place in unsettled[:1]],
    )


def _about_group(name: str, rows: str, is_series: bool, can_be_category: bool) -> Question:
    found = f"{rows} are more alike in their target than others are."
    if is_series:
        return Question(
            f"{found} **Will you predict for those same ones later on, or for new ones?** The "
            "latest rows can't show how it does on new ones.",
            (Choice("The same ones", "group", (NO_GROUP,)), Choice("New ones", "group", (name,))),
            is_about_rows=True,
        )
    text = (
        f"{found} **Are such rows of one person or thing, and will you predict for new "
        "ones?** If so, each one's rows must stay together, or the network can score by "
        "recognizing them. The column is then no input."
    )
    no = Choice("No, any rows may be split", "group", (NO_GROUP,))
    if can_be_category:
        no = Choice("No, it is a category", "categories", (name,))
    return Question(text, (Choice("Yes, keep them together", "group", (name,)), no), True)


def _about_larger_group(name: str, rows: str, group: str) -> Question:
    text = (
        f"{rows} are alike in their target too, as those of one family or class can be. **Will "
        "you predict for new ones of those?** If so, they must stay together as well."
    )
    no = Choice("No, only for these", "group", (group,))
    return Question(text, (Choice("Yes, keep them together", "group", (name,)), no), True)


def _about_a_few(rows: str, count: int) -> Question:
    text = (
        f"{rows} are more alike in their target than others are, and there are only {count} such "
        "groups. That is too few to test on new ones. **Will you predict only for these same "
        "ones?** If not, no score here is one to report."
    )
    return Question(text, (Choice("Only for these", "group", (NO_GROUP,)),), is_about_rows=True)


def _about_giveaway(names: tuple[str, ...], by_gaps: bool) -> Question:
    shown = [quoted(name, 120) for name in names[:6]]
    if len(names) > 6:
        shown.append(f"{len(names) - 6} more")
    if len(names) > 1:
        text = (
            f"The target follows almost exactly from {listed(shown)} together. **Would you know "
            "them all before you know the target?** If not, the score says nothing about real use."
        )
        no = "No, leave them out"
    else:
        how = " It is enough to see whether its cell is empty." if by_gaps else ""
        text = (
            f"{shown[0]} all but gives the target away.{how} **Would you know it before you know "
            "the target?** If not, the score says nothing about real use."
        )
        no = "No, leave it out"
    return Question(
        text, (Choice(no, "skip", names), Choice("Yes, known beforehand", "known", names))
    )
