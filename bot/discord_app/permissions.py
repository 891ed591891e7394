"""The permissions that the bot needs, those that it lacks, and the links that grant them."""

import discord

POSTING_PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, embed_links=True, attach_files=True
)
LESSON_PERMISSIONS = POSTING_PERMISSIONS | discord.Permissions(send_messages_in_threads=True)
SETUP_PERMISSIONS = discord.Permissions(manage_channels=True, manage_roles=True)


def lacking(needed: discord.Permissions, held: discord.Permissions) -> list[str]:
    """Lists the permissions that are needed and not held, as Discord's settings name them."""
    return [
        name.replace("read_messages", "view_channel").replace("_", " ").title()
        for name, is_needed in needed
        if is_needed and not getattr(held, name)
    ]


def invite_link(application_id: int, *, with_setup: bool = False) -> str:
    permissions = LESSON_PERMISSIONS | SETUP_PERMISSIONS if with_setup else LESSON_PERMISSIONS
    return discord.utils.oauth_url(application_id, permissions=permissions)


def invitation(application_id: int) -> str:
    return (
        f"Add the bot to a server:\n  {invite_link(application_id)}\n"
        "Or let it also create the channels and the teacher role, with /class setup:\n"
        f"  {invite_link(application_id, with_setup=True)}"
    )
