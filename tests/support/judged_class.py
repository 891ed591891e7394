"""Sends a class's lines, tells the model of those that were accepted, and judges every reply."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

import pytest

from bot.play.board import SERVER
from bot.service.buttons import split_mark
from bot.service.request import DIRECT
from bot.storage.tables import metadata
from tests.bot.classes.helpers import csv_rows, everything, file_named
from tests.support.class_model import STEPS, Entry, Model, Try
from tests.support.held_server import Message

LEARNERS, TEACHERS = ("Annika", "Bodo", "Cyrus"), ("Tova", "Ulf")
TINY, PHOTOS, WORDS = CHANNELS = ("tiny", "cnn-filters", "embeddings-3d")
SECOND, CONTESTS = "second-section", "overfitting"
SECTIONS = (TINY, SECOND)  # both teach the teacher's own lesson
MEMBERS = {*LEARNERS, *TEACHERS}
ROLES = ("Premium", "Evening")
SECRET = re.compile(r"zorp(annika|bodo|cyrus)", re.IGNORECASE)
GRADED = {"homework", "right", "right_first_time", "vote"}  # names of results
CARD = re.compile(r"^(q\d)\n\n((?:\*\*[A-E]\*\*  .*\n?)+)", re.MULTILINE)


def about(scores):
    return pytest.approx(scores, abs=0.0051)  # they are rounded to cents


def secret_of(learner):
    """A word that only this learner's table and sentences have."""
    return f"zorp{learner.lower()}"


def is_personal(reply):
    results = reply.results
    own = "upload" in (results.get("dataset"), results.get("picture")) or results.get("sentences")
    return bool(own or owners_of(reply))


def owners_of(reply):
    words = [reply.text, reply.results, reply.buttons, [file.alt for file in reply.files]]
    return {name.capitalize() for name in SECRET.findall(repr(words))}


@dataclass(eq=False)
class Sent:
    """A command, and how things stood when it arrived."""

    who: str
    channel: str
    line: str
    at: object
    edition: object
    in_public: bool
    may_take_part: bool
    pressed: Message | None
    label: str | None
    effect: object  # what it does to the model, if it is accepted
    open_items: set
    ended: int
    erased: bool = False  # while it waited: its sender, a member that it names, or the class
    reply: object = None


