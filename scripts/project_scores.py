"""Follows #project's buttons on each table, and scores scikit-learn's models on the same split.

python -m scripts.project_scores [--seeds 5] [--table insurance.csv expenses]
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from sklearn import ensemble, linear_model, neural_network
from sklearn.exceptions import ConvergenceWarning

from engine.data.datasets import Dataset, decode_classes
from lessons.catalog import built_in
from lessons.kit.commands.values import Upload
from lessons.kit.lab import Host, Turn
from lessons.kit.script.walk import Walker
from lessons.kit.text import number, percent
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import score_name
from lessons.mlp_lab.state import MlpState

MARGIN = 0.1


def follow(table: str | Path, target: str | None, seed: int) -> tuple[float, Dataset]:
    """Returns the test score that the lesson ends with, and the data."""
    walker = Walker(built_in().lessons["project"].with_defaults(seed=seed), Host(Path()))
    if isinstance(table, Path):
        upload, file = walker.lesson.commands["upload"], Upload(name="t", data=table.read_bytes())
        turn = Turn(walker.state, walker.lesson.fresh, walker.arrays, walker.host, {})
        outcome = upload.run(turn, upload.parse({"file": file, "target": target}))
        walker.state = outcome.state or walker.state
    else:
        walker.run(f"/dataset {table}")
    # The other commands change nothing that the score depends on.
    for line in (line for step in walker.lesson.script.steps for line in step.do):
        if line.startswith(("/tune", "/train", "/test")):
            walker.run(line)
    assert isinstance(walker.state, MlpState)
    data = load_data(walker.state, walker.arrays)
    return float(str(walker.outcome.results[f"test_{score_name(data)}"])), data


def rival_scores(data: Dataset, seed: int) -> list[float]:
    """Scores a linear model, an MLP and a random forest, with their default settings."""
    (x, y), test = data.train, data.test
    if data.class_names:
        classifiers = [
            linear_model.LogisticRegression(max_iter=1000),
            neural_network.MLPClassifier(random_state=seed),
            ensemble.RandomForestClassifier(random_state=seed),
        ]
        labels = decode_classes(test.y)
        return [each.fit(x, decode_classes(y)).score(test.x, labels) for each in classifiers]
    regressors = [
        linear_model.LinearRegression(),
        neural_network.MLPRegressor(random_state=seed),
        ensemble.RandomForestRegressor(random_state=seed),
    ]
    errors = (each.fit(x, y[:, 0]).predict(test.x) - test.y[:, 0] for each in regressors)
    return [float(np.abs(each).mean()) * data.target_scale for each in errors]


def shortfall(data: Dataset, ours: float, linear: float, mlp: float) -> float:
    """Returns the share by which our score is worse than the better of the two."""
    return 1 - ours / max(linear, mlp) if data.class_names else ours / min(linear, mlp) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--table", nargs=2, metavar=("FILE", "TARGET"), action="append", default=[])
    options = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    own = [(Path(file), target) for file, target in options.table]
    print("| Table | #project | Linear | MLP | Random forest | Worst seed's shortfall |")
    print("|---|---|---|---|---|---|")
    worst = []
    for table, target in [*((name, None) for name in BUNDLED), *own]:
        scores = []
        for seed in range(options.seeds):
            ours, data = follow(table, target, seed)
            scores.append([ours, *rival_scores(data, seed)])
        worst.append(max(shortfall(data, *each[:3]) for each in scores))
        means = map(percent if data.class_names else number, np.mean(scores, axis=0))
        print(
            "|", Path(table).name, "|", " | ".join(means), "|", percent(worst[-1]), "|", flush=True
        )
    raise SystemExit(max(worst) > MARGIN)


if __name__ == "__main__":
    main()
