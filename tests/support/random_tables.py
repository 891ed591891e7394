"""Random tables: of pure chance with related rows, with a real signal, and with a giveaway."""

from datetime import date, timedelta

import numpy as np

GROUP_NAMES = ("patient_id", "subject", "device_id", "who", "ref", "PlantID")


def features(rng, rows, count=None):
    kinds = (
        lambda: rng.normal(50, 10, rows).round(2),
        lambda: rng.lognormal(3, 0.6, rows).round(1),
        lambda: rng.integers(18, 90, rows).astype(float),
    )
    return {f"x{at}": kinds[rng.integers(3)]() for at in range(count or rng.integers(3, 9))}


def chance_table(rng):
    """Gives the columns, and for each row the number of the independent draw that it is from."""
    has_groups, has_copies, has_ids, has_time = rng.random(4) < (0.5, 0.5, 0.5, 0.3)
    draws = int(rng.integers(30, 90) if has_groups else rng.integers(80, 300))
    columns, draw = features(rng, draws), np.arange(draws)
    is_amount = rng.random() < 0.4
    columns["y"] = (
        rng.normal(100, 20, draws).round(1) if is_amount else rng.choice(["a", "b"], draws)
    )
    if has_groups:
        draw = np.repeat(draw, rng.integers(3, 10, draws))
        columns = {name: cells[draw] for name, cells in columns.items()}
        for name in list(columns)[: None if is_amount else -1]:
            columns[name] = (columns[name] + rng.normal(0, 1, len(draw))).round(2)
        labels = rng.permutation(9000)[draw] + 1000
        as_text = rng.random() < 0.6
        columns[rng.choice(GROUP_NAMES)] = (
            np.char.add("K", labels.astype(str)) if as_text else labels
        )
    rows = np.arange(len(draw))
    if has_copies:
        rows = np.repeat(rows, rng.integers(1, 5, len(rows)) if rng.random() < 0.6 else 3)
    rows = rng.permutation(rows) if rng.random() < 0.6 else rows
    columns = {name: cells[rows] for name, cells in columns.items()}
    if has_ids:
        ids = (np.arange(len(rows)) + 1, rng.permutation(900_000)[: len(rows)])
        columns[rng.choice(["id", "record"])] = ids[rng.integers(2)]
    if has_time:
        columns["date"] = [date(2020, 1, 1) + timedelta(day) for day in range(len(rows))]
    return columns, draw[rows]


def real_table(rng):
    """The target depends on the inputs, with noise of 5% to 100% of that signal."""
    rows = int(rng.integers(60, 600))
    if rng.random() < 0.25:  # answers to a survey, which go together
        mood = rng.normal(size=rows)
        scale = rng.choice([1, 4])
        answers = (mood + rng.normal(size=rows) for _ in range(rng.integers(3, 9)))
        columns = {f"x{at}": (e + scale / 2).round().clip(0, scale) for at, e in enumerate(answers)}
    else:
        columns = features(rng, rows)
    signal = sum(rng.normal() * (x - x.mean()) / x.std() for x in columns.values())
    for name, count in (("colour", 3), ("town", 25), ("plan", 8)):
        if rng.random() < 0.4:
            levels = rng.integers(count, size=rows)
            columns[name] = np.char.add(name, levels.astype(str))
            signal = signal + rng.normal(size=count)[levels]
    is_amount = rng.random() < 0.5
    noise = rng.uniform(0.05 if is_amount else 0.3, 1)
    y = signal + rng.normal(0, noise * signal.std(), rows)
    return columns | {"y": y.round(3) if is_amount else np.where(y > np.median(y), "hi", "lo")}


FORMULAS = {
    "sum": lambda a, b, c: (a + b, 2),
    "difference": lambda a, b, c: (a - b, 2),
    "three": lambda a, b, c: (a + b - c, 3),
    "weighted": lambda a, b, c: (0.4 * a + 0.6 * b, 2),
    "product": lambda a, b, c: (a * b, 2),
    "ratio": lambda a, b, c: (1e4 * a / b**2, 2),
    "discount": lambda a, b, c: (a * (1 - b / 400), 2),
    "pass mark": lambda a, b, c: (np.where(a + b > np.median(a + b), "pass", "fail"), 2),
}


def table_with_giveaway(rng):
    """Gives the columns, and the names of those from which the target follows."""
    rows = int(rng.integers(80, 600))
    parts = [rng.uniform(20, rng.uniform(90, 200), rows).round(1) for _ in range(3)]
    y, used = FORMULAS[rng.choice(list(FORMULAS))](*parts)
    if y.dtype == float:
        y = y.round(1)
        if rng.random() < 0.3:  # typing slips
            y[rng.random(rows) < 0.03] *= 2
    if rng.random() < 0.3:
        parts[0] = np.where(rng.random(rows) < 0.1, np.nan, parts[0])
    planted = dict(zip("abc"[:used], parts, strict=False))
    return features(rng, rows, rng.integers(1, 20)) | planted | {"y": y}, set(planted)
