"""The memory of all processes, with shared pages counted once, under the heaviest commands."""

import asyncio
import itertools
import tempfile
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import openpyxl
import psutil
from PIL import Image

from lessons.language_lab.download import DISTILGPT2
from tests.benchmarks.measure import SMALL, models, report
from tests.benchmarks.memory import megabytes
from tests.support.loopback.member import Member
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot

AT_ONCE, PHOTOS = (1, 2) if SMALL else (2, 30)
SHRINK = 20 if SMALL else 1


def write_files(folder):
    """Writes each kind of upload, at or near one of its limits."""
    rng = np.random.default_rng(0)

    def names(count):
        return ["y", *(f"c{place}" for place in range(1, count))]

    for name, rows, style in (
        ("tall.csv", rng.normal(size=(50_000 // SHRINK, 3)), "%.3f"),
        ("wide.csv", rng.integers(10, size=(26_000 // SHRINK, 200)), "%d"),
    ):
        header = ",".join(names(rows.shape[1]))
        np.savetxt(folder / name, rows, style, ",", header=header, comments="")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (names(200), *rng.integers(10, size=(5000 // SHRINK, 200)).tolist()):
        sheet.append(row)
    book.save(folder / "wide.xlsx")
    noise = rng.integers(256, size=(4000 // SHRINK, 6000 // SHRINK, 3), dtype=np.uint8)
    Image.fromarray(noise).save(folder / "photo.jpg", quality=85)
    coarse = Image.fromarray(noise[:800, :1000])
    large = coarse.resize((9000 // SHRINK, 7200 // SHRINK), Image.Resampling.NEAREST)
    large.save(folder / "large.png", compress_level=1)


def heaviest(folder):
    """Gives a channel and lines for each kind of work. Every line must answer with a file."""

    def upload(name):
        return f"/upload file:{folder / name} target:y"

    width = 512 // SHRINK
    return [
        ("dropout", upload("tall.csv"), f"/layers {width},{width}", "/dropout 0.2", "/train 1"),
        ("dropout", upload("wide.csv"), "/train 1"),
        ("dropout", upload("wide.xlsx")),
        ("dropout", f"/layers {width} repeat:12", "/train 1", "/train 1 resume:yes"),
        ("dropout", f"/layers {width // 2} repeat:20", "/tune points:2000 batch:512", "/train 1"),
        ("dropout", f"/sweep dropout seeds:20 epochs:{200 // SHRINK}", "/animate epochs:20"),
        ("cnn-filters", f"/picture file:{folder}/large.png", "/train 1"),
    ]


async def peak_during(bot, discord, visits, ids):
    async def visit(channel, *lines):
        learner = Member(discord, next(ids), channel)
        await learner.type(f"/seed {learner.id}")
        for line in lines:
            message = await (await learner.send(line)).answer(600)
            assert message.files, f"{line}: {message.text}"

    work, peak = asyncio.gather(*(visit(*each) for each in visits)), 0
    while not (await asyncio.wait([work], timeout=0.05))[0]:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, (await asyncio.to_thread(megabytes, bot))[1])
    await work
    return peak


async def measure(folder):
    ids, photo = itertools.count(100), folder / "photo.jpg"
    photos = f"{PHOTOS} photos of {photo.stat().st_size / 1e6:.0f} MB"
    rounds = [
        ("The heaviest commands together", heaviest(folder) * AT_ONCE, 900),
        (photos, [("cnn-filters", f"/picture file:{photo}")] * PHOTOS, 900),
    ]
    settings = {
        "CHALKNET_DATA_DIR": str(models().data_dir),
        "CHALKNET_DATABASE_URL": f"sqlite:///{folder}/chalknet.db",
    }
    if faces := models().chosen.get("face_models"):
        settings["CHALKNET_FACE_MODELS"] = str(faces)
    if faces and find_spec("dlib") and not SMALL:
        scans = [("is-it-einstein", "/scan face:einstein blur:1")] * 6
        rounds.append(("With the face models", scans + heaviest(folder)[-1:], 900))
    if DISTILGPT2.is_ready(models()):
        prompts = [("next-word", "/prompt The cat sat on the")] * 3 * AT_ONCE
        rounds.append(("With the language model", prompts + heaviest(folder)[-1:], 1300))
    async with loopback_discord() as discord:
        with closing(Bot(folder, discord, **settings)) as bot:
            await bot.start()
            for work, visits, most in rounds:
                peak = await peak_during(bot, discord, visits, ids)
                detail = f"{megabytes(bot)[1]:.0f} MB afterwards"
                report(f"{work}: summed PSS", peak, "MB", at_most=most, detail=detail)


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        asyncio.run(measure(Path(folder)))
