import asyncio
import re

import pytest

from bot.service.channels import lesson_named_by
from bot.service.request import DIRECT, Listener, Request, Unanswerable
from lessons.catalog import COURSE
from tests.support.classroom import Classroom, InlineWorkers, inline_service, labels
from tests.support.requests import Recorder, ask, caller


@pytest.mark.parametrize(
    "line",
    ["/dropout nan", "/dropout 1", "/dropout 50", "/dataset moon", "/train 0", "/seed -1", "/undo"],
)
async def test_bad_input_is_refused_before_deferring_and_changes_nothing(service, line):
    before, listener = await ask(service, "/show"), Recorder()
    reply = await ask(service, line, listener)
    assert (reply.ok, reply.private, listener.deferred) == (False, True, [])
    assert (await ask(service, "/show")).results == before.results


async def test_a_job_over_the_budget_is_refused_before_deferring(service):
    assert (await ask(service, "/layers 256,256,256,256")).ok
    listener = Recorder()
    assert "one command may use 20" in (await ask(service, "/train 2000", listener)).text
    assert listener.deferred == []


async def test_a_near_miss_offers_what_was_meant(classroom):
    await classroom.refused("/dropout 50", "value:rate")
    assert (await classroom.do("[/dropout 50%]")).results["dropout"] == 0.5
    await classroom.refused("/dataset circle", "value:name")
    assert (await classroom.do("[/dataset circles]")).results["dataset"] == "circles"


async def test_each_learner_server_and_lesson_has_its_own_state(service):
    await ask(service, "/seed 5")
    for elsewhere in ({"user": "bo"}, {"server": "2"}, {"channel": "overfitting"}):
        assert (await ask(service, "/show", **elsewhere)).results.get("seed") != 5
    assert (await ask(service, "/show")).results["seed"] == 5


async def test_undo_goes_back_one_change_at_a_time(classroom):
    trained = await classroom.do("/dropout 0.2", "/train 5")
    await classroom.do("/show", "/dropout 0.6", "/train 5", "/reset")
    assert (await classroom.do("/undo")).results["dropout"] == 0.6
    assert (await classroom.do("/undo", "/undo")).files == trained.files
    assert (await classroom.do("/undo", "/undo")).results["dropout"] == 0
    await classroom.refused("/undo", "lab_path._load")


async def test_a_reset_that_changes_nothing_offers_no_undo(classroom):
    assert "/undo" not in (await classroom.do("/train 2", "/reset")).text
    assert "/undo" in (await classroom.do("/lr 0.1", "/reset")).text


async def test_reset_leaves_progress_alone(classroom):
    reply = await classroom.do("/start", "/dropout 50%", "/resample", "/reset", "/progress")
    assert reply.results["steps_done"] == 2


async def test_skipping_a_step_does_not_count_as_doing_it(classroom):
    results = (await classroom.do("/start", "/next", "/next")).results
    assert (results["step"], results["steps_done"]) == (3, 0)


async def test_commands_sent_together_run_in_order(service):
    lines = ["/dropout 0.1", "/dropout 0.2", "/undo", "/train 3", "/dropout 0.4", "/show"]
    replies = await asyncio.gather(*(ask(service, line) for line in lines))
    assert [reply.results["dropout"] for reply in replies] == [0.1, 0.2, 0.1, 0.1, 0.4, 0.4]


async def test_a_repeated_interaction_is_applied_once(service):
    request = Request(caller(), "/train 3")
    first, second = await service.handle(request), await service.handle(request)
    assert (first.ok, second.ok) == (True, False)
    assert (await ask(service, "/show")).results["run"] == 1


async def test_a_command_that_cannot_be_answered_is_not_applied(service):
    class TooLate(Listener):
        async def defer(self, *, private):
            raise Unanswerable

    with pytest.raises(Unanswerable):
        await ask(service, "/dropout 0.5", TooLate())
    assert (await ask(service, "/show")).results["dropout"] == 0


