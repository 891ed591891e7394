"""The memory of all processes, with shared pages counted once, under the heaviest commands."""

import asyncio
import itertools
import tempfile
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

from lessons.language_lab.download import DISTILGPT2
from tests.benchmarks.heavy_files import PICTURES, SHRINK, write_files
from tests.benchmarks.measure import SMALL, models, report
from tests.support.loopback.member import Member
from tests.support.loopback.server import loopback_discord
from tests.support.processes import Bot

AT_ONCE, ENTRIES, PHOTOS = (1, 1, 2) if SMALL else (2, 6, 30)


def heaviest(folder):
    """Gives a channel and lines for each kind of work. Every line must be accepted."""

    def upload(name):
        return f"/upload file:{folder / name} target:y"

    width = 512 // SHRINK
    return [
        ("dropout", upload("tall.csv"), f"/layers {width},{width}", "/dropout 0.2", "/train 1"),
        ("dropout", upload("wide.csv"), "/train 1"),
        ("dropout", upload("wide.xlsx")),
        ("dropout", upload("packed.xlsx")),
        ("dropout", f"/layers {width} repeat:12", "/train 1", "/train 1 resume:yes"),
        ("dropout", f"/layers {width // 2} repeat:20", "/tune points:2000 batch:512", "/train 1"),
        ("dropout", f"/sweep dropout seeds:20 epochs:{200 // SHRINK}", "/animate epochs:20"),
        ("cnn-filters", "/train 1"),
        *pictures(folder),
    ]


def pictures(folder, names=PICTURES):
    return [("cnn-filters", f"/picture file:{folder / name}") for name in names]


class Class:
    """Learners who come once each, with a seed of their own."""

    def __init__(self, bot, discord):
        self.bot, self.discord, self.ids = bot, discord, itertools.count(100)

    async def visit(self, channel, *lines):
        learner = Member(self.discord, next(self.ids), channel)
        await learner.type(f"/seed {learner.id}")
        for line in lines:
            message = await (await learner.send(line)).answer(600)
            is_answered = message.files or "is entered" in message.text or line.startswith("/ask")
            assert is_answered, f"{line}: {message.text}"

    def together(self, visits):
        return asyncio.gather(*(self.visit(*each) for each in visits))

    async def compete(self, folder):
        await Member(self.discord, 1, "project", teacher=True).type(
            "/class timezone UTC",
            f"/class dataset file:{folder}/wide.csv target:y hold_back:30%",
            '/homework assign competition due:"in 5 days"',
        )
        train = "/dataset class", f"/layers {512 // SHRINK},{512 // SHRINK}", "/train 1"
        await self.together([("project", *train, "/homework submit 1 explanation:Wide")] * ENTRIES)

    async def crowd(self, visits, folder):
        """Fills every worker with models, then sends pictures. Only the first leaves them so."""
        for name in ("medium.png", "blank.png", "print.jpg"):
            await self.together([("cnn-filters", "/train 1")] * 3 + visits)
            await self.together(visits)
            await self.together(pictures(folder, [name]))
            await self.together(pictures(folder, [name]) * AT_ONCE + visits)

    def megabytes(self):
        family = (self.bot.process, *self.bot.process.children(recursive=True))
        return [each.memory_full_info().pss / 1e6 for each in family]

    async def report_peak(self, name, work, most=900):
        work, peak = asyncio.ensure_future(work), []
        while not (await asyncio.wait([work], timeout=0.05))[0]:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, await asyncio.to_thread(self.megabytes), key=sum)
        await work
        detail = " + ".join(f"{each:.0f}" for each in peak)
        report(f"{name}: summed PSS", sum(peak), "MB", at_most=most, detail=detail)


async def rounds(learners, folder, has_faces):
    peak, photo = learners.report_peak, folder / "photo.jpg"
    await peak("The heaviest commands together", learners.together(heaviest(folder) * AT_ONCE))
    photos = f"{PHOTOS} photos of {photo.stat().st_size / 1e6:.0f} MB"
    await peak(photos, learners.together(pictures(folder, [photo.name]) * PHOTOS))
    await peak("A competition on the largest table", learners.compete(folder))
    visits = [("dropout", "/ask Why does my loss go up?")] * 6
    if has_faces:
        scans = [("is-it-einstein", f"/scan photo:{photo}")] * PHOTOS
        await peak(f"{photos}, scanned for faces", learners.together(scans))
        visits += [("is-it-einstein", "/scan face:einstein blur:1")] * 6
        await peak("The face models, and the largest pictures", learners.crowd(visits, folder))
    if DISTILGPT2.is_ready(models()):
        visits += [("next-word", "/prompt The cat sat on the")] * 6
        await peak("The language model too", learners.crowd(visits, folder), most=1300)


async def measure(folder):
    settings = {
        "CHALKNET_DATA_DIR": str(models().data_dir),
        "CHALKNET_DATABASE_URL": f"sqlite:///{folder}/chalknet.db",
    }
    if faces := models().chosen.get("face_models"):
        settings["CHALKNET_FACE_MODELS"] = str(faces)
    async with loopback_discord() as discord:
        with closing(Bot(folder, discord, **settings)) as bot:
            await bot.start()
            await rounds(Class(bot, discord), folder, faces and find_spec("dlib") and not SMALL)


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        asyncio.run(measure(Path(folder)))
