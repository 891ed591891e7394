"""The `chalknet` command. Each part imports what it needs, since workers import this file too."""

import asyncio
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.certificates import trust_the_system
from bot.hosting.commands import hosting
from bot.terminal import configured, fail, read_text, use_utf8

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

app.add_typer(hosting)

NO_TOKEN = "No Discord token is set. `chalknet init` leads you through getting one."


@app.callback(invoke_without_command=True)
def main(context: typer.Context) -> None:
    """Chalknet teaches neural networks. Alone, it runs the bot, or without a token the lessons."""
    use_utf8()
    trust_the_system()
    if context.invoked_subcommand:
        return
    with configured() as settings:
        has_token = settings.token is not None
    if has_token:
        run()
    else:
        print(f"{NO_TOKEN}\nUntil then, the lessons run in your browser.\n", file=sys.stderr)
        preview()


@app.command()
def run() -> None:
    """Run the Discord bot."""
    from bot.discord_app.connection import CannotConnect
    from bot.discord_app.main import run_bot
    from bot.storage.engines import sqlite_file
    from bot.work.memory import give_large_blocks_back

    give_large_blocks_back()
    with configured(logging.INFO) as settings:
        if settings.token is None:
            fail(NO_TOKEN)
        if settings.shard.of > 1 and sqlite_file(settings.database):
            fail("Shards share a PostgreSQL database. Set CHALKNET_DATABASE_URL.")
        try:
            asyncio.run(run_bot(settings, settings.token.get_secret_value()))
        except CannotConnect as error:
            fail(str(error))


@app.command()
def worker() -> None:
    """Take jobs from the broker in CHALKNET_BROKER_URL."""
    with configured(logging.INFO) as settings:
        if settings.broker_url is None:
            fail("Set CHALKNET_BROKER_URL. Without a broker, `chalknet run` has its own workers.")
        import bot.features  # noqa: F401 (registers their jobs)
        from bot.work.cluster.worker import serve

        serve(settings, settings.broker_url.get_secret_value())


@app.command()
def play(
    script: Annotated[Path | None, typer.Argument(help="Read the lines from this file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each reply as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(help="The folder for charts and files.")] = None,
) -> None:
    """Do the lessons from a file, standard input or a prompt."""
    from bot.play import main as playing
    from bot.play.output import Output

    with configured() as settings:
        output = Output(out, as_json=as_json)
        if script is not None and str(script) != "-":
            playing.play(settings, read_text(script).split("\n"), output)
        else:
            playing.play(settings, None if sys.stdin.isatty() else sys.stdin, output)


@app.command()
def preview(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The port to listen on.")
    ] = None,
) -> None:
    """Do the lessons in a browser, on 127.0.0.1."""
    from bot.preview.main import serve

    with configured() as settings:
        serve(settings, port)


@app.command()
def check(
    lessons: Annotated[
        list[Path] | None,
        typer.Argument(help="lesson.toml files. The default is all built-in ones."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to try.")] = 100,
) -> None:
    """Validate lessons, and test their claims across seeds."""
    from bot.check import check_lessons
    from lessons.catalog import built_in

    with configured() as settings:
        sources = list(map(read_text, lessons)) if lessons else list(built_in().sources.values())
        if not check_lessons(sources, settings.host, seeds, settings.workers):
            raise typer.Exit(1)
