import asyncio
import shutil

import aiohttp
import pytest

from bot.preview.main import listen, open_site


@pytest.fixture
async def address(service):
    with listen(0) as listening:
        async with open_site(service, listening) as address:
            yield address


class Visitor:
    """Does what the page does, as one person."""

    def __init__(self, http, person):
        self.http, self.person, self.channel = http, person, "dropout"

    async def post(self, path, data=None, **fields):
        form = aiohttp.FormData({"person": self.person, "channel": self.channel, **fields})
        if data is not None:
            form.add_field("file", data, filename="ignored")
        async with self.http.post(path, data=form) as response:
            await response.read()
            return response

    async def sees(self, condition=lambda messages: True):
        async with (
            asyncio.timeout(60),
            self.http.ws_connect("/watch", params={"person": self.person}) as socket,
        ):
            while not condition(messages := (await socket.receive_json())["messages"]):
                pass
            return messages

    async def settled(self):
        return await self.sees(lambda all: not any(m["waiting"] or m["pressed"] for m in all))

    async def type(self, line, **upload):
        """Returns the reply."""
        before = {each["id"] for each in await self.sees()}

        def replies(messages):
            return [m for m in messages if m["line"] and not m["waiting"] and m["id"] not in before]

        assert (await self.post("/type", line=line, **upload)).status == 202
        return replies(await self.sees(replies))[0]

    async def press(self, message, label):
        """Returns all the messages afterwards."""
        line = next(each["line"] for each in message["buttons"] if each["label"] == label)
        assert (await self.post("/press", message=message["id"], line=line)).status == 202
        return await self.settled()

    async def offers(self, line, **fields):
        return await (await self.post("/complete", line=line, **fields)).json()


@pytest.fixture
async def http(address):
    async with aiohttp.ClientSession(address) as http:
        yield http


@pytest.fixture
def teacher(http):
    return Visitor(http, "Teacher")


@pytest.fixture
def learner(http):
    return Visitor(http, "Learner 1")


@pytest.fixture
async def browser_page():
    """Fails the test on a script error."""
    api = pytest.importorskip("playwright.async_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium isn't installed")
    api.expect.set_options(timeout=60_000)
    async with api.async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium, args=["--no-sandbox", "--disable-background-networking"]
        )
        page, faults = await browser.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        yield page
        await browser.close()
    assert not faults


@pytest.fixture
async def page(address, browser_page):
    """Also fails the test on a breach of the page's policy or an outside request."""
    page, faults = browser_page, []
    page.on("console", lambda note: note.type == "error" and faults.append(note.text))
    page.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))
    await page.goto(f"{address}/#dropout")
    await page.wait_for_selector("#opening h2")
    yield page
    assert not faults
