import copy
import json

import pytest

from lessons.kit.reply import Refusal
from lessons.notebooks import checker, reading
from lessons.notebooks.topics import NOTEBOOKS
from tests.support.learners_code import RIGHT, wrong_code
from tests.support.notebooks import blank, checked_cells, done, filled, run, upload, verdict_on

CODE = RIGHT["dropout"][0]


def cause(notebook, learner="Ada"):
    with pytest.raises(Refusal) as refusal:
        reading.read_work(upload(notebook), learner)
    return refusal.value.text


def edited(notebook, old, new):
    assert old in json.dumps(notebook)
    return json.loads(json.dumps(notebook).replace(old, new))


def without(notebook, **blanked):
    return {"cells": [cell | blanked for cell in notebook["cells"]]}


def test_each_file_that_cannot_be_scored_gets_its_own_cause():
    good, part = done("dropout", CODE), filled(blank("dropout", "Ada"), CODE)
    run(part, checked_cells(part)[:-1])
    assert "still empty" in cause(blank("dropout", "Ada"))
    assert "hasn't been run, or" in cause(filled(blank("dropout", "Ada"), CODE))
    assert "only in part" in cause(part) and "`dropout_backward`" in cause(part)
    assert "without its outputs" in cause(without(good, outputs=[]))
    assert "someone else" in cause(good, "Bo")
    assert "damaged" in cause(edited(good, f"{checker.RECORD}eN", f"{checker.RECORD}eNAAAA"))
    assert "none of my checks" in cause({"cells": [{"cell_type": "code", "source": "1 + 1"}]})
    assert "mixes" in cause({"cells": good["cells"] + done("adam", RIGHT["adam"][0])["cells"]})
    for data in (CODE.encode(), b"%PDF-1.7\xff", b"[]", b"{}", b"[" * 10**5, b'{"cells": [1]}'):
        assert "isn't a notebook" in cause(data)


def test_a_notebook_with_older_checks_is_turned_away(monkeypatch):
    good = done("dropout", CODE)
    monkeypatch.setattr(reading, "EDITION", reading.EDITION + 1)
    assert "checks have changed" in cause(good)


def test_code_that_changed_after_its_check_is_noticed_but_a_comment_is_not():
    good, last = done("dropout", CODE), "return grad * mask / (1 - p)"
    assert "changed or removed" in cause(edited(good, last, "return grad"))
    assert "changed or removed" in cause(edited(good, last, f"{last}\\n    return 0"))
    assert len(verdict_on(edited(good, last, f"# why\\n\\n    {last}  \\r\\nprint(1)")).passed) == 6
    assert len(verdict_on(edited(good, last, "return (grad*mask /\\n  (1-p))  # done")).passed) == 6
    assert len(verdict_on(edited(good, last, f"'Mine.'\\n    {last}")).passed) == 6
    helped = done("adam", RIGHT["adam"][2])
    assert "`running` was changed" in cause(edited(helped, "def running(", "def unused("))


def test_the_record_of_the_code_in_the_file_counts_and_not_an_older_copy():
    old, new = done("dropout", wrong_code("dropout", "one-mask")), done("dropout", CODE)
    checks = [copy.deepcopy(e) for e in old["cells"] if e["source"].startswith("chalknet.check(")]
    assert len(verdict_on({"cells": [*new["cells"], *checks]}).passed) == 6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_in_lists_split_outputs_and_other_encodings_read_the_same(encoding):
    good = done("dense", RIGHT["dense"][2])
    for cell in checked_cells(good):
        cell["source"] = cell["source"].splitlines(keepends=True)
        texts = [each["text"] for each in cell["outputs"]]
        cell["outputs"] = [{"text": [half]} for e in texts for half in (e[:-40], e[-40:])]
    data = json.dumps(good, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding)
    work = reading.read_work(upload(data), "Ada")
    assert (
        len(verdict_on(data).passed) == 4 and "def neuron" in work.source and "día" in work.source
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_empty_functions_pass_nothing_and_are_called_no_mistake(name):
    verdict = verdict_on(done(name, ""))
    assert not verdict.passed and not verdict.mistakes
    assert [each.example for each in verdict.unexplained] == [None] * len(
        NOTEBOOKS[name].text.tasks
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_has_no_answer_to_its_learners_inputs_and_no_solution(name):
    notebook, names = filled(blank(name, "Ada"), ""), {}
    exec(checked_cells(notebook)[0]["source"], names)
    assert not {"solution", *NOTEBOOKS[name].text.tasks} & {*names, *vars(names["chalknet"])}
    checks = [
        e for each in checker.unpack(names["chalknet"].CHECKS)["checks"].values() for e in each
    ]
    assert [each["id"] for each in checks] == list(NOTEBOOKS[name].text.checks)
    assert all(isinstance(case, dict) for each in checks for case in each["own"])
    assert blank(name, "Ada") != blank(name, "Bo")


def test_a_learners_own_names_do_not_disturb_the_checks():
    clashing = "from numpy import *\nlen = list = json = check = 3\n" + RIGHT["momentum"][0]
    assert len(verdict_on(done("momentum", clashing)).passed) == 3


def test_a_function_whose_text_is_hidden_gets_that_as_the_cause():
    notebook = filled(blank("momentum", "Ada"), RIGHT["momentum"][0])
    cell = checked_cells(notebook)[1]
    cell["source"] = f"exec({cell['source']!r})"
    assert "%%time" in cause(run(notebook))
