"""Proxies and certificates between the real command and Discord or the broker, on loopback."""

import os
import sys
from contextlib import closing

import pytest
from yarl import URL

from tests.support.loopback.member import Member
from tests.support.loopback.payloads import TOKEN
from tests.support.loopback.server import Fault, loopback_discord
from tests.support.processes import CHALKNET, Bot, Running, chalknet, environment, until
from tests.support.servers import PASSWORD, RedisServer
from tests.support.tls import Certificate, loopback_proxy


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(autouse=True)
def no_proxy_of_the_developers(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def discord(certificate):
    async with loopback_discord(tls=certificate.for_server()) as discord:
        yield discord
    assert discord.problems() == []


@pytest.fixture
async def proxy():
    async with loopback_proxy() as proxy:
        yield proxy


@pytest.fixture
def proxied(certificate, proxy):
    return {"SSL_CERT_FILE": str(certificate.authority), "HTTPS_PROXY": proxy.url}


def ports(*addresses):
    return {URL(address).port for address in addresses}


@pytest.mark.parametrize("exempt", [False, True])
async def test_the_bot_uses_the_proxy_for_all_that_is_not_exempt(
    tmp_path, discord, proxy, proxied, exempt
):
    (table := tmp_path / "marks.csv").write_text("Hours,Mark\n" + "1,2.5\n3,4.5\n" * 30)
    no_proxy = URL(discord.files_url).authority if exempt else ""
    with closing(Bot(tmp_path, discord, **proxied, NO_PROXY=no_proxy)) as bot:
        await bot.start()
        assert "Mark" in (await Member(discord).type(f"/upload file:{table} target:Mark")).text
    files = set() if exempt else ports(discord.files_url)
    assert proxy.ports == ports(discord.url, discord.gateway.url) | files


async def test_init_and_doctor_use_the_proxy(tmp_path, discord, proxy, proxied):
    ran = await chalknet(tmp_path, "init", discord=discord, typed=TOKEN, **proxied)
    assert (ran.returncode, proxy.ports) == (0, ports(discord.url))
    proxy.ports.clear()
    ran = await chalknet(tmp_path, "doctor", discord=discord, **proxied)
    assert "ok   Gateway" in ran.stdout
    assert proxy.ports == ports(discord.url, discord.gateway.url)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("unknown authority", "certificate"),
        ("wrong password", "proxy"),
        ("socks", "HTTPS_PROXY"),
        ("closed port", "HTTPS_PROXY"),
        ("outage", "503"),
    ],
)
async def test_init_does_not_blame_the_token_for_the_network(
    tmp_path, discord, proxy, proxied, trouble, cause
):
    settings = {
        "unknown authority": {},
        "wrong password": proxied | {"HTTPS_PROXY": proxy.url.replace("@", "-wrong@")},
        "socks": proxied | {"HTTPS_PROXY": proxy.url.replace("http", "socks5")},
        "closed port": {"CHALKNET_DISCORD_API_URL": "https://127.0.0.1:1/api/v10"},
        "outage": proxied,
    }[trouble]
    discord.faults.append(Fault("GET /users/@me", 503, times=9 * (trouble == "outage")))
    ran = await chalknet(tmp_path, "init", discord=discord, typed=f"{TOKEN}\n" * 3, **settings)
    assert ran.returncode == 1
    said, _ = ran.stderr.splitlines()  # once, so the token was asked for once
    assert cause in said
    assert "token" not in said and PASSWORD not in said


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for the system's store on Linux")
async def test_a_python_without_certificates_uses_the_systems(tmp_path, discord, certificate):
    system = (
        f"import truststore._openssl as o; o._CA_FILE_CANDIDATES[:] = ['{certificate.authority}']"
    )
    command = (*CHALKNET[:-1], f"{system}; {CHALKNET[-1]}", "run")
    none = dict.fromkeys(("SSL_CERT_FILE", "SSL_CERT_DIR"), str(tmp_path / "absent"))
    with closing(Bot(tmp_path, discord, command=command, **none)) as bot:
        await bot.start()
        assert "epoch" in (await Member(discord).type("/glossary term:epoch")).text


@pytest.fixture
def redis(tmp_path, certificate):
    with closing(RedisServer(tmp_path, certificate)) as server:
        yield server


def worker(folder, broker_url):
    env = environment(folder, CHALKNET_WORKERS="1", CHALKNET_BROKER_URL=broker_url)
    running = Running(folder, [*CHALKNET, "worker"], env, "worker")
    running.launch()
    return closing(running)


async def test_a_broker_with_a_private_authority_takes_jobs(tmp_path, redis, certificate):
    url = f"{redis.url}?ssl_ca_certs={certificate.authority}"
    with worker(tmp_path, url) as running:
        await until(lambda: "Ready" in running.log)
        ran = await chalknet(tmp_path, "play", typed="/train 1", CHALKNET_BROKER_URL=url)
    assert "Run 1" in ran.stdout


@pytest.mark.parametrize("flaw", ["unknown authority", "another name"])
async def test_a_broker_with_a_bad_certificate_never_gets_the_password(
    tmp_path, redis, certificate, flaw, monkeypatch
):
    url = redis.url
    if flaw == "another name":
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate.authority))
        url = url.replace("127.0.0.1", "localhost")
    with worker(tmp_path, url) as running:
        await until(lambda: "Ready" in running.log or "certificate verify failed" in running.log)
        assert "Ready" not in running.log
        ran = await chalknet(tmp_path, "play", typed="/train 1", CHALKNET_BROKER_URL=url)
    assert "nothing changed" in ran.stdout
    assert "certificate verify failed" in ran.stderr
    assert PASSWORD not in running.log + ran.stderr
    assert redis.logins() == 0


@pytest.mark.parametrize("status", [200, 401, 403])
async def test_a_filters_page_is_not_taken_for_discord(tmp_path, discord, certificate, status):
    discord.faults.append(Fault("GET /users/@me", status, as_page=True))
    trusting = {"SSL_CERT_FILE": str(certificate.authority)}
    ran = await chalknet(tmp_path, "init", discord=discord, typed=f"{TOKEN}\n", **trusting)
    assert ran.stderr.startswith("Something else answered in Discord's place")
