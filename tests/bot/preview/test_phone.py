"""The page in real Chromium, at the size of a phone."""

import io

import pytest
from PIL import Image

from bot.preview.main import listen, open_site
from tests.bot.preview.test_browser import HOSTILE, send

expect = pytest.importorskip("playwright.async_api").expect

ROWS = "".join(f"{n % 7}.5,{n % 5},{'ab'[n % 2]}\n" for n in range(60))
TABLE = {
    "name": "marks.csv",
    "mimeType": "text/csv",
    "buffer": f"hours,sleep,Final Grade\n{ROWS}".encode(),
}


@pytest.fixture
async def phone(page):
    await page.set_viewport_size({"width": 390, "height": 664})
    return page


async def go(page, role, name):
    await page.get_by_role("button", name="Channels and people").click()
    await page.get_by_role(role, name=name).click()


async def test_buttons_and_an_enlarged_chart_are_in_view_and_the_learner_stays(phone):
    await go(phone, "radio", "Learner 2")
    await expect(phone.locator("#me")).to_contain_text("Learner 2")
    await phone.get_by_role("button", name="Start the lesson").click()
    await expect(phone.locator(".buttons .primary")).to_be_in_viewport(ratio=1)
    await expect(phone.locator(".card .text > :first-child")).to_be_in_viewport()
    await phone.locator(".chart").click()
    await phone.locator("#zoom img").evaluate("image => image.decode()")
    await expect(phone.locator("#zoom img")).to_be_in_viewport(ratio=1)

    await phone.reload()
    await expect(phone.locator("#me")).to_contain_text("Learner 2")
    await phone.evaluate("sessionStorage.clear()")  # as in a new tab
    await phone.reload()
    await expect(phone.locator("#me")).to_contain_text("Learner 2")


async def test_a_refusal_keeps_the_line_and_the_file(phone):
    await phone.locator("#picker").set_input_files(TABLE)
    await expect(await send(phone, "/upload target:Mark")).to_contain_class("refusal")
    await expect(phone.locator("#line")).to_have_value("/upload target:Mark")
    reply = await send(phone, "/upload target:Final Grade")
    await expect(reply.locator(".chart")).to_be_visible()
    await expect(phone.locator("#line")).to_be_empty()
    await expect(phone.locator("#attached")).to_be_hidden()


@pytest.mark.parametrize("line", ["/picture file:", "/picture file: zoom:2", "/picture"])
async def test_a_photo_fills_an_empty_file_option(learner, line):
    Image.radial_gradient("L").save(photo := io.BytesIO(), "PNG")
    learner.channel = "cnn-filters"
    assert (await learner.type(line, name="my photo.png", data=photo.getvalue()))["ok"]


async def test_a_form_with_a_file_outlasts_a_restart_and_a_refusal(browser_page, service):
    page, form = browser_page, browser_page.get_by_role("dialog")
    with listen(0) as listening:
        port = listening.getsockname()[1]
        async with open_site(service, listening) as address:
            await page.goto(f"{address}/#dropout")
            await page.wait_for_selector("#opening h2")
            await page.locator("#line").fill("?file,target /upload")
            await page.keyboard.press("Enter")
            await form.get_by_label("File").set_input_files(TABLE)
            await form.get_by_label("Target").fill(HOSTILE)
    with listen(port) as listening:
        async with open_site(service, listening):
            await form.get_by_role("button", name="Submit").click()
            await page.get_by_role("button", name="Change it").click()
            await expect(form.get_by_label("Target")).to_have_value(HOSTILE)
            await form.get_by_label("Target").fill("Final Grade")
            await form.get_by_role("button", name="Submit").click()
            await expect(page.locator(".chart")).to_be_visible()
