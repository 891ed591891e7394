from datetime import timedelta
from pathlib import Path

import pytest

from bot.classes.authoring import jobs as walking
from bot.classes.authoring import vetting
from lessons.catalog import built_in
from tests.bot.classes.helpers import MONDAY, SMALL_LESSON, answer_with, everything, gradebook
from tests.support.checks import button_commands
from tests.support.classroom import labels

AS_DROPOUT = ('name = "tiny"', 'name = "dropout"')


@pytest.fixture
def upload(saved):
    def line(*edits, source=SMALL_LESSON):
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source
            source = source.replace(old, new, 1)
        return f"/class upload {saved(source)}"

    return line


async def test_a_download_reworded_goes_live_here_and_keeps_learners_work(room, upload):
    await room.do("@Ann", "/start", "/dropout 0.5", "/train 2", "@teacher")
    source = (await room.do("/class download")).files[0].data.decode()
    assert source == built_in().sources["dropout"]
    reply = await room.do(upload("Toss the coins again", "Ünë fois", source=source))
    assert (reply.results["lesson"], reply.results["seeds"]) == ("dropout", 0)
    assert "Ünë fois" in (await room.do("/class download")).files[0].data.decode()
    assert (await room.do("/class download original:yes")).files[0].data.decode() == source
    card = await room.do("@Ann", "/next")
    assert "Ünë fois" in card.text and card.results["steps_done"] == 1
    assert (await room.do("/show")).results["epochs"] == 2


async def test_defaults_locks_and_claims_are_the_teachers(room, upload):
    settings = 'outro = "Bye."\nlocked = ["lr"]\ndefaults = { lr = 0.2 }'
    reply = await room.do(upload('outro = "Bye."', settings))
    assert reply.results == {"lesson": "tiny", "seeds": 20, "held": 20, "guessable": 0}
    assert (await room.do("@Ann", "/show")).results["lr"] == 0.2
    await room.refused("/lr 0.1", "lesson.check_change")


async def test_an_upload_never_changes_another_channels_lesson_or_a_names_lab(room, upload):
    for _ in range(2):
        reply = await room.do("#extra", upload('name = "tiny"', 'name = "dropout"'))
        assert reply.results["lesson"] == "dropout-2"
    assert (await room.do("#dropout", "/progress")).results["steps"] > 2
    await room.do("#neuron", "@Ann", "/seed 5", "@teacher")
    await room.refused(upload('name = "tiny"', 'name = "neuron"'), "uploading._question")
    assert (await room.do("[>/class-place]")).results["lesson"] == "neuron-2"
    await room.do("/class channel lesson:neuron", "@Ann")
    assert (await room.do("/show")).results["seed"] == 5


async def test_editing_never_changes_grades_already_earned(room, upload, clock):
    await room.do(
        "#extra", upload(), "/homework assign lesson friday", "/homework assign quiz friday"
    )
    for name, answer in (("Ann", "Outputs"), ("Bo", "Weights")):
        await room.do(f"@{name}", "/start", "/dropout 0.5")
        await answer_with(room, answer)
    await room.do("@teacher")
    edits = (
        'id = "drop"',
        'id = "new"',
        "right = true, ",
        "",
        'why = "No."',
        'right = true, why = "x"',
    )
    assert "counts `drop`" in (await room.refused(upload(*edits), "protection.check_change")).text
    clock.set(MONDAY + timedelta(days=7))
    before = await gradebook(room)
    assert [row["Homework total"] for row in before.values()] == ["15.0", "5.0"]
    await room.do(upload(*edits), "@Bo")
    await answer_with(room, "Weights")
    assert await gradebook(room) == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('title = "Tiny"', "title = Tiny", "line 4, column 9"),
        ('hint = "Tap."', 'hnit = "Tap."', "steps > #2 > hnit: no such key"),
        ('id = "again"', 'id = "Again!"', "steps > #2 > id: use up to 30 small letters"),
        ('"/resample"', '"/dropout 7"', "step again: /dropout 7"),
        ('"/resample"', '"/class end"', "no command"),
        ('"/resample"', '"/undo"', "can't use '/undo'"),
        ('result = "dropped"', 'result = "__class__"', "has no result __class__"),
        ("at_least = 1", "at_least = 17", "false on the lesson's own seed: Some go dark."),
        ("at_least = 1", "at_least = 8", "step drop: true on only"),
        ('"Bye."', '"Bye."\nlocked = ["dropout"]', "step drop: /dropout 0.5 is refused"),
        ('"Bye."', '"Bye."\nlocked = ["runs"]', "locked: this lab has no setting runs"),
        ('"Bye."', '"Bye."\ndefaults = { lr = "fast" }', "defaults > lr"),
        ('"Bye."', '"Bye."\ndefaults = { dataset = "upload" }', "defaults: "),
        ('"Bye."', '"Bye."\nx = ' + "[" * 5000, "nested up to 12 deep"),
        ('"/resample"', '"/layers 512,512,512", "/train 2000"', "seconds of computing"),
        ('"Bye."', '"Bye."\n"```@everyone" = 1', "'''@everyone: no such key"),
    ],
    ids=lambda value: value[:20],
)
async def test_an_error_names_its_place_and_cause(room, service, upload, old, new, cause):
    before = everything(service)
    assert cause in (await room.refused(upload(old, new), "jobs.refusal_for")).text
    assert everything(service) == before


async def test_a_walk_stops_at_its_budget(room, upload, monkeypatch):
    monkeypatch.setattr(walking, "WALK_SECONDS", 0.01)
    assert "over 0.01 seconds" in (await room.refused(upload(), "jobs.refusal_for")).text


