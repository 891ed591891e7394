"""The figures in docs/measurements.md. The questions are read from gensim's installed test data."""

from pathlib import Path

import numpy as np
import pytest

from engine.embeddings.vectors import cosines, signed_sum

SIGNS = np.array([-1, 1, 1])


def rows_of(name):
    path = Path(pytest.importorskip("gensim.test.utils").datapath(name))
    lines = path.read_text(encoding="utf-8").lower().splitlines()
    return [line.split() for line in lines if not line.startswith((":", "#"))]


def test_google_analogies(vocabulary):
    questions = rows_of("questions-words.txt")
    covered = [row for row in questions if all(word in vocabulary for word in row)]
    answers = []
    # In batches, for speed. A sample is then checked against the way that /analogy does it.
    for batch in np.array_split(covered, 20):
        sums = [signed_sum(vocabulary.vectors(row[:3]), SIGNS) for row in batch]
        for row, scores in zip(batch, np.float32(sums) @ vocabulary.units.T, strict=True):
            while (best := vocabulary.words[scores.argmax()]) in row[:3] or best not in vocabulary:
                scores[vocabulary.rows[best]] = -np.inf
            answers.append(best)
    for row, answer in list(zip(covered, answers, strict=True))[::200]:
        total = signed_sum(vocabulary.vectors(row[:3]), SIGNS)
        assert vocabulary.nearest(total, 1, without=row[:3])[0].word == answer
    right = sum(answer == row[3] for answer, row in zip(answers, covered, strict=True))
    print(f"\nAnalogies: {right} right of {len(covered)} covered, of {len(questions)}")
    assert len(covered) > 10_000
    assert right / len(covered) >= 0.7


def test_wordsim_353(vocabulary):
    pairs = rows_of("wordsim353.tsv")
    covered = [row for row in pairs if row[0] in vocabulary and row[1] in vocabulary]
    ours = [cosines(*vocabulary.vectors(row[:2])) for row in covered]
    theirs = [float(row[2]) for row in covered]
    score = pytest.importorskip("scipy.stats").spearmanr(ours, theirs).statistic
    print(f"\nWordSim-353: {score:.3f} on {len(covered)} covered, of {len(pairs)}")
    assert len(covered) > 300
    assert score >= 0.7
