"""One lesson in two channels, for two sections of a class."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, update

from bot.storage.tables import metadata
from tests.bot.classes.helpers import MONDAY, gradebook

STEP = ("/start", "/dropout 0.5")


async def teach(room, channel, role, homework="lesson friday only:1"):
    await room.do("@teacher", f"#{channel}", "/class channel lesson:dropout")
    if role:
        await room.do(f"/class channel role:{role}")
    return await room.enter(f"/homework assign {homework} title:{channel}")


async def scores(room, learner):
    """As the teacher sees them, without the learner's roles being seen again."""
    row = (await gradebook(room))[learner]
    return [float(cell) if cell else None for title, cell in row.items() if " (of 10)" in title]


@pytest.fixture
async def sections(room):
    await teach(room, "a", "A")
    await teach(room, "b", "B")
    return room


@pytest.mark.parametrize("first_role", ["A", None])
async def test_work_counts_in_the_members_own_section(room, clock, first_role):
    await teach(room, "a", first_role)
    await teach(room, "b", "B")
    await room.do("@Bo", "+@B", *STEP, "@Ann", "+@A", "#a", *STEP, "@Cy", "+@B", "#b", "/start")
    clock.set(MONDAY + timedelta(days=6))
    assert await scores(room, "Bo") == [None, 10]
    assert await scores(room, "Ann") == [10, None]
    assert await scores(room, "Cy") == [None, 0]
    assert (await room.do("@Cy", "/home")).results["due"] == [2]


async def test_a_member_of_both_has_it_once(sections):
    await sections.do("@Bo", "+@A", "+@B", *STEP)
    assert await scores(sections, "Bo") == [10, None]


async def test_only_the_shared_steps_move_to_the_roles_homework(room):
    await teach(room, "a", None, "lesson friday only:1-2")
    await teach(room, "b", "B")
    await room.do("@Bo", "+@B", *STEP)
    assert await scores(room, "Bo") == [None, 10]
    assert "These count: 2." in (await room.do("@Bo", "/homework open 1")).text


async def test_a_score_outlasts_the_role_and_a_change_of_section(sections, clock):
    await sections.do("@Ann", "+@A", "#a", *STEP)
    clock.set(MONDAY + timedelta(days=6))
    for change in ("-@A", "+@B"):
        await sections.do("@Ann", change, "/homework list")
        assert await scores(sections, "Ann") == [10, None]


async def test_a_role_that_was_given_by_mistake_leaves_no_zero(sections, clock):
    await sections.do("@Ann", "+@A", "#a", "/start", "-@A", "/homework list")
    clock.set(MONDAY + timedelta(days=6))
    assert await scores(sections, "Ann") == [None, None]


async def test_a_stored_double_count_ends_when_the_roles_are_next_seen(sections, service):
    await sections.do("@Bo", "+@B", *STEP, "@Di", "+@B", *STEP, "-@B")

    def as_release_0_2_0_left_it(transaction):
        transaction.execute(delete(metadata.tables["member_roles"]))
        transaction.execute(update(metadata.tables["learners"]).values(roles_known_from=None))

    await service.resources.database.write(as_release_0_2_0_left_it)
    assert await scores(sections, "Bo") == [10, 10]
    await sections.do("@Bo", "/help", "@Di", "/help")
    assert await scores(sections, "Bo") == [None, 10]
    assert await scores(sections, "Di") == [10, None]  # whose role had lapsed


async def test_the_same_work_is_not_set_twice_for_the_same_members(room):
    await teach(room, "a", None)
    assert "would count twice" in (await teach(room, "b", None)).text
    await teach(room, "b", "B")
    await room.do("@Bo", "+@B", *STEP, "@teacher", "/class channel open:yes", "@Ann", *STEP)
    assert [await scores(room, each) for each in ("Ann", "Bo")] == [[10, None], [None, 10]]
    await room.do("/homework withdraw 1")
    assert await scores(room, "Ann") == [10]


@pytest.mark.parametrize("first_role", ["A", None])
async def test_nothing_that_comes_later_moves_a_score(room, first_role):
    await teach(room, "a", first_role, "lesson friday only:1-2")
    await room.do("@Ann", "+@A", *STEP)
    await teach(room, "b", "B", "lesson sunday only:1,3")
    changes = (
        ("@Ann", "+@B", "/homework list"),
        ("@teacher", '/homework extend 2 "in 30 days"'),
        ("@Ann", "-@A", "/homework list"),
        ("@teacher", "#a", "/class channel open:yes"),
    )
    for lines in changes:
        await room.do(*lines)
        assert await scores(room, "Ann") == [5, None]
    assert "without the 1 that other" in (await room.do("/homework review 2")).text


async def test_another_sections_challenge_is_not_for_them(room):
    await teach(room, "b", "B", "challenge friday")
    await room.do("@Ann", "#dropout")
    assert (
        "for members with **B**"
        in (await room.refused("/homework-points 1", "doing.require_may_do")).text
    )


async def test_giving_up_counts_as_having_begun(room):
    await teach(room, "a", "A", "exercises friday only:1")
    await teach(room, "b", "B", "exercises friday only:1")
    await room.do("@Kit", "+@A", "#a", "/exercise 1", "[>/exercise-solution]", "-@A", "+@B", "#b")
    assert "90% of its credit in homework 1" in (await room.do("/exercise 1")).text
