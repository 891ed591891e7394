"""Both errors of a verdict, on random slips of the pen. SLIPS=1000 measures them on more."""

import ast
import os
import random
import zlib

import numpy as np
import pytest

from lessons.notebooks.checker import differing, observed
from lessons.notebooks.feedback import feedback
from lessons.notebooks.judging import judge
from lessons.notebooks.notebook import EDITION
from lessons.notebooks.reading import read_work
from lessons.notebooks.topics import NOTEBOOKS
from tests.support.learners_code import RIGHT, WRONG, wrong_codes
from tests.support.notebooks import done, upload, verdict_on

SLIPS = int(os.environ.get("SLIPS", "12"))
OPERATORS = ast.Add, ast.Sub, ast.Mult, ast.Div
SWAPS = {"sum": "mean", "mean": "sum", "max": "min", "sqrt": "abs", "var": "std", "log": "log2"}


def slipped(code, rng):
    """Changes one operator, constant, name or method, or drops one operand."""
    tree = ast.parse(code)
    function = rng.choice(tree.body)
    nodes = [node for line in function.body for node in ast.walk(line)]
    names = sorted({e.id for e in nodes if isinstance(e, ast.Name)} - {"np", "len", "bool"})
    node = rng.choice(nodes)
    if isinstance(node, ast.BinOp) and rng.random() < 0.5:
        node.op = rng.choice(OPERATORS)()
    elif isinstance(node, ast.BinOp):
        node.left, node.op, node.right = (
            rng.choice([node.left, node.right]),
            ast.Add(),
            ast.Constant(0),
        )
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        node.value = rng.choice([0, 1, 2])
    elif isinstance(node, ast.Name) and node.id in names and isinstance(node.ctx, ast.Load):
        node.id = rng.choice(names)
    elif isinstance(node, ast.Attribute):
        node.attr = SWAPS.get(node.attr, node.attr)
    changed = ast.unparse(tree)
    return slipped(code, rng) if changed == ast.unparse(ast.parse(code)) else changed


def acts_like(name, code, function, faults, only=None):
    """Compares it with our code that has these faults, on ten other learners' inputs."""
    notebook, names = NOTEBOOKS[name], {"np": np}
    exec(code, names)
    theirs = type("Code", (), {k: staticmethod(v) for k, v in names.items() if callable(v)})
    observe = next(e for e in notebook.observers if e.__name__ == f"observe_{function}")
    return not any(
        differing(observed(observe, theirs, case, check.names), answer, check.slack)
        for part in notebook.parts
        for check in (part.checks if part.function == function and only in (None, part) else ())
        for seed in range(1, 11)
        for case, answer in zip(
            notebook.cases(check, seed), notebook.answers(part, check, seed, faults), strict=True
        )
    )


def is_right(name, code):
    return all(
        any(acts_like(name, code, part.function, way, part) for way in ways)
        for part in NOTEBOOKS[name].parts
        for ways in [NOTEBOOKS[name].conventions(part)]
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_verdict_on_a_slip_holds_on_other_inputs(name):
    rng, notebook, counts = random.Random(name), NOTEBOOKS[name], {"passed": 0, "named": 0}
    for number in range(SLIPS):
        code, learner = slipped(RIGHT[name][0], rng), f"learner{number % 4}"
        work = read_work(upload(done(name, code, learner)), learner)
        verdict = judge(work)
        passes = len(verdict.passed) == notebook.total
        assert passes == is_right(name, code), code
        assert passes or verdict.mistakes or verdict.unexplained
        for fault in verdict.mistakes.values():
            assert any(
                acts_like(name, code, part.function, {fault, *others} & {*part.faults}, part)
                for part in notebook.parts
                if fault in part.faults
                for others in ([], [*verdict.mistakes.values(), *verdict.conventions])
            ), (code, fault)
        assert feedback(work, verdict).results["passed"] == len(verdict.passed)
        counts["passed"] += passes
        counts["named"] += bool(verdict.mistakes)
    print(name, SLIPS, counts)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_known_mistake_is_named_with_a_chart(name):
    mistakes = {each for each, found in NOTEBOOKS[name].text.mistakes.items() if not found.is_right}
    assert mistakes == {each for ids, *_ in WRONG[name] for each in ids.split()}
    for code, ids in wrong_codes(name):
        work = read_work(upload(done(name, code)), "Ada")
        reply = feedback(work, judge(work))
        assert {*reply.results["mistakes"]} == ids and reply.files[0].key


def test_an_unknown_mistake_gets_an_input_with_the_expected_answer():
    verdict = verdict_on(done("dense", RIGHT["dense"][0].replace("+ b", "- b")))
    (found,) = verdict.unexplained
    given, expected, _ = found.example.split("\n\n")
    inputs = {}
    exec(given.replace("=\n", "= "), inputs)
    right = np.array(inputs["x"]) @ inputs["w"] + inputs["b"]
    assert not verdict.mistakes
    assert np.allclose(ast.literal_eval(expected.partition("\n")[2]), right)


def test_another_convention_passes_and_is_named():
    verdict = verdict_on(done("momentum", RIGHT["momentum"][2]))
    assert (len(verdict.passed), verdict.conventions, verdict.mistakes) == (3, ["averaging"], {})


def test_the_inputs_of_an_edition_never_change():
    """Learners keep a notebook for weeks. After changing a check, raise EDITION too."""
    inputs = [
        (check.id, check.names, notebook.cases(check, 1))
        for notebook in NOTEBOOKS.values()
        for part in notebook.parts
        for check in part.checks
    ]
    assert (EDITION, zlib.crc32(repr(inputs).encode())) == (1, 1123501861)


@pytest.mark.parametrize(
    "shift", ["min(axis=1, keepdims=True)", "mean(axis=1)[:, None]", "T[:1].T"]
)
def test_a_softmax_that_can_overflow_fails(shift):
    code = RIGHT["softmax"][0].replace("max(axis=1, keepdims=True)", shift)
    assert "large" not in verdict_on(done("softmax", code)).passed


def test_the_expected_answer_follows_the_notebooks_own_convention():
    code = RIGHT["momentum"][0].replace("+ grad", "+ lr * grad")
    (found,) = verdict_on(done("momentum", code)).unexplained
    given, expected, _ = found.example.split("\n\n")
    exec(given.replace("=\n", "= "), inputs := {})
    right = inputs["w"] - inputs["lr"] * np.array(inputs["grad_at_each_step"])
    assert np.allclose(ast.literal_eval(expected.partition("\n")[2]), right)


def test_very_negative_scores_and_a_gradient_as_a_column_are_tried():
    code = RIGHT["softmax"][0].replace("scores.max(", "abs(scores).max(")
    assert "far-apart" not in verdict_on(done("softmax", code)).passed
    code = RIGHT["dense"][0].replace("sum(axis=0)", "sum(axis=0)[:, None]")
    assert verdict_on(done("dense", code)).passed == ["out", "dx", "dw"]


@pytest.mark.parametrize("wrong", ["- eps", "+ 1e-8"])
def test_adam_must_add_the_epsilon_that_it_is_given(wrong):
    assert "flat" not in verdict_on(done("adam", RIGHT["adam"][0].replace("+ eps", wrong))).passed
