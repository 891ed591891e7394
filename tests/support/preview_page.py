"""Typing into the preview's page. It imports no Playwright, which is an extra."""

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


async def send(page, line):
    """Returns the reply."""
    reply = page.locator(".message").nth(await page.locator(".message").count())
    await page.get_by_role("combobox").fill(line)
    await page.keyboard.press("Enter")
    await reply.and_(page.locator(":not(.waiting)")).wait_for()
    return reply
