import json
from pathlib import Path

from PIL import Image

from tests.support.processes import chalknet

SCRIPT = """
#dropout
/DROPOUT rate:30%
[Resample]
/dropout 50
[No such button]
hello
@Ada Lovelace
/show
#general
/train 5
"""


async def test_json_has_one_object_for_each_command_and_nothing_else(tmp_path):
    script = tmp_path / "script.txt"
    script.write_text(SCRIPT, encoding="utf-8-sig", newline="\r\n")
    ran = await chalknet(tmp_path, "play", "--json", "--out", "charts", script)
    replies = [json.loads(line) for line in ran.stdout.splitlines()]
    assert [reply["ok"] for reply in replies] == [True, True, False, False, False, True, False]
    keys = {"ok", "private", "text", "results", "files", "buttons", "menus", "form"}
    assert all(set(each) == keys for each in replies)
    assert [replies[index]["results"]["dropout"] for index in (0, 1, 5)] == [0.3, 0.3, 0]
    chart = Path(replies[0]["files"][0]["path"])
    assert chart == (tmp_path / "charts" / "001.png").resolve()
    assert Image.open(chart).width == 800

    first = chart.read_bytes()
    again = await chalknet(tmp_path, "play", "--json", "--out", "charts", typed="/show\n")
    assert json.loads(again.stdout)["results"]["dropout"] == 0.3
    assert chart.read_bytes() == first


async def test_a_missing_script_is_named(tmp_path):
    ran = await chalknet(tmp_path, "play", "absent.txt")
    assert ran.returncode == 1
    assert "absent.txt" in ran.stderr
    assert "Traceback" not in ran.stderr


async def test_redirected_text_is_utf8_whatever_the_code_page(tmp_path):
    ran = await chalknet(tmp_path, "play", "--out", "图", typed="/dropout 0.3\n[次へ]\n")
    assert ran.returncode == 0, ran.stderr
    assert str(Path("图", "001.png")) in ran.stdout
