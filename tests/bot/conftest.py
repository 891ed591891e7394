"""The real client, on simcord's Discord."""

import discord
import pytest

from bot.discord_app.client import Chalknet


@pytest.fixture
def simcord_bot(service):
    return Chalknet(service)


@pytest.fixture
def env(simcord_env):
    return simcord_env


@pytest.fixture
def guild(env):
    return env.create_guild()


@pytest.fixture
def ada(env, guild):
    return guild.add_member(env.create_user("ada"))


@pytest.fixture
def teacher(env, guild):
    role = guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
    return guild.add_member(env.create_user("teacher"), roles=[role])