async def test_share_shows_that_reply_once_and_only_for_its_owner(service):
    first = await ask(service, "/dropout 0.5")
    share = next(button.line for button in first.buttons if "/share" in button.line)
    await ask(service, "/dropout 0.2")
    assert not (await ask(service, share, user="bo")).ok
    shared = await ask(service, share)
    assert (shared.private, shared.files) == (False, first.files)
    assert "Step 1 done" not in shared.text
    assert not (await ask(service, share)).ok


async def test_a_long_button_line_is_stored_and_still_works(service):
    typed = "/dataset name:circle points:50 noise:0.2500000000000000000000000 sample:1234567890"
    (button,) = (await ask(service, typed)).buttons
    assert len(button.line) < 30
    assert (await ask(service, button.line)).results["sample"] == 1234567890
    assert not (await ask(service, button.line, server="2")).ok


@pytest.mark.parametrize(
    ("channel", "lesson"),
    [
        ("dropout", "dropout"),
        ("🧠-dropout", "dropout"),
        ("🧠┃06-Dropout", "dropout"),
        ("1️⃣・neuron", "neuron"),
        ("📐embeddings-3d", "embeddings-3d"),
        ("dropout-chat", None),
        ("general", None),
    ],
)
def test_a_channel_is_named_after_its_lesson(channel, lesson):
    assert lesson_named_by(channel, COURSE) == lesson


async def test_in_a_direct_message_old_buttons_stay_with_their_lesson(service):
    assert "dropout" in labels(await ask(service, "/train 5", server=DIRECT))
    picked, reply = (
        ask(service, "/lesson dropout", server=DIRECT),
        ask(service, "/dropout 0.5", server=DIRECT),
    )
    assert (await picked).ok
    resample = next(button for button in (await reply).buttons if "/resample" in button.line)
    await ask(service, "/lesson neuron", server=DIRECT)
    assert (await ask(service, resample.line, server=DIRECT)).results["dropout"] == 0.5


async def test_the_61st_command_in_a_minute_is_refused(database_place, host):
    async with inline_service(database_place, host, rate_limited=True) as service:
        replies = [await ask(service, "/help") for _ in range(61)]
        assert [reply.ok for reply in replies] == [True] * 60 + [False]
        assert (await ask(service, "/help", user="bo")).ok


@pytest.mark.logs_errors
async def test_a_bug_gives_a_reference_that_finds_it_in_the_log(database_place, host, caplog):
    class Buggy(InlineWorkers):
        async def run(self, job, report):
            raise ZeroDivisionError("inner detail")

    async with inline_service(database_place, host, workers=Buggy(host)) as service:
        reply = await Classroom(service).refused("/show", "ZeroDivisionError")
    assert re.search(r"`(\w{8})`", reply.text)[1] in caplog.text
    assert "inner detail" in caplog.text
    assert "inner detail" not in reply.text


@pytest.mark.parametrize(
    "term",
    [
        *("dropout", "Dropout Rate", "mask", "inverted dropout", "regularization", "epochs"),
        *("implicit ensemble", "validation loss", "co adaptation", "loss", "layer", "mlp"),
    ],
)
async def test_the_glossary_has_what_a_beginner_needs(classroom, term):
    found = (await classroom.do(f'/glossary "{term}"')).results["term"]
    assert found.casefold()[:2] == term.casefold()[:2]


async def test_autocomplete_offers_the_typed_number_first(service):
    assert (await service.suggest(caller(), "dropout", "rate", "0."))[0] == "0."
    assert await service.suggest(caller(), "dropout", "rate", "35%") == ["35%"]
    assert await service.suggest(caller(), "dataset", "name", "MOO") == ["moons"]
    assert await service.suggest(caller(channel="general"), "dataset", "name", "") == []


async def test_a_step_names_the_options_that_discord_needs_named(classroom):
    assert "type `/scan face:einstein`" in (await classroom.do("#is-it-einstein", "/start")).text
    card = await classroom.do("#backpropagation", "/start")
    assert labels(card)[0].startswith('/graph "a*b + c" values:"a=2 b=-3 c=1"')


async def test_a_mistyped_command_is_not_pointed_to_one_that_only_buttons_use(classroom):
    assert "`/mydata`?" in (await classroom.refused("/my-data", "declaration.command_name")).text
