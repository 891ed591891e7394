"""The parser and the graph, against Python's own grammar and PyTorch's gradients."""

import math

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lessons.backpropagation.charts.diagram import boxes_in_view, draw_graph
from lessons.backpropagation.parser import MAX_DEPTH, MAX_NODES
from lessons.backpropagation.reading import read_values
from lessons.backpropagation.state import PRESETS
from lessons.backpropagation.worked import Worked, measure, moment_at
from lessons.kit.reply import Refusal
from tests.support.checks import flaws_of

VALUES = {"a": 2.0, "b": -3.0, "c": 0.5}
FUNCTIONS = [
    "exp",
    "log",
    "sqrt",
    "relu",
    "leaky_relu",
    "sigmoid",
    "tanh",
    "gelu",
    "sin",
    "cos",
    "abs",
]

# Brackets are left out at random, so that precedence matters.
expressions = st.recursive(
    st.sampled_from(["a", "b", "c", "a", "b", "two"]),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner),
        st.builds("{}({})".format, st.sampled_from(["", "-", *FUNCTIONS]), inner),
        st.builds("-{}".format, inner),
        st.builds("max({}, {})".format, inner, inner),
    ),
    max_leaves=10,
)
numbers = st.integers(-300, 300).map(lambda hundredths: hundredths / 100 + 0.003)
values = st.fixed_dictionaries(dict.fromkeys("abc", numbers))


def assert_agrees_with_pytorch(worked, source):
    torch = pytest.importorskip("torch")
    inputs = {
        name: torch.tensor(value, dtype=torch.float64, requires_grad=True)
        for name, value in worked.variables.items()
    }
    known = {name: getattr(torch, name, None) for name in FUNCTIONS} | {
        "leaky_relu": torch.nn.functional.leaky_relu,
        "gelu": torch.nn.GELU(approximate="tanh"),
        "max": torch.maximum,
        "two": torch.tensor(2, dtype=torch.float64),
    }
    result = eval(source, known | inputs)
    result.backward()
    assert worked.value == pytest.approx(result.item(), rel=1e-9)
    expected = {name: tensor.grad.item() for name, tensor in inputs.items()}
    assert worked.gradients == pytest.approx(expected, rel=1e-7, abs=1e-9)


def worked_or_skipped(source, given):
    try:
        return Worked(source.replace("two", "2"), given)
    except Refusal as refusal:
        # The grammar is sound, so only the arithmetic or the size can be at fault.
        assert "I reach" in refusal.text or "The limit is" in refusal.text
        return assume(False)


@settings(max_examples=400)
@given(expressions, values)
def test_values_and_gradients_agree_with_pytorch(source, given):
    worked = worked_or_skipped(source, given)
    assume(worked.variables)
    assert_agrees_with_pytorch(worked, source)


@pytest.mark.parametrize("preset", PRESETS.values(), ids=list(PRESETS))
def test_presets_agree_with_pytorch(preset):
    worked = Worked(preset.expression, preset.values)
    assert_agrees_with_pytorch(worked, preset.expression.replace("^", "**"))


