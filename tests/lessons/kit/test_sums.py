import pytest

from lessons.kit.script.conditions import fill
from lessons.kit.text import equals, figure, number, term


@pytest.mark.parametrize(
    ("value", "written", "as_term"),
    [
        (-0.0, "0", "0"),
        (2.50, "2.5", "2.5"),
        (-1 / 3, "−0.3333", "(−0.3333)"),
        (9999.7, "10000", "10000"),
        (123456.7, "123457", "123457"),
        (2.5e-7, "2.5×10⁻⁷", "(2.5×10⁻⁷)"),
        (-3e120, "−3×10¹²⁰", "(−3×10¹²⁰)"),
    ],
)
def test_numbers_are_written_as_in_school(value, written, as_term):
    assert (figure(value), term(value)) == (written, as_term)


@pytest.mark.parametrize(
    ("value", "written"),
    [(8.89e-05, "8.89×10⁻⁵"), (-702.0, "−702"), (999.7, "1,000"), (-23045.2, "−23,045"),
     (-0.0, "0"), (0.12345, "0.123"), (2.5e12, "2.5×10¹²")],
)  # fmt: skip
def test_numbers_in_sentences_are_written_as_at_school(value, written):
    assert number(value) == written


@pytest.mark.parametrize(
    ("numbers", "written"),
    [((0.1 + 0.2, 0.1, 0.2), "= 0.3"), ((0.4 * 3 - 1.2, 0.4, 3, 1.2), "= 0"),
     ((1 / 3, 1, 3), "≈ 0.3333"), ((1, 1 / 3, 3), "≈ 1"), ((1e-20, 1e-10, 1e-10), "= 1×10⁻²⁰")],
)  # fmt: skip
def test_a_result_is_called_equal_only_where_nothing_is_rounded(numbers, written):
    assert equals(*numbers) == written


def test_a_share_in_a_step_is_all_or_nothing_only_where_it_is():
    shares = {"a": 0.99994, "b": 1, "c": 1e-5, "d": 0}
    assert fill("{a:%} {b:%} {c:%} {d:%}", shares) == "over 99.9% 100% under 0.1% 0%"
