"""The objects that Discord sends, with the fields that discord.py needs."""

from lessons.catalog import COURSE

APPLICATION = "900000000000000001"
TOKEN = "made-up.token-for.loopback-tests"
LESSON_PERMISSIONS = 274877959168
MANAGE_SERVER = 32
VIEW_CHANNEL = 1024
MANAGE_CHANNELS_AND_ROLES = 2**4 | 2**28
MANAGE_THREADS = 1 << 34
FORUM, THREAD, REQUIRE_TAG = 15, 11, 1 << 4
ENTRY_POINT = 4
EPHEMERAL = 64
COMPONENTS_V2 = 1 << 15
CHANNELS = (*COURSE, "general")
LONG_AGO = "2026-01-01T00:00:00+00:00"


def server_id(number):
    """With two shards, even numbers belong to the first and odd ones to the second."""
    return str((10**11 + number) << 22)


def user(user_id):
    return {"id": str(user_id), "username": f"user{user_id}", "discriminator": "0", "avatar": None}


def bot_user():
    return user(APPLICATION) | {"bot": True}


def application():
    return {
        "id": APPLICATION,
        "name": "Chalknet",
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": user(1),
        "verify_key": "",
        "flags": 0,
    }


def member(who, permissions=0):
    return {
        "user": who,
        "roles": [],
        "joined_at": LONG_AGO,
        "flags": 0,
        "permissions": str(permissions),
    }


def channel(server, name):
    return {
        "id": str(int(server) + 1 + CHANNELS.index(name)),
        "guild_id": server,
        "type": 0,
        "name": name,
        "position": CHANNELS.index(name),
        "permission_overwrites": [],
    }


def hidden_channel(server, name):
    """As a bot that can't view it is told of it."""
    closed = {"id": server, "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)}
    hidden = {"name": "___hidden___", "flags": 1 << 17, "permission_overwrites": [closed]}
    return channel(server, name) | hidden


def forum(server, name, tags):
    """It requires a tag. `tags` says whether each is moderated, by its name."""
    available = [
        {"id": str(number), "name": tag, "moderated": moderated, "emoji_id": None, "emoji_name": ""}
        for number, (tag, moderated) in enumerate(tags.items(), 1)
    ]
    return channel(server, name) | {
        "type": FORUM,
        "flags": REQUIRE_TAG,
        "available_tags": available,
    }


def thread(thread_id, parent, name):
    state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": LONG_AGO}
    return {
        "id": thread_id,
        "guild_id": parent["guild_id"],
        "parent_id": parent["id"],
        "owner_id": APPLICATION,
        "type": THREAD,
        "name": name,
        "message_count": 0,
        "member_count": 1,
        "thread_metadata": state | {"locked": False},
    }


def entry_point():
    """The command that Discord adds when Activities are switched on."""
    return {
        "name": "launch",
        "description": "Launch an activity",
        "type": ENTRY_POINT,
        "handler": 2,
    }


def attachment(file_id, path, url):
    """A name that isn't ASCII is replaced, and kept without its extension as the title."""
    names = {"filename": path.name}
    if not path.name.isascii():
        names = {"filename": f"{int(file_id):x}{path.suffix}", "title": path.stem}
    return names | {"id": file_id, "size": path.stat().st_size, "url": url, "proxy_url": url}


def place_of(channel_id):
    """Its server and its name."""
    server, position = int(channel_id) >> 22 << 22, int(channel_id) % 2**22 - 1
    return str(server), CHANNELS[position]


def guild(server, permissions=LESSON_PERMISSIONS, channels=CHANNELS):
    everyone = {"id": server, "name": "@everyone", "permissions": str(permissions)}
    return {
        "id": server,
        "name": "Study group",
        "owner_id": "1",
        "unavailable": False,
        "member_count": 1,
        "roles": [everyone],
        "channels": [channel(server, name) for name in channels],
        "members": [member(bot_user())],
    }


def message(message_id, channel_id):
    return {
        "id": message_id,
        "channel_id": channel_id,
        "author": bot_user(),
        "content": "",
        "timestamp": LONG_AGO,
        "edited_timestamp": None,
        "tts": False,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
        "attachments": [],
        "embeds": [],
        "components": [],
        "pinned": False,
        "type": 0,
        "flags": 0,
    }


def interaction(interaction_id, kind, data, server, channel_name, user_id, teacher):
    place = channel(server, channel_name)
    return {
        "id": interaction_id,
        "application_id": APPLICATION,
        "type": kind,
        "token": f"token-{interaction_id}",
        "version": 1,
        "data": data,
        "guild_id": server,
        "channel_id": place["id"],
        "channel": place,
        "member": member(user(user_id), MANAGE_SERVER if teacher else 0),
        "app_permissions": str(LESSON_PERMISSIONS),
        "attachment_size_limit": 10 * 2**20,
        "locale": "en-GB",
        "entitlements": [],
        "authorizing_integration_owners": {},
    }


def as_registered(part):
    """Discord leaves out of a command what is at its default."""
    kept = {k: v for k, v in part.items() if not (v is None or v is False or v == [])}
    return kept | ({"options": [*map(as_registered, kept["options"])]} if "options" in kept else {})
