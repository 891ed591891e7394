"""`chalknet init`: from no Discord application to a saved token and an invite link."""

import asyncio
import getpass
import re
import sys
from pathlib import Path

from dotenv import set_key

from bot.discord_app.connection import PORTAL, PUBLIC_BOT, BadToken, CannotConnect
from bot.discord_app.inspection import Application, inspect_token
from bot.discord_app.permissions import invitation
from bot.settings import ENV_FILE, Settings

TRIES = 3
STEPS = f"""Chalknet needs a Discord bot of your own. It is free, and takes about two minutes.

1. Open {PORTAL} and sign in.
2. Press New Application, give it a name such as Chalknet, and press Create.
3. Choose Bot at the side. Leave the privileged intents switched off.
4. Press Reset Token, then Copy. The token is a password: show it to nobody.
"""
NOT_A_TOKEN = (
    "That isn't a bot token, which has three parts joined by dots. It is on the Bot page: "
    "the application id, the public key and the client secret won't do."
)


def first_setup(settings: Settings) -> bool:
    """Asks for a token, and returns whether it was saved. A bad one changes nothing."""
    print(STEPS)
    for _ in range(TRIES):
        try:
            token = _ask().strip().strip("\"'").removeprefix("Bot ")
            if not re.fullmatch(r"[\w-]+(\.[\w-]+){2}", token, re.ASCII):
                raise BadToken(NOT_A_TOKEN)
            application = asyncio.run(_application_of(settings, token))
        except BadToken as error:
            print(error, file=sys.stderr)
            continue
        except CannotConnect as error:
            print(error, file=sys.stderr)
            return False
        except EOFError:
            return False
        _save(Path(ENV_FILE), token)
        print(
            f"That is the token of {application.name}. It is saved in {ENV_FILE}, for you alone.\n"
        )
        if application.is_public:
            print(PUBLIC_BOT.format(page=f"{PORTAL}/{application.id}"), end="\n\n")
        print(invitation(application.id))
        print("\nThen start the bot in this folder, with `make run` or `chalknet run`.")
        return True
    return False


def _ask() -> str:
    return getpass.getpass("Paste the token (it stays hidden): ") if sys.stdin.isatty() else input()


async def _application_of(settings: Settings, token: str) -> Application:
    async with inspect_token(settings, token) as inspector:
        return inspector.application


def _save(file: Path, token: str) -> None:
    file.touch(mode=0o600)
    file.chmod(0o600)
    set_key(file, "DISCORD_TOKEN", token, quote_mode="never", encoding="utf-8")
