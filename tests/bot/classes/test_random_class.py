"""A class in random order. `make soak` runs many more.

After every move, nothing private is public, nothing erased is back, and each score is the model's.
The moves are here, and the judging is in tests/support/judged_class.py. A failure prints its log.
"""

import io
import os
import random
from datetime import timedelta

import pytest
from PIL import Image

from bot.service.request import DIRECT
from lessons.catalog import built_in
from tests.bot.classes.helpers import MONDAY, csv_rows, pupils_csv
from tests.support.class_model import STEPS, Edition, Entry, Homework, Question
from tests.support.held_server import held_server
from tests.support.judged_class import (
    CHANNELS,
    CONTESTS,
    LEARNERS,
    PHOTOS,
    ROLES,
    SECOND,
    SECTIONS,
    TEACHERS,
    TINY,
    WORDS,
    JudgedClass,
    secret_of,
)

CLASSES = int(os.environ.get("RANDOM_CLASSES", "1"))
MOVES, MOST_MOVES = 550, 4000
# A class goes on until it has met each of these, or it could pass for want of trying.
MUST_HAPPEN = {
    "public reply",
    "press on a private message, in a public channel",
    "own table, in a public channel",
    "own photo, in a public channel",
    "own sentences, in a public channel",
    "download, in a public channel",
    "grade, in a public channel",
    "own data shared",
    "learner deleted",
    "class ended",
    "answered after an erasure",
    "button of an ended class",
    "answer on a card from before an edit",
    "deadline passed in the queue",
    "late score",
    "extension that helps",
    "score set by hand",
    "homework brought back",
    "live vote",
    "gradebook row with points",
    "graded try after a miss in practice",
    "work on homework that another section's counts",
    "work on homework for no role of theirs",
    "challenge with points",
    "competition with points",
    "explanation refused",
    "score in the LMS changed",
    "score in the LMS taken back",
    "clock went back",
}
EXPERIMENTS = {
    TINY: ["/train 1", "/train 1", "/history", "/dataset upload", "/dataset moons"],
    PHOTOS: ["/filter edges", "/picture horse", "/picture upload"],
    WORDS: ["/inspect text", "/near cat", "/train 1 sentences:none"],
}
# The lines that make an entry, and its share. With that cutoff it always answers no.
ENTRIES = ((["/train 30"], 1), (["/train 1", "/cutoff 0.99 positive:yes"], 0.3))
PUPILS = pupils_csv().encode()
WEIGHTS = {}


def move(weight):
    def register(function):
        WEIGHTS[function] = weight
        return function

    return register


