from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.kit.commands.line import bind_words, split_words, write_line
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import Choice, Number, Rate, Whole
from lessons.kit.reply import Refusal
from lessons.kit.text import figure, plain, quoted, term


@pytest.mark.parametrize("typed", ["0.5", "0,5", "50%", ".5", " 50 % ", "５０％", "5e-1", "+0.50"])
def test_ways_to_type_a_half(typed):
    assert Rate().parse(typed) == 0.5


@pytest.mark.parametrize("typed", ["nan", "inf", "-0.1", "0.96", "1", "100%", "", "1e999", "half"])
def test_a_bad_rate_says_what_is_allowed(typed):
    with pytest.raises(BadValue, match=r"from 0 to 0\.95"):
        Rate().parse(typed)


def test_a_comma_that_could_mean_thousands_is_asked_about():
    with pytest.raises(BadValue, match=r"1000 or 1\.000"):
        Whole(1, 5000).parse("1,000")
    assert Number(0, 1).parse("0,001") == 0.001


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((each, 0.01) for each in ["1/100", "10^-2", "1×10^-2", "1 x 10^(-2)", "10⁻²", "1%"]),
        *((each, 0.01) for each in ["%1", "٠٫٠١", "١٪", "0。01", "0·01", "1·10^-2"]),
        *[("4.89×10⁻⁵", 4.89e-5), ("(−1.5)", -1.5), ("–2", -2), ("10²", 100), ("7.", 7)],
        *[("1½", 1.5), ("-1 1/2", -1.5), ("0.333…", 0.333), ("1.250", 1.25), ("12 1/2%", 0.125)],
        *[("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1.000.000", 1e6)],
        *((each, None) for each in ["2²", "1 2", "1,2,3", "0.2 0.3", "12 34", "1.2.3", "e5", "-"]),
    ],
)
def test_numbers_as_people_type_them(typed, value):
    if value is None:
        with pytest.raises(BadValue, match="isn't a number"):
            Number(-1e9, 1e9).parse(typed)
    else:
        assert Number(-1e9, 1e9).parse(typed) == value


@given(st.floats(-1e12, 1e12), st.sampled_from([figure, term, repr]))
def test_a_number_as_a_reply_writes_it_can_be_typed(value, written):
    assert Number(-1e13, 1e13).parse(written(value)) == pytest.approx(value, rel=1e-3, abs=1e-300)


def test_a_point_that_could_mean_thousands_is_asked_about_for_a_whole_number():
    with pytest.raises(BadValue, match="1000 or 1") as asked:
        Whole(1, 5000).parse("1.000")
    assert asked.value.meant == "1000"
    assert Whole(1, 5000).parse("1 000") == 1000


def test_names_ignore_case_and_spacing():
    assert Choice("leaky-relu", "relu").parse(" Leaky ReLU") == "leaky-relu"


@given(st.text(), st.sampled_from([Rate(), Number(-5, 5), Whole(0, 9), Choice("one", "two")]))
def test_any_text_is_a_value_or_a_clear_refusal(typed, kind):
    with suppress(BadValue):
        value = kind.parse(typed)
        assert kind.parse(value) == value


@given(st.lists(st.text(), min_size=2, max_size=2))
def test_a_written_line_reads_back(values):
    words = split_words(write_line("do", values[0], second=values[1]))[1:]
    assert bind_words("do", ["first", "second"], words) == {"first": values[0], "second": values[1]}


@pytest.mark.parametrize(
    "line", ['"a b" c', 'second:c "a b"', "“a b” Second: c", 'first:"a b"   second:c']
)
def test_options_go_in_order_or_by_name(line):
    assert bind_words("do", ["first", "second"], split_words(line)) == {
        "first": "a b",
        "second": "c",
    }


@pytest.mark.parametrize(
    ("line", "cause"), [('"a', "never closed"), ("a b", "too many"), ("one:a one:b", "twice")]
)
def test_a_malformed_line_names_the_cause(line, cause):
    with pytest.raises(Refusal, match=cause):
        bind_words("do", ["one"], split_words(line))


def test_joiners_in_a_name_stay():
    assert plain("a\u200cb\u202ec") == "a\u200cb c"


def test_users_text_has_no_effect_in_markdown():
    assert quoted("a`b\n# @everyone") == "`a'b # @everyone`"
    assert (
        plain("**[x](https://a.b)** <@1>")
        == "\\*\\*\\[x\\](https:\u200b//a.b)\\*\\* \\<@\u200b1\\>"
    )
