import math

import pytest

from engine.gradients.graph import (
    OPERATIONS,
    Node,
    NodeFailed,
    backward,
    finite_difference,
    forward,
)

A, B = Node("variable", name="a"), Node("variable", name="b")


def applying(kind):
    inputs = len(OPERATIONS[kind].slopes)
    return [*(A, B)[:inputs], Node(kind, tuple(range(inputs)))]


def value_and_slopes(kind, *inputs):
    graph = applying(kind)
    values = forward(graph, dict(zip("ab", inputs, strict=False)))
    gradients, _ = backward(graph, values)
    return values[-1], *(gradients[place] for place in range(len(inputs)))


@pytest.mark.parametrize("kind", OPERATIONS)
@pytest.mark.parametrize("at", [{"a": 0.3, "b": -1.7}, {"a": 2.5, "b": 0.6}])
def test_each_operations_slopes_agree_with_finite_differences(kind, at):
    graph = applying(kind)
    gradients, _ = backward(graph, forward(graph, at))
    for place, variable in enumerate(graph[:-1]):
        assert gradients[place] == pytest.approx(finite_difference(graph, at, variable.name, 1e-6))


@pytest.mark.parametrize(
    ("kind", "inputs", "expected"),
    [
        ("+", (5, 3), (8, 1, 1)),
        ("-", (5, 3), (2, 1, -1)),
        ("*", (5, 3), (15, 3, 5)),
        ("/", (6, -2), (-3, -0.5, -1.5)),
        ("^", (2, 3), (8, 12, 8 * math.log(2))),
        ("^", (3, 3), (27, 27, 27 * math.log(3))),
        ("^", (0, 1), (0, 1, 0)),
        ("^", (0, 2), (0, 0, 0)),
        ("^", (1, 0), (1, 0, 0)),
        ("negate", (4,), (-4, -1)),
        ("sqrt", (9,), (3, 1 / 6)),
        ("log", (1,), (0, 1)),
        ("sigmoid", (-math.log(3),), (1 / 4, 3 / 16)),
    ],
)
def test_operations_by_hand(kind, inputs, expected):
    assert value_and_slopes(kind, *inputs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "inputs", "cause"),
    [
        ("/", (1, 0), "division by zero"),
        ("^", (0, -0.5), "division by zero"),
        ("^", (-0.5, 0.5), "fractional power"),
        ("^", (-0.5, 2), "exponent has no gradient"),
        ("^", (0, 0), "exponent has no gradient"),
        ("log", (0,), "log of zero"),
        ("log", (-0.5,), "log of a negative"),
        ("sqrt", (-0.5,), "root of a negative"),
        ("sqrt", (0,), "infinitely steep"),
        ("exp", (1000,), "result overflows"),
        ("/", (1, 1e-200), "gradient overflows"),
    ],
)
def test_what_has_no_answer_names_its_node_and_cause(kind, inputs, cause):
    with pytest.raises(NodeFailed, match=cause) as failure:
        value_and_slopes(kind, *inputs)
    assert (failure.value.node, failure.value.inputs) == (len(inputs), list(inputs))


def test_a_value_used_twice_gets_both_shares_and_a_constant_none():
    # a^2 * a at a = -3. The constant exponent would have no gradient there.
    graph = [A, Node("number", number=2), Node("^", (0, 1)), Node("*", (2, 0))]
    values = forward(graph, {"a": -3})
    gradients, steps = backward(graph, values)
    assert values == [-3, 2, 9, -27]
    assert gradients == {3: 1, 2: -3, 0: 27}
    assert [(step.to, step.share, step.total) for step in steps] == [
        (2, -3, -3),
        (0, 9, 9),
        (0, 18, 27),
    ]
