"""A teacher tries a class out, through HTTP."""

import re

import pytest

from bot.preview import main
from bot.preview.room import REHEARSAL


@pytest.fixture(autouse=True)
def quick_chores(monkeypatch):
    monkeypatch.setattr(main, "CHORE_SECONDS", 0.05)


def posts(messages):
    return [each for each in messages if each["asker"] is None]


def test_the_guide_names_real_commands(service):
    named = re.findall(r"`/([a-z ]+)`", REHEARSAL)
    assert named
    assert set(named) <= set(service.verbs)


async def test_set_up_is_the_teachers_and_safe_to_repeat(service, teacher, learner):
    assert not (await learner.type("/class setup"))["ok"]
    assert (await learner.offers("/class se"))["offers"] == []
    for _ in range(2):
        assert "Your class is ready" in (await teacher.type("/class setup"))["text"]
    welcomed = [each["channel"] for each in posts(await learner.sees())]
    assert welcomed == list(service.resources.catalog.lessons)


async def test_a_vote_is_private_and_its_count_reaches_everyone(teacher, learner):
    assert (await teacher.type("/live ask 4"))["ok"]
    (question,) = await learner.sees()
    await learner.press(question, "Vote B")
    seen = await teacher.sees(lambda messages: "**1 voted**" in posts(messages)[0]["text"])
    assert [each["id"] for each in posts(seen)] == [question["id"]]
    assert learner.person not in [each["asker"] for each in seen]


async def test_a_public_reply_changes_only_for_its_owner(teacher, learner):
    await teacher.type("/class channel replies:public")
    chart = await learner.type("/dropout 0.5")
    *_, theirs, asked = await teacher.press(chart, "Resample")
    assert (theirs["version"], asked["ok"], asked["private"]) == (chart["version"], False, True)
    *_, own = await teacher.press(asked, "Do it in my experiment")
    assert own["ok"] and own["private"]
    (changed,) = await learner.press(chart, "Resample")
    assert changed["id"] == chart["id"]
    assert changed["version"] != chart["version"]


async def test_members_and_roles_can_be_picked(teacher, learner):
    (member,) = (await teacher.offers("/class student member:3"))["offers"]
    assert member["line"] == '/class student member:"Learner 3" '
    (role,) = (await teacher.offers("/class channel role:"))["offers"]
    await teacher.type(role["line"])
    assert not (await learner.type("/dropout 0.5"))["ok"]
    learner.person = member["label"]
    assert (await learner.type("/dropout 0.5"))["ok"]