@pytest.mark.parametrize(
    ("source", "a"),
    [
        *[(source, 0) for source in ("relu(a)", "leaky_relu(a)", "a**0", "a**1", "0**(a + 2)")],
        ("abs(a)", 0),
        ("max(a, 2*a)", 0),
        ("a**3", -2),
        ("a**-(1 + 1)", -2),
        ("log(sigmoid(a))", -50),
        ("sigmoid(a)", -1000),
        ("a", 5),
    ],
)
def test_corners_agree_with_pytorch(source, a):
    assert_agrees_with_pytorch(Worked(source, {"a": a}), source)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("-a^2", -4),
        ("-2^2", -4),
        ("(-a)^2", 4),
        ("a^3^2", 512),
        ("a^-1", 0.5),
        ("a - b - c", 4.5),
        ("a / b / c", -4 / 3),
        ("a × b − c ÷ 2", -6.25),
        ("a·b – 1", -7),
        ("-b²", -9),
        ("a⁻¹ + a¹⁰", 1024.5),
        ("3a^2", 12),
        ("a²b", -12),
        ("2(a + b)(a - b)", -10),
        ("a(b + 1)", -4),
        ("a b", -6),
        ("[a + b] * {c}", -0.5),
        ("0,5a + .5 + 1e-1", 1.6),
        ("TANH(a) + Ln(a)", math.tanh(2) + math.log(2)),
        ("LeakyReLU(b) + leaky-relu(b)", -0.06),
        ("A*b", -6),
        ("ａ＊\u00a0ｂ", -6),
        ("loss = √(8a)", 4),
        ("max(0,a) + MAX(b,0)", 2),
        ("U = a*b; u + 1;", -5),
        ("k = 2; -k*a + k", -2),
        ("u = a; a = b; u - a", 5),
        ("u = a*b; u(c + 1)", -9),
    ],
)
def test_expressions_are_read_as_people_mean_them(source, value):
    assert Worked(source, VALUES).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        ("a + d", 5, "`d` has no value"),
        ("ab", 1, "write `a*b`"),
        ("e^a", 1, "exp(x)"),
        ("a + sigmod(b)", 5, "Did you mean `sigmoid`"),
        ("tanh a", 1, "needs brackets"),
        ("a / (b + 3)", 3, "division by zero"),
        ("0^b", 2, "division by zero"),
        ("1 + log(b)", 5, "log of a negative number"),
        ("log(a - 2)", 1, "log of zero"),
        ("b^0.5", 2, "fractional power"),
        ("b^a", 2, "exponent has no gradient"),
        ("sqrt(a - 2)", 1, "infinitely steep"),
        ("exp(1000a)", 1, "overflows"),
        ("9^9^9^9", 4, "overflows"),
        ("1e308 * a", 7, "overflows"),
        ("1e999", 1, "overflows"),
        ("1/(a*1e-200)", 2, "gradient overflows"),
        ("1,000a", 1, "could be"),
        ("1/2a", 4, "division line"),
        ("a^2b", 4, "exponent"),
        ("a—b", 2, "two minus signs"),
        ("max(a,0,5)", 7, "two meanings"),
        ("max(a*2,3)", 7, "two meanings"),
        ("max(a)", 4, "two inputs"),
        ("max(a, b, c)", 4, "two inputs"),
        ("sin(a, b)", 6, "comma"),
        ("a*b; a + 1", 4, "needs a name"),
        ("u = a*b v = u", 11, "between steps"),
        ("v = u + a; u = a*b; v", 5, "`u` has no value"),
        ("a 2", 3, "operator"),
        ("a * / b", 5, "missing"),
        ("(a + b", 1, "never closed"),
        ("(a]", 3, "no matching"),
        ("a.__class__", 2, "can't read"),
        ("__import__('os')", 1, "can't read"),
        ("open('f')", 1, "don't know the function"),
        ("(" * 200 + "a", MAX_DEPTH + 2, "too deep"),
        ("-" * 200 + "a", MAX_DEPTH + 2, "too deep"),
        ("a^" * 200 + "a", 2 * MAX_DEPTH + 3, "too deep"),
        ("a+" * 200 + "a", 2 * MAX_NODES, "too large"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_refusals_give_the_place_and_the_cause(source, place, cause):
    with pytest.raises(Refusal) as caught:
        Worked(source, VALUES)
    assert caught.value.text.startswith(f"At character {place}:")
    assert cause in caught.value.text


@settings(max_examples=400)
@given(st.text(max_size=30) | st.text("ab209e.,+-*/^²⁻() =;`√", max_size=14))
def test_any_text_is_worked_out_or_refused_at_a_place(source):
    try:
        worked = Worked(source, VALUES)
    except Refusal as refusal:
        assert refusal.text.startswith("At ")
        assert refusal.text.count("```") == 2
    else:
        assert all(map(math.isfinite, [worked.value, *worked.gradients.values()]))


@pytest.mark.parametrize(
    "text",
    [
        "a=2 b=-3 c=0.5",
        "a=2,b=-3,c=.5",
        "a = 2, b = − 3, c = 0,5,",
        "a:2; b:–3\nc:5e-1",
        "“a=+2 b=-3 c=0.5”",
    ],
)
def test_values_are_read_as_people_type_them(text):
    assert read_values(text) == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 3", "a name"),
        ("a=1 a=2", "two values"),
        ("a= b=2", "no value"),
        ("a=1 2", "isn't a number"),
        ("a=nan", "isn't a number"),
        ("a=1e999", "overflows"),
        ("a=1,000", "could be"),
    ],
)
def test_bad_values_are_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_values(text)


