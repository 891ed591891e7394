import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from lessons.catalog import built_in
from lessons.kit.commands.values import Upload
from lessons.kit.commands.verbs import VerbConflict, merge_verbs
from lessons.kit.lab import Call
from lessons.kit.script.lesson import ScriptError
from lessons.kit.script.notes import NoteWriter
from lessons.kit.script.progress import Progress
from tests.support.reference import ROOT

SOURCE = """
name = "tiny"
lab = "dropout"
title = "Tiny"
summary = "One step."
intro = "Hello."
outro = "Goodbye."

[[steps]]
id = "learn"
title = "Learn"
text = "Train it."
do = ["/train 20"]
hint = "Type it."
explain = "The loss is {train_loss}."
claims = [{ says = "It learns.", result = "train_loss", below = 0.6 }]
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('hint = "', 'hnit = "', "steps > #1 > hnit: no such key"),
        ("/train 20", "/train many", "step learn: /train many"),
        ('lab = "dropout"', 'lab = "chemistry"', "lab: choose"),
        ('title = "Tiny"', "title = Tiny", "line 4"),
        ("{train_loss}", "{later.train_loss}", "no earlier step"),
        ('outro = "Goodbye."', 'outro = "."\ndefaults = { dropout = 2 }', "defaults > dropout"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message):
    with pytest.raises(ScriptError, match=message):
        built_in().load(SOURCE.replace(old, new))


@pytest.mark.parametrize(
    ("claim", "code", "printed"), [("below", 0, "ok     5/5"), ("above", 1, "FAIL   0/5")]
)
def test_check_tells_a_true_claim_from_a_false_one(tmp_path, claim, code, printed):
    lesson = tmp_path / "lesson.toml"
    lesson.write_text(SOURCE.replace("below", claim), encoding="utf-8-sig", newline="\r\n")
    command = [sys.executable, "-c", "from bot.cli import app; app()", "check", "--seeds", "5"]
    ran = subprocess.run([*command, lesson], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == code, ran.stderr
    assert f"{printed} learn: It learns." in ran.stdout


def test_commands_that_discord_could_not_show_as_one_are_refused():
    commands = built_in().lessons["dropout"].commands
    other_summary = replace(commands["train"], summary="Something else")
    other_options = replace(commands["train"], model=commands["dropout"].model)
    for clash in (other_summary, other_options):
        with pytest.raises(VerbConflict):
            merge_verbs([commands["train"], clash])


def test_a_private_photo_finishes_no_step_since_that_would_save_its_results():
    source = SOURCE.replace('lab = "dropout"', 'lab = "is-it-einstein"')
    lesson = built_in().load(
        source.replace('/train 20"]', '/scan curie"]\ndone_when = { verdict = "no" }')
    )
    scan, tracker, now = lesson.commands["scan"], NoteWriter(lesson, Progress()), datetime.now(UTC)
    photo = Call(scan, scan.parse({"photo": Upload(name="me.jpg", data=b"")}))
    tracker.observe(photo, {"verdict": "no"}, now)
    assert tracker.progress.done == {}
    tracker.observe(lesson.read("/scan curie"), {"verdict": "no"}, now)
    assert list(tracker.progress.done) == ["learn"]
