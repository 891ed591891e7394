"""The `chalknet` command as a real process, which can reach only loopback."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.loopback.payloads import TOKEN
from tests.support.reference import ROOT

CHALKNET = [sys.executable, "-c", "from bot.cli import app; app(prog_name='chalknet')"]


def environment(folder, discord=None, **settings):
    """None of the developer's own settings, and a closed port where no Discord is given."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CHALKNET_", "DISCORD_"))}
    return inherited | {
        "PYTHONPATH": str(ROOT),
        "PYTHONIOENCODING": "cp1252",  # as Windows has it for a pipe or a file
        "HF_HUB_OFFLINE": "1",
        "CHALKNET_DATA_DIR": str(Path(folder) / "data"),
        "CHALKNET_WORKERS": "2",
        "CHALKNET_DISCORD_API_URL": f"{discord.url if discord else 'http://127.0.0.1:1'}/api/v10",
        "CHALKNET_DISCORD_GATEWAY_URL": discord.gateway.url if discord else "ws://127.0.0.1:1/",
        **settings,
    }


async def chalknet(folder, *arguments, discord=None, typed="", **settings):
    """Runs it to its end, in the folder."""
    return await asyncio.to_thread(
        subprocess.run,
        [*CHALKNET, *map(str, arguments)],
        cwd=folder,
        env=environment(folder, discord, **settings),
        input=typed,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


async def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        await asyncio.sleep(0.02)
    return found


class Running:
    """A long-lived command, whose output goes to a file."""

    def __init__(self, folder, command, env, name="bot"):
        self.folder, self.command, self.env = folder, command, env
        self.log_file = Path(folder) / f"{name}.log"
        self.process = None

    def launch(self):
        with self.log_file.open("ab") as log:
            self.process = psutil.Popen(
                self.command, cwd=self.folder, env=self.env, stdout=log, stderr=log
            )

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def kill(self):
        """With no warning. Its children are left to notice by themselves."""
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.process.wait()

    def close(self):
        alive = self.process and self.process.poll() is None
        children = self.process.children(recursive=True) if alive else []
        self.kill()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()


class Bot(Running):
    def __init__(self, folder, discord, name="bot", command=(*CHALKNET, "run"), **settings):
        env = environment(folder, discord, DISCORD_TOKEN=TOKEN, **settings)
        super().__init__(folder, command, env, name)
        self.discord = discord

    async def start(self):
        logins = len(self.discord.gateway.logins)
        self.launch()
        await until(
            lambda: len(self.discord.gateway.logins) > logins or self.process.poll() is not None
        )
        assert self.process.poll() is None, self.log

    @property
    def workers(self):
        """They are forked by a server on Linux, and spawned elsewhere."""
        found = []
        for child in self.process.children():
            with suppress(psutil.Error):
                found += [child] if "spawn_main" in " ".join(child.cmdline()) else child.children()
        return found


def small_disk(monkeypatch, size):
    """From now on, chalknet() can write no file of more bytes than this."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    monkeypatch.setitem(globals(), "CHALKNET", [*CHALKNET[:-1], f"{limit}; {CHALKNET[-1]}"])