async def test_a_spent_budget_means_fewer_seeds(room, upload, monkeypatch):
    monkeypatch.setattr(vetting, "BUDGET_SECONDS", 1e-9)
    assert (await room.do("#extra", upload())).results["seeds"] == vetting.FEWEST_SEEDS
    assert vetting.misses_allowed(100) == 10


async def test_the_manuals_example_goes_live(room, upload):
    manual = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text(encoding="utf-8")
    reply = await room.do(upload(source=manual.split("```toml")[1].split("```")[0]))
    assert reply.results["held"] >= 0.9 * reply.results["seeds"] > 0


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"Tiny"', "“Tiny”", "line 4, column 9: Use straight quotes"),
        ('"Tiny"', "Tiny", "between double quotes\ntitle = Tiny"),
        ('"Tiny"', '"Ti\nny"', "A quote is left open"),
        ('"Tiny"', '"A "tiny" one"', 'write a " in text'),
        ('"Tiny"', r'"a \ b"', "backslash twice"),
        ("true", "True", "small letters"),
        ("at_least = 1", "at_least = .5", "starts with a digit"),
        ('"Yes." },', '"Yes." }', "A comma is missing"),
        ('[[steps]]\nid = "again"', 'id = "again"', "given twice"),
        ("{dropped}", "{gone}", " dropped"),
    ],
)
async def test_a_slip_in_notepad_is_told_its_line_and_cause(room, saved, old, new, said):
    source = SMALL_LESSON.replace(old, new).replace("\n", "\r\n").encode("utf-8-sig")
    text = (await room.refused(f"/class upload {saved(source)}", "jobs.refusal_for")).text
    assert said in text and "…" not in text


async def test_a_next_lesson_that_no_channel_teaches_is_pointed_out(room, upload):
    for name, warned in (("neuron", False), ("nueron", True)):
        reply = await room.do("#extra", upload("outro =", f'next = "{name}"\noutro ='))
        assert ("no channel teaches" in reply.text) == warned


async def taught(room, channel):
    return (await room.do("@teacher", f"#{channel}", "/class channel")).results["lesson"]


async def test_in_the_wrong_channel_it_asks_and_one_tap_sends_it_home(room, upload):
    await room.do("#neuron")
    asked = await room.refused(upload(*AS_DROPOUT), "uploading._question")
    assert button_commands(asked) == ["/class-place"] * 2
    assert ["#dropout" in each for each in labels(asked)] == [True, False]
    assert (await room.do("[>/class-place]")).results["lesson"] == "dropout"
    for button in asked.buttons:
        await room.refused(button.line, "uploading.place")
    assert await taught(room, "neuron") == "neuron"
    assert (await room.do("#dropout", "/progress")).results["steps"] == 2


async def test_an_old_answer_never_replaces_what_came_since(room, upload):
    await room.do("@Ann", "/start", "@teacher")
    old = (await room.refused(upload(), "uploading._question")).buttons[0].line
    assert await taught(room, "dropout") == "dropout"
    await room.do("/class channel lesson:neuron")
    await room.refused(old, "uploading.place")
    assert await taught(room, "dropout") == "neuron"


async def test_a_version_that_is_replaced_comes_back_as_a_file(room, upload):
    await room.do("#extra", upload())
    reply = await room.do(upload("Hello.", "Hi."))
    assert [file.data.decode() for file in reply.files] == [SMALL_LESSON]


async def test_a_lesson_with_a_longer_name_is_not_taken_for_a_copy(room, upload):
    await room.do("#extra", upload('name = "tiny"', 'name = "dropout-advanced"'))
    await room.refused(upload(*AS_DROPOUT), "uploading._question")


async def test_removing_asks_and_the_name_keeps_its_lab(room, upload):
    await room.do("#extra", upload(), "@Ann", "/lr 0.2", "/dropout 0.5", "@teacher")
    asked = await room.do("/class remove", "[>/class remove]")
    assert asked.files[0].data.decode() == SMALL_LESSON
    assert await taught(room, "extra") == "tiny"
    await room.do(asked.buttons[0].line)
    await room.refused(asked.buttons[0].line, "removing._own_lesson")
    assert await taught(room, "extra") == ""
    await room.refused("/class download tiny", "teaching.lesson")
    neuron = built_in().sources["neuron"]
    other_lab = upload('name = "neuron"', 'name = "tiny"', source=neuron)
    assert (await room.do("#more", other_lab)).results["lesson"] == "tiny-2"
    assert (await room.do("#extra", upload(), "@Ann", "/show")).results["lr"] == 0.2


async def test_removing_goes_back_to_the_built_in_lesson(room, upload):
    await room.do(upload(*AS_DROPOUT), "#neuron")
    await room.refused(upload(), "uploading._question")
    await room.do("[>/class-place]", "/class remove tiny", "[>/class-remove]")
    assert await taught(room, "neuron") == "neuron"
    await room.do("/class remove dropout", "[>/class-remove]", "#dropout")
    steps = built_in().lessons["dropout"].script.steps
    assert (await room.do("/progress")).results["steps"] == len(steps)
    await room.refused("/class remove dropout", "removing._own_lesson")


async def test_an_old_remove_button_spares_a_newer_version(room, upload):
    old = (await room.do("#extra", upload(), "/class remove tiny")).buttons[0].line
    await room.do(upload("Hello.", "Hi."))
    await room.refused(old, "removing.confirm")
