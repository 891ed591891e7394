"""`chalknet init` and `doctor`, and how `chalknet run` starts."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from bot.storage.classes import Binding, save_binding
from bot.storage.database import Database
from lessons.kit.charts.lettering import scripts_lacking
from tests.support.loopback import payloads
from tests.support.loopback.payloads import APPLICATION, TOKEN
from tests.support.loopback.server import Fault
from tests.support.processes import CHALKNET, Bot, Running, chalknet, environment, until

ATTACH_FILES = 1 << 15


def lines(ran, verdict):
    return "\n".join(line for line in ran.stdout.splitlines() if line.startswith(verdict))


async def test_init_checks_the_token_and_keeps_the_other_settings(tmp_path, discord):
    (tmp_path / ".env").write_text("CHALKNET_WORKERS=3\nDISCORD_TOKEN=old")
    failed = await chalknet(tmp_path, "init", discord=discord, typed="12345\nnot.the.token\n")
    assert failed.returncode == 1
    assert "isn't a bot token" in failed.stderr
    assert "didn't accept" in failed.stderr
    assert "old" in (tmp_path / ".env").read_text()

    discord.application["name"] = "黒板 🧠"
    ran = await chalknet(tmp_path, "init", discord=discord, typed=f'\ufeff "{TOKEN}" \r\n')
    assert "黒板 🧠" in ran.stdout
    assert "Public Bot is on" in ran.stdout
    assert f"client_id={APPLICATION}" in ran.stdout
    assert TOKEN not in ran.stdout + ran.stderr
    assert (tmp_path / ".env").read_text() == f"CHALKNET_WORKERS=3\nDISCORD_TOKEN={TOKEN}\n"
    assert os.name == "nt" or (tmp_path / ".env").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("public", "verdict"), [(True, "note"), (False, "ok")])
async def test_doctor_creates_nothing_and_spends_no_login(tmp_path, discord, public, verdict):
    discord.application |= {"name": "黒板 🧠", "bot_public": public}
    ran = await chalknet(tmp_path, "doctor", discord=discord, DISCORD_TOKEN=TOKEN)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert list(tmp_path.iterdir()) == []
    assert discord.gateway.logins == []
    assert "Gateway" in lines(ran, "ok")
    assert "黒板 🧠" in lines(ran, "ok")
    assert str(tmp_path / "data" / "chalknet.db") in lines(ran, "note")
    assert "Public Bot" in lines(ran, verdict)
    assert "Fonts" in lines(ran, "note" if scripts_lacking() else "ok")


async def test_doctor_tells_a_hidden_lesson_channel_from_a_deleted_one(tmp_path, discord):
    server = discord.servers[0]
    hidden, deleted = str(int(server) + 500), str(int(server) + 501)
    discord.faults += [
        Fault(f"GET /channels/{hidden}$", 403, 50001),
        Fault(f"GET /channels/{deleted}$", 404, 10003),
    ]
    seen = payloads.channel(server, "overfitting")["id"]

    def bind(transaction):
        for channel, lesson in {hidden: "dropout", deleted: "neuron", seen: "overfitting"}.items():
            save_binding(transaction, server, Binding(channel=channel, lesson=lesson))

    with closing(Database(tmp_path / "data" / "chalknet.db")) as database:
        await database.write(bind)
    ran = await chalknet(tmp_path, "doctor", discord=discord, DISCORD_TOKEN=TOKEN)
    (fix,) = lines(ran, "FIX").splitlines()
    assert "#dropout" in fix
    assert f"/channels/{server}/{hidden}" in fix


@pytest.mark.parametrize("command", ["doctor", "run"])
@pytest.mark.parametrize("block", ["closed port", "refusing proxy"])
async def test_a_blocked_gateway_is_explained(tmp_path, discord, command, block):
    address = "ws://127.0.0.1:1/" if block == "closed port" else f"{discord.gateway.url}blocked"
    settings = {"DISCORD_TOKEN": TOKEN, "CHALKNET_DISCORD_GATEWAY_URL": address}
    ran = await chalknet(tmp_path, command, discord=discord, **settings)
    assert ran.returncode == 1
    assert "firewall" in (lines(ran, "FIX") or ran.stderr.splitlines()[-1])
    assert "Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
async def test_init_does_not_echo_the_token(tmp_path, discord):
    ours, theirs = os.openpty()
    os.set_blocking(ours, False)
    screen = bytearray()

    def shows(text):
        try:
            screen.extend(os.read(ours, 4096))
        except BlockingIOError:
            return text in screen
        return False

    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    env = environment(tmp_path, discord)
    with subprocess.Popen([*CHALKNET, "init"], cwd=tmp_path, env=env, **terminal):
        await until(lambda: shows(b"stays hidden"))
        os.write(ours, f"{TOKEN}\n".encode())
        await until(lambda: shows(b"chalknet run"))
    os.close(ours)
    os.close(theirs)
    assert TOKEN.encode() not in screen


async def test_doctor_names_each_problem_and_its_mend(tmp_path, discord):
    discord.application["interactions_endpoint_url"] = "https://example.invalid/hook"
    discord.gateway.permissions &= ~ATTACH_FILES
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "chalknet.db").write_text("not a database" * 100)
    ran = await chalknet(tmp_path, "doctor", discord=discord, DISCORD_TOKEN=TOKEN)
    fixes = lines(ran, "FIX")
    assert ran.returncode == 1
    assert "Interactions Endpoint URL" in fixes
    assert "in #dropout the bot lacks Attach Files" in fixes
    assert "#general" not in fixes
    assert "chalknet.db is damaged" in fixes
    assert "ok   Workers" in ran.stdout
    assert "chalknet models" in ran.stdout


async def test_a_restart_waits_before_it_logs_in_again(tmp_path, discord):
    with closing(Bot(tmp_path, discord, CHALKNET_RESTART_SECONDS="600")) as bot:
        await bot.start()
        bot.kill()
        bot.launch()
        await until(lambda: "Waiting before logging in again" in bot.log)
    assert len(discord.gateway.logins) == 1


async def test_without_a_token_the_preview_starts(tmp_path):
    with closing(Running(tmp_path, CHALKNET, environment(tmp_path))) as running:
        running.launch()
        await until(lambda: "Open http://127.0.0.1:" in running.log)
    assert "chalknet init" in running.log


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHALKNET_SHARD", "2/2"),
        ("CHALKNET_BROKER_URL", "amqp://me:hidden@127.0.0.1"),
        ("CHALKNET_DATABASE_URL", "mysql://me:hidden@127.0.0.1/x"),
        ("CHALKNET_DATABASE_URL", "postgresql://me:hidden@127.0.0.1:1/x"),
    ],
)
async def test_a_bad_setting_is_explained_without_its_password(tmp_path, name, value):
    ran = await chalknet(tmp_path, "play", **{name: value})
    assert ran.returncode == 1
    assert name in ran.stderr or "Can't use the database" in ran.stderr
    assert "hidden" not in ran.stderr
    assert "Traceback" not in ran.stderr