@dataclass
class JudgedClass:
    server: object
    model: Model = field(default_factory=lambda: Model(defaultdict(set)))
    messages: list = field(default_factory=list)
    last_card: dict = field(default_factory=dict)
    unanswered: list = field(default_factory=list)
    gone: set = field(default_factory=set)  # erased, and not heard of since. It may hold SERVER
    ever_erased: set = field(default_factory=set)
    ended: int = 0  # how many classes have
    seen: Counter = field(default_factory=Counter)
    log: list = field(default_factory=list)

    async def send(self, who, channel, line, effect=None, *, pressed=None, label=None, **how):
        """Returns the reply, or None while the command waits."""
        model, server = self.model, self.server
        mark, line = split_mark(line)
        open_items = {
            item
            for each in model.standing().values()
            if each.due_for(who) > server.now and each.channel == channel and not each.was_closed
            for item in each.items
        }
        may_take_part = model.limited.get(channel) in (None, *model.roles[who])
        state = (server.now, model.edition, channel in model.public, may_take_part)
        sent = Sent(who, channel, line, *state, pressed, label, effect, open_items, self.ended)
        self.log.append(f"{server.now:%d %X} @{who} #{channel} {line} {label or ''}")
        self.gone -= {SERVER, who, *(each for each in LEARNERS if each in line)}
        self.unanswered.append(sent)
        self._start(who, channel, mark + line, partial(self._hear, sent), pressed=pressed, **how)
        if channel in SECTIONS and line in STEPS.values():
            # One member's commands run in order, so this sees where that command left them.
            self._start(who, channel, "/progress", lambda reply, _: self._note_step(sent, reply))
        await server.settle()
        return sent.reply

    async def press(self, who, message, button, **how):
        """A button that agrees to a teacher's change does what the command behind it would have."""
        effect = message.about.effect if button.label == "Change it" else None
        how |= {"pressed": message, "label": button.label}
        return await self.send(who, message.channel, button.line, effect, **how)

    def _start(self, who, channel, line, answered, **how):
        roles = frozenset(self.model.roles[who])
        rights = {"manages_server": who in TEACHERS, "roles": roles}
        self.server.start(who, channel, line, answered, **rights, **how)

    def _hear(self, sent, reply, listener):
        sent.reply, now = reply, self.server.now
        self.unanswered.remove(sent)
        self.log.append(f"    {sent.who}, {sent.line[:20]}: {reply.ok}, {reply.text[:90]!r}")
        self._judge_audience(sent, reply, listener)
        message = Message(reply, sent.channel, sent.who, now, sent, self.ended)
        self.messages.append(message)
        if sent.erased:
            self.seen["answered after an erasure"] += 1
            assert not (reply.ok and sent.effect), "A change was accepted after an erasure."
            return
        if sent.pressed and self._is_from_ended_class(sent):
            self.seen["button of an ended class"] += 1
            assert not reply.ok or sent.line.startswith("/start"), "An ended class's button works."
        if not reply.ok:
            return
        if sent.effect:
            sent.effect(sent, reply.results)
        if sent.channel in SECTIONS and sent.line.startswith("/answer"):
            self._note_answer(sent, reply)
        if sent.line.startswith("/homework submit"):
            self._note_challenge(sent, reply.results)
        if sent.line.startswith("/homework-explanation"):
            refusals = self.model.homework[reply.results["homework"]].refused
            refusals[sent.line.split()[2]] = reply.results["explanation_refused"]
        if sent.channel in SECTIONS and "question" in reply.results:
            self.last_card[sent.who] = message
        if reply.results.get("deleted"):
            self._erase({sent.who})
        if reply.results.get("erased"):
            self._judge_gradebook(reply, {who: self._scores(who, True) for who in LEARNERS})
            self._erase({SERVER, *MEMBERS})

    def _is_from_ended_class(self, sent):
        return sent.channel != DIRECT and sent.pressed.ended < sent.ended

    def _erase(self, whom):
        self.ever_erased |= whom - MEMBERS if SERVER in whom else whom
        self.gone |= whom
        for sent in self.unanswered:
            sent.erased |= any(each == sent.who or each in sent.line for each in whom & MEMBERS)
        if SERVER in whom:
            self.model, self.ended = Model(self.model.roles), self.ended + 1
        for each in whom:
            self.model.forget(each)
        self.seen["class ended" if SERVER in whom else "learner deleted"] += 1

    def _judge_audience(self, sent, reply, listener):
        assert owners_of(reply) <= {sent.who}, "A reply has someone else's data."
        on_private = sent.pressed and sent.pressed.reply.private
        downloads = not all(file.is_image for file in reply.files)
        if sent.label == "Share":
            assert reply.private or not downloads, "A download was shared."
            self.seen["own data shared"] += not reply.private and is_personal(reply)
            return
        reasons = {
            "press on a private message": on_private,
            "own table": sent.channel in SECTIONS and is_personal(reply),
            "own photo": sent.channel == PHOTOS and is_personal(reply),
            "own sentences": sent.channel == WORDS and is_personal(reply),
            "download": downloads and sent.who in LEARNERS,
            "grade": GRADED & reply.results.keys(),
        }
        for reason in filter(reasons.get, reasons):
            assert reply.private, f"It is public, in spite of: {reason}."
            self.seen[f"{reason}, in a public channel"] += sent.in_public and reply.ok
        assert reply.private or sent.in_public, "A reply is public in a private channel."
        if on_private or SECRET.search(sent.line) or not sent.in_public:
            assert all(listener.deferred), "The channel saw the command while it waited."
        self.seen["public reply"] += not reply.private

    def _note_step(self, sent, progress):
        """A step counts when its line is run on the lesson's data, by one who has come that far."""
        step = next(name for name, line in STEPS.items() if line == sent.line)
        own = not sent.pressed or sent.pressed.owner == sent.who
        if sent.erased or not own or (sent.pressed and self._is_from_ended_class(sent)):
            return
        if not sent.reply.ok:
            assert not (sent.may_take_part and step in sent.open_items), "Homework is impossible."
        elif sent.reply.results["dataset"] != "moons":
            self.seen["step on other data"] += 1
        elif step in sent.edition.steps[: progress.results["step"]]:
            firsts = self.model.steps[sent.who]
            self.seen["deadline passed in the queue"] += step not in firsts and any(
                step in each.items and sent.at <= each.due_for(sent.who) < self.server.now
                for each in self.model.standing().values()
            )
            firsts.setdefault(step, sent.at)

    def _note_answer(self, sent, reply):
        """A letter means the answer that stood beside it on the learner's card."""
        card = sent.pressed or self.last_card[sent.who]
        name, shown = CARD.search(card.reply.text).groups()
        then, now = card.about.edition.questions[name], sent.edition.questions[name]
        self.seen["answer on a card from before an edit"] += then.answers != now.answers
        tries = self.model.tries[sent.who][name]
        if "right" not in reply.results:
            # For a graded try, or because a deletion took that try's numbers away.
            is_dealt_anew = (tries and not tries[0].right) or sent.who in self.ever_erased
            assert then.answers != now.answers or is_dealt_anew, "A sound card didn't count."
            return
        chosen = dict(re.findall(r"\*\*(.)\*\*  (.*)", shown)).get(sent.line.split()[1].upper())
        graded_for = self.model.waiting_for(sent.who, name)
        self.seen["graded try after a miss in practice"] += bool(tries and graded_for)
        tries.append(Try(sent.at, chosen == now.right, graded_for))

    def _note_challenge(self, sent, results):
        """The model takes the lab's verdict on a run, and works out what it earns and when."""
        homework = self.model.homework[int(sent.line.split()[2])]
        if homework.kind == "challenge":
            homework.overfitted.setdefault(sent.who, sent.at)
            if results["attempts_used"] > len(homework.entries[sent.who]):
                homework.entries[sent.who].append(Entry(sent.at, results["gain"], results["gain"]))

    def is_known(self, who):
        """Whether the bot keeps anything about them, and so their roles too."""
        return any(row[1] == who for row in everything(self.server.service, SERVER)["learners"])

    async def judge(self):
        """What must hold after every move."""
        posts, self.server.board.posted = self.server.board.posted, []
        for post in posts:
            assert not is_personal(post.reply), "A post has a learner's data."
            assert not any(name in post.reply.text for name in LEARNERS), "A post names a learner."
        self.messages += [replace(each, ended=self.ended) for each in posts]
        self._judge_erasures()
        listed = {}
        for who in sorted({*LEARNERS} - self.server.busy):
            self._start(who, TINY, "/homework list", lambda r, _, who=who: listed.update({who: r}))
        expected = {who: self._scores(who) for who in LEARNERS}
        await self.server.settle()
        for who, reply in listed.items():
            scores = reply.results["homework"]
            assert scores == about(expected[who]), f"{who} has {scores}, not {expected[who]}."

    def _scores(self, who, final=False):
        model, now, scores = self.model, self.server.now, {}
        for number, each in model.standing().items():
            score = scores[str(number)] = model.score(who, each, now, final)
            items, due = model.items(who, each), each.due_for(who)
            work = model.work(who, each, items)
            each.was_closed |= now >= each.due
            self.seen["late score"] += any(at > due and ok for at, ok in work)
            self.seen["extension that helps"] += any(each.due < at <= due and ok for at, ok in work)
            self.seen[f"{each.kind} with points"] += bool(score and who not in each.set_by_hand)
            self.seen["explanation refused"] += bool(each.refused.get(who) and now > due)
            if not items and model.work(who, each, each.items):
                counts = (
                    "that another section's counts"
                    if model.claim(who, each)
                    else "for no role of theirs"
                )
                self.seen[f"work on homework {counts}"] += 1
        return scores

    def _judge_erasures(self):
        if not self.gone:
            return
        for table, rows in everything(self.server.service, SERVER).items():
            assert not (rows and SERVER in self.gone), f"{table} has rows of an erased class."
            columns = metadata.tables[table].columns.keys()
            kept = {row[columns.index("learner")] for row in rows if "learner" in columns}
            assert not kept & self.gone, f"{table} has rows of someone who was erased."

    async def read_gradebook(self, teacher):
        expected = {who: self._scores(who) for who in LEARNERS}
        self._judge_gradebook(await self.send(teacher, TINY, "/class gradebook"), expected)

    def _judge_gradebook(self, reply, expected):
        """The teacher sees the points that the learners see, and has no row."""
        rows = {row["Discord ID"]: row for row in csv_rows(file_named(reply, "gradebook.csv"))}
        assert rows.keys() <= {*LEARNERS}, "A teacher is graded."
        for who, scores in expected.items():
            shown = {
                found[1]: float(cell)
                for title, cell in rows.get(who, {}).items()
                if (found := re.match(r"Homework (\d+):", title)) and float(cell or 0)
            }
            earned = {number: points for number, points in scores.items() if points}
            assert shown == about(earned), f"{who}'s row has {shown}, not {earned}."
            self.seen["gradebook row with points"] += bool(earned)
