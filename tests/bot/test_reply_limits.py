"""Whatever a Reply accepts, Discord accepts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from bot.discord_app.messages import message_parts, without_files
from lessons.kit.reply import Attachment, Button, Menu, Reply
from tests.support.layouts import walk
from tests.support.loopback import rules
from tests.support.loopback.payloads import COMPONENTS_V2

OWNER = 2**63


def crowded(buttons, menus, files):
    many = tuple(Button(label="x" * 80, line=f"/{number:074}") for number in range(25))
    names = (f"{number}.{('png', 'csv')[number % 2]}" for number in range(files))
    return Reply(
        text="x" * 5000,
        buttons=many[:buttons],
        menus=(Menu(prompt="x" * 100, choices=many),) * menus,
        files=tuple(Attachment(name=name, data=b"x", alt="x" * 1024) for name in names),
    )


@pytest.mark.parametrize("counts", [(25, 3, 2), (25, 0, 8), (18, 3, 10)])
async def test_the_fullest_replies_have_exactly_discords_40_components(counts):
    reply = crowded(*counts)
    components = message_parts(reply, OWNER)["view"].to_components()
    assert len(list(walk(components))) == 40
    body = {"components": components, "flags": COMPONENTS_V2, "allowed_mentions": {"parse": []}}
    files = {file.name: file.data for file in reply.files}
    assert rules.message_problems(body, body | {"content": "", "embeds": []}, files) == []
    if rules.SPEC_FILE.exists():
        assert rules.spec_problems("POST", "/channels/1/messages", body) == []


@pytest.mark.parametrize("counts", [(25, 3, 3), (25, 0, 9), (19, 3, 10)])
def test_one_component_more_is_refused(counts):
    with pytest.raises(ValidationError, match="this has 41"):
        crowded(*counts)


def test_a_menu_offers_a_line_once():
    twice = (Button(label="A", line="/show"), Button(label="B", line="/show"))
    assert Menu(prompt="Pick", choices=twice).choices == twice[:1]


LINES = st.sampled_from(["", "A few words.", "`@everyone` " * 30, "```\n1 2\n3 4\n```", "x" * 2500])


@given(st.lists(LINES, max_size=60))
def test_a_long_reply_keeps_its_opening_and_its_conclusion(middle):
    text = "\n".join(["## Title", *middle, "**So dropout helped.**", "Tap **Next**."])
    for reply in (Reply(text=text), without_files(Reply(text=text), "No files.")):
        assert len(reply.text) <= 4000
        assert "## Title\n" in reply.text
        assert reply.text.endswith("**So dropout helped.**\nTap **Next**.")
        assert reply.text.count("```") % 2 == 0
    assert (Reply(text=text).text == text) == (len(text) <= 4000)


def test_a_cut_inside_one_long_line_leaves_quoted_text_quoted():
    text = Reply(text="`**a learner's words**`, " * 300).text
    assert not any("learner" in outside for outside in text.split("`")[::2])


def test_the_rules_for_layouts_and_forms_can_fail():
    text = {"type": 10, "content": "x" * 100}
    message = {"components": [text] * 41, "flags": COMPONENTS_V2, "content": "x", "embeds": []}
    assert rules.message_problems({}, message, {"chart.png": b"x"}) == [
        "over 4,000 characters",
        "more than 40 components",
        "content or embeds beside a layout",
        "a file that no component shows",
        "mentions are allowed",
    ]
    field = {"component": {"custom_id": "a", "min_values": 0, "label": "A"}}
    assert len(rules.modal_problems({"components": [field] * 6})) == 4
