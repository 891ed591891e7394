import json

from sqlalchemy import select

from bot.classes.inbox.passing import MOST_OPEN
from bot.learning.ask.feature import held_questions
from bot.play.board import Board
from bot.service.guild import NotDone
from bot.storage.tables import metadata
from tests.bot.classes.helpers import file_named

QUESTION = "May I bring my *zebra* to the picnic, or would @everyone prefer a giraffe instead?"
PASS_ON = (f'/ask "{QUESTION}"', "[>/question-pass]")


async def is_stored(room):
    rows = await room.service.resources.database.read(
        lambda tx: [tx.execute(select(table)).all() for table in metadata.sorted_tables]
    )
    return any("zebra" in str(value) for table in rows for row in table for value in row)


async def reply_with(room, text):
    form = (await room.do("@teacher", "/class questions", "[>/question-reply]")).form
    return await room.do(f'{form.line} reply:"{text}"')


async def test_only_a_passed_question_is_stored_and_it_is_exported_and_erased(room):
    assert (await room.do("@Ann", PASS_ON[0])).results["answered"] is False
    assert not await is_stored(room)
    await room.do(PASS_ON[1])
    assert await is_stored(room)
    listing = json.loads(file_named(await room.do("/mydata export"), "my-data.json"))
    assert [row["question"] for row in listing["passed_questions"]] == [QUESTION]
    await room.do("/mydata delete", "[>/mydata-erase]")
    assert not await is_stored(room)


async def test_the_reply_reaches_only_its_learner_and_only_once(room):
    await room.do("@Ann", *PASS_ON, "[>/question-pass]")
    await room.refused("/class questions", "service._allowed_command")
    assert (await room.do("@teacher", "/home")).results["open_questions"] == 1
    listing = await room.do("/class questions")
    assert listing.results["questions"] == [QUESTION]
    assert r"\*zebra\*" in listing.text
    assert (await reply_with(room, "Bring both.")).results["open"] == 0
    await room.refused(f"{listing.buttons[0].line.partition(' ')[2]} reply:No", "replying._close")
    assert "Bring both." in (await room.do("@Ann", "/progress")).text
    assert (await room.do("/questions")).results["reply"] == "Bring both."
    assert (await room.do("@Bo", "/questions")).results == {"questions": 0}


async def test_a_reply_that_cannot_be_sent_waits_for_its_learner(room, monkeypatch):
    async def refuse(*details):
        raise NotDone("They don't take direct messages from this server.")

    monkeypatch.setattr(Board, "tell", refuse)
    await room.do("@Ann", *PASS_ON)
    assert (await reply_with(room, "Yes.")).results["told"] is False
    assert (await room.do("@Ann", "/questions")).results["reply"] == "Yes."


async def test_a_forgotten_question_can_be_typed_again_and_closed(room):
    await room.do("@Ann", PASS_ON[0])
    held_questions.clear()
    await room.refused(PASS_ON[1], "passing.pass_on")
    await room.do("[>/question-pass]", "/question-pass question:Zebras?")
    assert (await room.do("@teacher", "/class questions", "[>/question-close]")).results[
        "open"
    ] == 0
    assert (await room.do("@Ann", "/questions")).results["reply"] == ""


async def test_one_learner_cannot_flood_the_list_and_all_of_it_can_be_reached(room):
    await room.do("@Ann", *(f"/question-pass q{number}" for number in range(MOST_OPEN)))
    await room.refused("/question-pass more", "passing.work")
    last = await room.do(
        "@teacher", "/class questions", "[>/class questions]", "[>/class questions]"
    )
    assert last.results["questions"] == ["q8", "q9"]


async def test_a_reply_keeps_its_links_and_code_and_mentions_nobody(room):
    kept = "See https://example.org/a_b/@c?d=1#e, type `/lr 0.1`, or write to me@example.org."
    await room.do("@Ann", *PASS_ON)
    await reply_with(room, f"{kept} @everyone <@123456789012345678>")
    shown = (await room.do("@Ann", "/questions")).text
    assert kept in shown and "@everyone" not in shown and "<@1" not in shown
