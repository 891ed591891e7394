"""The files that install and start the bot agree with each other and with the manual."""

import asyncio
import configparser
import getpass
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest
import yaml
from packaging.specifiers import SpecifierSet

from tests.support.loopback.member import Member
from tests.support.loopback.payloads import TOKEN
from tests.support.processes import CHALKNET, Bot, environment
from tests.support.reference import ROOT


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")
async def test_the_hosts_commands_find_the_data_of_the_systemd_unit(tmp_path, discord):
    """Lays the files out under a scratch root as the manual does, and starts what the unit says."""

    def moved(text):
        text = re.sub(r"/(var/lib|opt|usr/local)/", rf"{tmp_path}\g<0>", text)
        return text.replace("account=chalknet", f"account={getpass.getuser()}")

    def install(path, text):
        (file := tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        file.chmod(0o700)
        return file

    home = install("var/lib/chalknet/.env", f"DISCORD_TOKEN={TOKEN}").parent
    command = install("opt/chalknet/bin/chalknet", f'#!/bin/sh\nexec {shlex.join(CHALKNET)} "$@"')
    for source, target in re.findall(
        r"^install (deploy/\S+) /(\S+)", read("docs/hosting.md"), re.M
    ):
        command = install(target, moved(read(source)))
    unit = configparser.ConfigParser()
    unit.read_string(moved(read("deploy/chalknet.service")))
    shell = {"HOME": str(home), "XDG_DATA_HOME": "", "CHALKNET_DATA_DIR": ""}
    service = shell | dict(
        each.split("=") for each in unit["Service"].get("Environment", "").split()
    )

    async def as_host(*arguments):
        env = environment(tmp_path, discord, **shell)
        options = {"cwd": tmp_path, "env": env, "input": "", "capture_output": True}
        ran = await asyncio.to_thread(
            subprocess.run, [command, *arguments], encoding="utf-8", **options
        )
        return ran.stdout + ran.stderr

    with closing(
        Bot(home, discord, command=unit["Service"]["ExecStart"].split(), **service)
    ) as bot:
        await bot.start()
        await Member(discord).type("/dropout 0.3")
        assert "Learners: 1." in await as_host("backup", "saved.db")
        assert "Learners: 1." in await as_host("doctor")
        assert "already running" in await as_host("restore", "saved.db")
        assert "Run 1" in (await Member(discord).type("/train 5")).text
    assert list(tmp_path.rglob("chalknet.db")) == [home / "chalknet.db"]  # where 0.1.0 kept it
    assert len(discord.gateway.logins) == 1


def test_compose_passes_on_every_setting_and_keeps_the_data_in_its_volume():
    service = yaml.safe_load(read("compose.yaml"))["services"]["chalknet"]
    assert service["env_file"] == ".env"
    assert service["volumes"] == [f"data:{service['environment']['CHALKNET_DATA_DIR']}"]


def test_the_readme_make_and_pip_accept_the_same_pythons():
    required = SpecifierSet(tomllib.loads(read("pyproject.toml"))["project"]["requires-python"])
    accepted = [minor for minor in range(8, 30) if f"3.{minor}.1" in required]
    assert f"Python 3.{accepted[0]} to 3.{accepted[-1]}" in read("README.md")
    condition = re.search(r"sys\.exit\(not (.+)\)", read("Makefile"))[1]
    condition = condition.replace("sys.version_info", "(3, minor, 1)")
    assert [minor for minor in range(8, 30) if eval(condition, {"minor": minor})] == accepted
