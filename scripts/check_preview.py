"""Types `/train 60` into a running preview, as its page does, and fails unless a chart comes."""

import asyncio
import io
import sys

import aiohttp
from PIL import Image

PERSON = "Learner 1"


async def check(address: str) -> None:
    async with (
        asyncio.timeout(120),
        aiohttp.ClientSession(address, raise_for_status=True) as http,
        http.ws_connect("/watch", params={"person": PERSON}) as socket,
    ):
        await http.post("/type", data={"person": PERSON, "channel": "dropout", "line": "/train 60"})
        replies = []
        while not replies:
            messages = (await socket.receive_json())["messages"]
            replies = [each for each in messages if each["line"] and not each["waiting"]]
        (reply,) = replies
        if not (reply["ok"] and reply["files"]):
            sys.exit(f"/train 60 gave no chart: {reply['text']}")
        chart = await http.get(reply["files"][0]["url"])
        width, height = Image.open(io.BytesIO(await chart.read())).size
        print(f"ok /train 60 gave a chart of {width} by {height} pixels")


if __name__ == "__main__":
    asyncio.run(check(sys.argv[1]))