@settings(max_examples=60)
@given(expressions, values)
def test_no_text_in_a_graph_overlaps(source, given):
    worked = worked_or_skipped(source, given)
    assert flaws_of(draw_graph(worked, moment_at(worked, worked.last_step), "Done")) == []


MICROGRAD = (  # the example in its README
    "c = a + b; d = a*b + b**3; c += c + 1; c += 1 + c + (-a); d += d*2 + relu(b + a); "
    "d += 3*d + relu(b - a); e = c - d; f = e**2; g = f / 2.0; g += 10.0 / f"
)


@pytest.mark.parametrize(
    ("source", "given", "value", "gradients"),
    [
        ("(x*y + max(z,w))*2", "x=3 y=-4 z=2 w=-1", -20, {"x": -8, "y": 6, "z": 2, "w": 0}),
        ("log(p) + p*q - sin(q)", "p=2 q=5", 11.652, {"p": 5.5, "q": 1.716}),
        ("u = a*b; v = u + a; v*u", "a=2 b=3", 48, {"a": 48, "b": 28}),
        ("a = a*a; a *= a; abs(-a)", "a=2", 16, {"a": 32}),
        ("u = a*a; v = b*u; u", "a=3 b=1", 9, {"a": 6}),
        ("max*sin + cos(0)", "max=2 sin=3", 7, {"max": 3, "sin": 2}),  # as 0.1.0 allowed
        (MICROGRAD, "a=-4 b=2", 24.7041, {"a": 138.8338, "b": 645.5773}),
    ],
)
def test_steps_and_functions_by_hand_and_by_nudging(source, given, value, gradients):
    worked = Worked(source, read_values(given))
    assert worked.value == pytest.approx(value, abs=1e-3)
    assert worked.gradients == pytest.approx(gradients, abs=1e-3)
    assert all(measure(worked, name).agrees for name in gradients)


def test_each_box_has_its_own_name_and_an_idle_step_has_none():
    worked = Worked("a = a*b; a += 1; idle = a*a; n1 = a; n2 = n1*c; n2 + 1", VALUES)
    assert list(worked.names.values()) == ["a", "b", "a₂", "a₃", "c", "n2", "t1"]
    assert worked.idle == ["idle"]


def test_a_large_graph_is_drawn_around_the_current_box():
    worked = Worked("u = a*b; " + "u = sin(u) + a; " * 48 + "u*b", VALUES)
    assert len(worked.names) == MAX_NODES
    assert all(measure(worked, name).agrees for name in "ab")
    for step in range(1, worked.last_step + 1):
        moment = moment_at(worked, step)
        assert {moment.node, *worked.graph[moment.node].inputs} < {*boxes_in_view(worked, moment)}
    assert flaws_of(draw_graph(worked, moment_at(worked, 150), "Backward")) == []


def test_an_activation_of_a_plain_number_is_no_neuron():
    worked = Worked("a + relu(2) + 3*relu(a)", {"a": 1.0})
    assert (worked.value, worked.gradients, worked.neuron_gradients) == (6, {"a": 4}, [3])
