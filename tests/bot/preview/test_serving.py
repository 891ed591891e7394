"""The preview as a real process."""

import os
import re
import signal
import sqlite3
import sys
from contextlib import closing

import aiohttp
import psutil
import pytest

from bot.preview import main
from bot.settings import Settings
from tests.support.processes import Running, environment, until

SERVE = "import bot.preview.main as m, bot.settings as s; m.serve(s.Settings(), 0)"


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_it_keeps_to_loopback_and_its_own_data_and_stops_cleanly(tmp_path, stop):
    real = tmp_path / "real.db"
    env = environment(
        tmp_path,
        CHALKNET_WORKERS="1",
        CHALKNET_DATABASE_URL=f"sqlite:///{real}",
        CHALKNET_BROKER_URL="redis://127.0.0.1:1",
    )
    with closing(Running(tmp_path, [sys.executable, "-c", SERVE], env)) as preview:
        preview.launch()
        address = (await until(lambda: re.search(r"http://127\S+", preview.log)))[0]
        sockets = preview.process.net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
        async with (
            aiohttp.ClientSession(address) as http,
            http.ws_connect("/watch?person=Teacher") as socket,
        ):
            fields = {"person": "Teacher", "channel": "dropout", "line": "/start"}
            await http.post("/type", data=fields)
            while not any(m["files"] for m in (await socket.receive_json(timeout=90))["messages"]):
                pass
            children = preview.process.children(recursive=True)
            preview.process.send_signal(stop)
            await until(lambda: preview.process.poll() is not None)
        assert preview.process.returncode == 0
        assert "Traceback" not in preview.log
        await until(lambda: not any(map(is_alive, children)))
    assert not real.exists()
    assert [each.name for each in (tmp_path / "data").glob("*.db")] == ["preview.db"]
    with closing(sqlite3.connect(tmp_path / "data" / "preview.db")) as database:
        assert any("'Teacher'" in line for line in database.iterdump())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_busy_port_is_an_error_only_when_it_was_asked_for(monkeypatch, tmp_path):
    with main.listen(0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(main, "DEFAULT_PORT", port)
        with main.listen(None) as other:
            assert other.getsockname()[1] != port
        with pytest.raises(OSError, match=str(port)):
            main.serve(Settings(data_dir=tmp_path), port)
    with main.listen(None) as default:
        assert default.getsockname()[1] == port
