from hypothesis import given
from hypothesis import strategies as st

from bot.preview.completion import _split_at_last_word


async def lines(visitor, line, **fields):
    return [each["line"] for each in (await visitor.offers(line, **fields))["offers"]]


async def test_commands_are_those_of_the_channel(learner):
    assert "/resample " in await lines(learner, "/")
    assert set(await lines(learner, "", name="a.csv")) == {"/upload ", "/predict ", "/code "}
    learner.channel = "general"
    assert "/resample " not in await lines(learner, "/")


async def test_enter_completes_only_what_cannot_be_sent(learner):
    expected = {"/sho": True, "/show": False, "/train": True, "/train 6": False, "/zzz": False}
    assert {line: (await learner.offers(line))["unfinished"] for line in expected} == expected


async def test_options_and_values(learner):
    assert (await lines(learner, "/dropout 0.1"))[0] == "/dropout rate:0.1 "
    assert await lines(learner, "/dataset name: moo") == ["/dataset name:moons "]
    assert await lines(learner, "/train 10 batch_l") == ["/train 10 batch_loss:"]
    assert await lines(learner, "/train 10 batch_loss:y") == ["/train 10 batch_loss:yes "]
    assert '/glossary term:"thinned network" ' in await lines(learner, '/glossary "thinned n')
    assert (await learner.offers("/train "))["hint"].startswith("epochs: ")
    assert (await lines(learner, "/upload ", name="a.csv"))[0] == "/upload target:"
    assert await lines(learner, "/show a b c ") == []


@given(st.text(' ab:"', max_size=12))
def test_completing_keeps_the_words_before(rest):
    before, _, _ = _split_at_last_word(f"/tune {rest}")
    assert f"/tune {rest}".startswith(before)
    assert before.startswith("/tune ")
    assert before.count('"') % 2 == 0


async def test_text_without_a_slash_is_left_as_a_question(learner):
    completion = await learner.offers("train")
    assert not completion["offers"] and not completion["unfinished"]
