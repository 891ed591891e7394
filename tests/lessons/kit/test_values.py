from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.kit.commands.line import bind_words, split_words, write_line
from lessons.kit.commands.values import BadValue, Choice, Number, Rate, Whole
from lessons.kit.reply import Refusal
from lessons.kit.text import plain, quoted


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