class RandomClass(JudgedClass):
    def __init__(self, server, seed):
        super().__init__(server)
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.ahead = timedelta()

    def sometimes(self, chance):
        return self.random.random() < chance

    def one_of(self, members):
        """Mostly someone who isn't waiting already."""
        free = [each for each in members if each not in self.server.busy]
        return self.pick(free if free and self.sometimes(0.85) else members)

    async def teach(self, line, effect=None, channel=TINY, **how):
        hold = self.sometimes(0.1)
        return await self.send(self.one_of(TEACHERS), channel, line, effect, hold=hold, **how)

    async def tap(self, reply, label, hold=False):
        """Presses a button on a reply that has just come, if it has come and has that button."""
        for button in reply.buttons if reply else ():
            if button.label == label:
                message = next(each for each in reversed(self.messages) if each.reply is reply)
                return await self.press(message.owner, message, button, hold=hold)
        return None

    def deadline(self, *hours):
        due = self.server.now + timedelta(hours=self.pick(hours))
        return due.replace(second=0, microsecond=0)

    def own_section(self, who):
        """Mostly a channel that they may work in."""
        theirs = (None, *self.model.roles[who])
        open_to_them = [each for each in SECTIONS if self.model.limited.get(each) in theirs]
        return self.pick(open_to_them if open_to_them and self.sometimes(0.9) else SECTIONS)

    def some_homework(self):
        return self.pick(list(self.model.homework)[-4:] or [1])

    def yet_to_happen(self):
        return {each for each in MUST_HAPPEN if not self.seen[each]}

    async def run(self):
        for moves in range(MOST_MOVES):
            if moves >= MOVES and not self.yet_to_happen():
                break
            if self.model.edition is None and not self.server.waiting:
                await self.begin()
            (chosen,) = self.random.choices(list(WEIGHTS), WEIGHTS.values())
            await chosen(self)
            await self.judge()
        while self.server.gates:
            await self.release()
            await self.judge()

    async def begin(self):
        await self.send(TEACHERS[0], TINY, "/class timezone UTC")
        await self.edit_lesson()
        for channel in CHANNELS:
            await self.set_audience(channel)
        await self.send(TEACHERS[0], SECOND, "/class channel lesson:tiny")
        await self.limit_to_role(SECOND, ROLES[1])
        await self.assign()

    # Teachers

    @move(4)
    async def edit_lesson(self):
        def question():
            answers = tuple(self.random.sample(["Oak", "Elm", "Ash", "Fir"], self.pick([2, 3])))
            return Question(answers, self.pick(answers))

        old = self.model.edition or Edition(("pace", "luck"), {"q1": question(), "q2": question()})
        steps, questions = old.steps, old.questions | {self.pick(["q1", "q2", "q3"]): question()}
        if self.sometimes(0.4):
            steps = tuple(self.random.sample(list(STEPS), self.pick([2, 3, 3])))
        if self.sometimes(0.15):
            questions.pop("q3", None)
        edition = Edition(steps, questions)

        def effect(sent, results):
            self.model.edition = edition

        files = {"lesson.toml": edition.as_toml().encode()}
        await self.teach("/class upload lesson.toml", effect, files=files)

    @move(4)
    async def set_audience(self, channel=None):
        public = self.sometimes(0.7)

        def effect(sent, results):
            (self.model.public.add if public else self.model.public.discard)(sent.channel)

        line = f"/class channel replies:{'public' if public else 'private'}"
        await self.teach(line, effect, channel or self.pick(CHANNELS))

    @move(2)
    async def lock(self):
        await self.teach(f"/class channel {self.pick(['lock:lr', 'lock:layers', 'unlock:all'])}")

    @move(2)
    async def limit_to_role(self, channel=None, role=None):
        role = role or self.pick([None, None, *ROLES])

        def effect(sent, results):
            before = self.model.limited.get(sent.channel)
            self.model.limited[sent.channel] = role
            for each in self.model.standing().values() if before and not role else ():
                if each.role and each.channel == sent.channel and each.is_open(self.server.now):
                    each.opened_to_all = each.opened_to_all or self.server.now

        line = f"/class channel {f'role:{role}' if role else 'open:yes'}"
        await self.teach(line, effect, channel or self.pick([TINY, TINY, SECOND, PHOTOS]))

    @move(3)
    async def change_role(self):
        who, role, model = self.pick(LEARNERS), self.pick(ROLES), self.model
        if who in self.server.busy:
            return
        model.roles[who] ^= {role}
        if self.is_known(who) and role in model.roles[who]:
            model.got[who].setdefault(role, self.server.now)
        elif self.is_known(who):
            model.got[who].setdefault(role, None)
            model.lost[who][role] = self.server.now
        await self.send(who, TINY, "/homework list")

    @move(6)
    async def assign(self, kind=None):
        kind, due = kind or self.pick(["lesson", "quiz"]), self.deadline(1, 3, 30)
        points, late, title = self.pick([10, 7.5]), self.pick([0, 0.25, 0.5]), f"T{len(self.log)}"
        channel = self.pick(SECTIONS) if kind in ("lesson", "quiz") else CONTESTS

        def effect(sent, results):
            parts = {"lesson": sent.edition.steps, "quiz": tuple(sent.edition.questions)}
            number, role = results["homework"], self.model.limited.get(channel)
            terms = (parts.get(kind, ()), points, late, due, self.server.now, title)
            self.model.homework[number] = Homework(number, kind, channel, role, *terms)

        options = f"title:{title} points:{points} late:{late}"
        await self.teach(f'/homework assign {kind} "{due:%F %R}" {options}', effect, channel)

    async def contest(self, kind):
        """Gives the latest of that kind, or sets one for next time."""
        found = [each for each in self.model.standing().values() if each.kind == kind]
        if found or self.server.waiting:
            return found[-1] if found else None
        if kind == "competition" and not self.model.has_table:
            line, files = "/class dataset pupils.csv passed hold_back:30%", {"pupils.csv": PUPILS}
            self.model.has_table = (await self.send(TEACHERS[0], CONTESTS, line, files=files)).ok
        await self.assign(kind)
        return None

    @move(1)
    async def judge_explanation(self):
        if homework := await self.contest("competition"):
            shown = await self.teach(f"/homework review {homework.number}")
            if shown and shown.menus:
                message = next(each for each in reversed(self.messages) if each.reply is shown)
                await self.press(message.owner, message, self.pick(self.pick(shown.menus).choices))

    @move(3)
    async def withdraw_or_bring_back(self):
        number = self.some_homework()
        back = number not in self.model.standing()

        def effect(sent, results):
            self.model.homework[number].withdrawn = not back
            self.seen["homework brought back"] += back

        await self.teach(f"/homework withdraw {number} undo:{back}", effect)

    @move(6)
    async def move_deadline(self):
        number, member = self.some_homework(), self.pick([None, None, *LEARNERS])
        due = None if member and self.sometimes(0.2) else self.deadline(-4, -1, 1, 5, 40)
        await self.extend(number, member, due)

    @move(2)
    async def excuse_late_work(self):
        model = self.model
        late = [
            (number, who)
            for number, each in model.standing().items()
            for who in LEARNERS
            if any(
                ok and at > each.due_for(who)
                for at, ok in model.work(who, each, model.items(who, each))
            )
        ]
        if late:
            await self.extend(*self.pick(late), self.deadline(5))

    async def extend(self, number, member, due):
        def effect(sent, results):
            if member:
                self.model.homework[number].extensions[member] = due
            else:
                self.model.homework[number].due = due

        typed = f'"{due:%F %R}"' if due else "none"
        asked = await self.teach(f"/homework extend {number} {typed} {member or ''}", effect)
        if self.sometimes(0.7):
            await self.tap(asked, "Change it")

    @move(2)
    async def score_by_hand(self):
        number, member = self.some_homework(), self.pick(LEARNERS)
        points = self.pick([0, 4.5, None])

        def effect(sent, results):
            self.model.homework[number].set_by_hand[member] = points
            self.seen["score set by hand"] += 1

        typed = "auto" if points is None else points
        await self.teach(f"/homework score {number} {member} {typed}", effect)

    @move(1)
    async def check_gradebook(self):
        if free := [each for each in TEACHERS if each not in self.server.busy]:
            await self.read_gradebook(self.pick(free))

    @move(3)
    async def lead_live_question(self):
        own = 'experiment:"/train 1" question:"What then?" answers:"Up | Down"'
        line = self.pick([f"ask {own}", f"ask {own}", "tally", "revote", "run", "results"])
        await self.teach(f"/live {line}")
        who = self.one_of(LEARNERS)
        shown = await self.send(who, TINY, "/live show")
        if shown and shown.ok and shown.buttons:
            reply = await self.tap(shown, self.pick(shown.buttons).label)
            self.seen["live vote"] += bool(reply and "vote" in reply.results)

    @move(1.5)
    async def fill_lms(self):
        """Now and then, a learner who is in the file deletes their data while it waits."""
        who, hold = self.pick(LEARNERS), self.sometimes(0.5)
        await self.teach(f"/class student {who} {LEARNERS.index(who) + 1}")
        files = {"canvas.csv": self.canvas_export()}
        await self.send(
            self.one_of(TEACHERS), TINY, "/class lms canvas.csv", files=files, hold=hold
        )
        if hold:
            await self.delete_own_data(who)

    def canvas_export(self):
        maxima, cells = self.model.lms_maxima, self.model.lms
        rows = [["Student", "SIS User ID", *(f"{title} ({title[1:]})" for title in maxima)]]
        rows.append(["Points Possible", "", *maxima.values()])
        rows += [
            [who, number, *(cells[who].get(title, "") for title in maxima)]
            for number, who in enumerate(LEARNERS, 1)
        ]
        return "\n".join(",".join(map(str, row)) for row in rows).encode()

    @move(4)
    async def take_scores_to_lms(self):
        """Exports, fills in and mostly imports. Then the LMS has the model's scores."""
        model, teacher = self.model, TEACHERS[0]
        if self.server.busy & {*TEACHERS} or not model.standing():
            return
        for number, who in enumerate(LEARNERS, 1):
            await self.send(teacher, TINY, f"/class student {who} {number}")
        if model.lms_maxima and self.sometimes(0.3):
            model.lms_maxima[self.pick(list(model.lms_maxima))] = self.pick([5, 20, 100])
        expected = {who: self._scores(who) for who in LEARNERS if self.is_known(who)}
        files = {"canvas.csv": self.canvas_export()}
        reply = await self.send(teacher, TINY, "/class lms canvas.csv", files=files)
        assert reply.ok and not reply.results["kept_rows"], "A score of ours was disputed."
        if self.sometimes(0.2):
            return
        maxima, *rows = csv_rows(reply.files[0].data)
        for header in list(maxima)[2:]:
            title = header.split()[0]
            model.lms_maxima[title] = float(maxima[header])
            for who, cell in ((row["Student"], row[header]) for row in rows):
                if (before := model.lms[who].get(title)) and before != cell:
                    self.seen[f"score in the LMS {'changed' if cell else 'taken back'}"] += 1
                model.lms[who][title] = cell
        for who, scores in expected.items():
            for number, each in model.homework.items():
                cell, score = model.lms[who].get(each.title), scores.get(str(number))
                points = float(cell) * each.points / model.lms_maxima[each.title] if cell else None
                assert points == pytest.approx(score, abs=0.02), f"{who} has {cell} in {number}."

    @move(0.5)
    async def end_class(self):
        asked = await self.send(self.one_of(TEACHERS), TINY, "/class end")
        await self.tap(asked, "Erase the class", hold=self.sometimes(0.4))

    # Learners

    @move(8)
    async def do_step(self, who=None, hold=False):
        who, steps = who or self.one_of(LEARNERS), list(STEPS)
        step = self.pick([each for each in steps if each not in self.model.steps[who]] or steps)
        channel = self.own_section(who)
        if (edition := self.model.edition) and step in edition.steps and self.sometimes(0.7):
            await self.send(who, channel, f"/start {edition.steps.index(step) + 1}")
        await self.send(who, channel, STEPS[step], hold=hold or self.sometimes(0.15))

    @move(7)
    async def take_quiz(self):
        who = self.pick(LEARNERS)
        if who not in self.last_card or self.sometimes(0.6):
            await self.send(who, self.own_section(who), f"/quiz {self.pick('123')}")
        if self.sometimes(0.2):
            await self.edit_lesson()
        if (card := self.last_card.get(who)) and self.sometimes(0.7):
            button = self.pick(card.reply.buttons)
            if self.sometimes(0.5):
                await self.press(who, card, button)
            else:
                await self.send(who, self.own_section(who), f"/answer {button.label}")

    @move(2)
    async def hand_in_challenge(self):
        who, homework = self.one_of(LEARNERS), await self.contest("challenge")
        if homework is None:
            return
        rate = self.pick([0.2, 0.5]) if who in homework.overfitted else 0
        for line in (f"/homework-points {homework.number}", "/layers 32,32", f"/dropout {rate}"):
            await self.send(who, CONTESTS, line)
        await self.send(who, CONTESTS, "/train 200")
        line = f"/homework submit {homework.number} Because"
        await self.send(who, CONTESTS, line, hold=self.sometimes(0.2))

    @move(3)
    async def enter_competition(self):
        who, homework = self.pick(LEARNERS), await self.contest("competition")
        if homework is None or who in self.server.busy:
            return
        lines, share = self.pick(ENTRIES)

        def effect(sent, results):
            if results["score"] not in (each.rank for each in homework.entries[who]):
                homework.entries[who].append(Entry(sent.at, share, results["score"]))

        for line in ("/reset", f"/homework-table {homework.number}", *lines):
            await self.send(who, CONTESTS, line)
        line = f"/homework submit {homework.number} Because"
        await self.send(who, CONTESTS, line, effect, hold=self.sometimes(0.2))

    @move(6)
    async def bring_own_data(self):
        who, channel = self.one_of(LEARNERS), self.pick(CHANNELS)
        secret = secret_of(who)
        line = {
            TINY: f"/upload file:own.csv target:{secret}",
            PHOTOS: "/picture file:own.png",
            WORDS: f'/train 1 sentences:"My sister {secret} sings. We hear {secret}."',
        }[channel]
        rows = [f"{row % 7},{row},{row * row % 23 + 0.5}" for row in range(40)]
        photo = io.BytesIO()
        Image.radial_gradient("L").resize((40, 40)).save(photo, "png")
        files = {
            "own.csv": "\n".join([f"a,b,{secret}", *rows]).encode(),
            "own.png": photo.getvalue(),
        }
        reply = await self.send(who, channel, line, files=files, hold=self.sometimes(0.2))
        if self.sometimes(0.3):
            await self.tap(reply, "Share")
        if self.sometimes(0.7):
            await self.experiment(who, channel)

    @move(7)
    async def experiment(self, who=None, channel=None):
        who, channel = who or self.one_of(LEARNERS), channel or self.pick([TINY, *CHANNELS])
        line = self.pick([*EXPERIMENTS[channel], "/show", "/undo", "/reset"])
        await self.send(who, channel, line, hold=self.sometimes(0.2))
        if line == "/train 1":
            await self.send(who, channel, "/export")

    @move(3)
    async def look_around(self):
        line = self.pick(["/next", "/hint", f"/homework open {self.some_homework()}", "/export"])
        await self.send(self.one_of([*LEARNERS, *LEARNERS, TEACHERS[0]]), TINY, line)

    @move(1.5)
    async def delete_own_data(self, who=None):
        asked = await self.send(
            who or self.pick(LEARNERS), self.pick([TINY, DIRECT]), "/mydata delete"
        )
        if self.sometimes(0.9):
            await self.tap(asked, "Delete")

    # Anyone, and time

    @move(14)
    async def press_old_button(self):
        messages = [each for each in self.messages if each.reply.buttons]
        if not messages:
            return
        message = self.pick(messages[-self.pick([5, 30, 30, len(messages)]) :])
        who = message.owner
        if who is None or (not message.reply.private and self.sometimes(0.3)):
            who = self.one_of(LEARNERS)
        await self.press(who, message, self.pick(message.reply.buttons), hold=self.sometimes(0.1))

    @move(3)
    async def let_time_pass(self):
        self.server.now += timedelta(minutes=self.pick([5, 40, 200]))

    @move(1.5)
    async def let_clock_jump(self):
        """The host's clock runs days ahead for a while, and is then put right."""
        self.seen["clock went back"] += bool(self.ahead)
        jump = -self.ahead or timedelta(days=self.pick([1, 40]))
        self.ahead += jump
        self.server.now += jump
        self.log.append(f"The clock jumps by {jump}.")

    @move(3)
    async def work_at_the_last_moment(self):
        who, now = self.one_of(LEARNERS), self.server.now
        dues = [each.due_for(who) for each in self.model.standing().values()]
        if due := min((each for each in dues if each > now), default=None):
            self.server.now = max(now, due - timedelta(seconds=7.5))
            await self.do_step(who, hold=True)
            self.server.now += timedelta(minutes=1)

    @move(1)
    async def work_during_an_extension(self):
        who, homework = self.one_of(LEARNERS), self.model.homework.get(self.some_homework())
        if homework and homework.items:
            self.server.now = max(self.server.now, homework.due + timedelta(seconds=0.5))
            await self.extend(homework.number, who, self.deadline(1, 5))
            await self.do_step(who)

    @move(1.5)
    async def erase_while_work_waits(self):
        who = self.one_of(LEARNERS)
        await self.do_step(who, hold=True)
        await (self.end_class() if self.sometimes(0.2) else self.delete_own_data(who))

    @move(20)
    async def release(self):
        if gates := self.server.gates:
            self.log.append("A held job goes on.")
            self.pick(gates).set()
            await self.server.settle()


@pytest.mark.parametrize("seed", range(CLASSES))
async def test_a_class_leaks_nothing_keeps_nothing_erased_and_grades_right(
    seed, database_place, host, ready
):
    ready(built_in().lessons[WORDS])
    start = MONDAY + timedelta(seconds=0.5)  # so that nothing happens just on a deadline
    async with held_server(database_place, host, (*CHANNELS, SECOND, CONTESTS), start) as server:
        members = RandomClass(server, seed)
        try:
            await members.run()
        finally:
            print(*members.log, members.seen, sep="\n")
    assert not members.yet_to_happen()
