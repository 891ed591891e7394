"""Leads a learner through a script: the replies to /start, /next, /hint and /progress."""

from collections.abc import Collection, Sequence
from datetime import datetime

from lessons.kit.reply import LABEL_LIMIT, Button, Menu, Refusal, Reply, Results
from lessons.kit.script.format import Step
from lessons.kit.script.notes import Note, NoteWriter, go_to_step, onward
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import Chosen
from lessons.kit.script.quiz import CHANGED, lettered, position_of
from lessons.kit.text import listed, quoted, shorten

HINT = Button(label="Hint", line="/hint")
SIMPLER = Button(label="In simpler words", line="/explain")
EXERCISES = Button(label="Exercises", line="/exercise")
MOST_LEFT = 3  # skipped steps that get a button at the end


class Guide(NoteWriter):
    learner = ""  # decides the order of a prediction's answers
    owed: Collection[str] = ()  # steps that their homework counts, which the ending leads to
    afterwards: Sequence[Button] = ()  # what else the ending offers

    @property
    def results(self) -> Results:
        done = sum(map(self.is_done, self.steps))
        counts = {"steps": len(self.steps), "core_steps": len(self.lesson.script.main_path)}
        return {"step": self.position + 1, **counts, "steps_done": done}

    @property
    def way_back(self) -> Button | None:
        """The button that leads back to the steps, for a reply that was unrelated to them."""
        if not self.progress.started:
            return Button(label="Start the lesson", line="/start")
        if self.is_done(self.step):
            is_over = self.has_done_main_path and (
                self.progress.effort.saw_ending or all(map(self.is_done, self.steps))
            )
            return None if is_over else onward(self.step, primary=False)
        return Button(label=f"Back to step {self.position + 1}", line="/start")

    def check_step_number(self, number: int | None) -> None:
        if number is not None and number > len(self.steps):
            raise Refusal(f"Choose a step from 1 to {len(self.steps)}.")

    def start(self, number: int | None = None) -> Reply:
        self.check_step_number(number)
        waiting = (self.step, *self.lesson.script.main_path) if self.progress.started else ()
        left = next((self.steps.index(each) + 1 for each in waiting if not self.is_done(each)), 0)
        was_at = self.position + 1
        is_jump = left and number not in (None, left)
        self.progress.started, self.progress.activity = True, None
        if number is not None:
            self.go_to(number - 1)
        card, script = self.card(), self.lesson.script
        if is_jump:
            back = Button(label=f"Back to step {left}", line=f"/start {left}")
            back = back if left == was_at else go_to_step(left)
            card = card.changed(buttons=(*card.buttons, back))
        if self.position > 0:
            return card
        return card.changed(
            text=f"## {script.title}\n{script.intro}\n\n{card.text}",
            buttons=(*card.buttons, *self.lesson.lab.choices(self.state, self.lesson.held)),
        )

    def after(self, step_id: str, now: datetime) -> Reply:
        """Handles Next or Skip. A button from another step only shows the current one."""
        if step_id == self.step.id:
            self.progress.effort.saw_ending = False  # or a second tap would lead past it
            return self.next(now, past_done=not self.progress.effort.revising)
        self.progress.activity = None
        return self.card()

    def next(self, now: datetime, *, past_done: bool = False) -> Reply:
        self.progress.started, self.progress.activity = True, None
        self.mark_read(now)
        goes_deeper = self.step.deeper or self.progress.effort.saw_ending
        end = len(self.steps if goes_deeper else self.lesson.script.main_path)
        for position in range(self.position + 1, end):
            if not (past_done and self.is_done(self.steps[position])):
                self.go_to(position)
                return self.card()
        return self._ending()

    def again(self, step_id: str) -> Reply:
        """Begins their step afresh. A button from another step only shows the current one."""
        if step_id == self.step.id:
            self.go_to(self.position)
        return self.card()

    def elsewhere(self, step: Step) -> tuple[Button, Button]:
        """Makes the buttons for a reply about another step: back to their own, or over to it."""
        back = Button(label=f"Back to step {self.position + 1}", line="/start", primary=True)
        return back, go_to_step(self.steps.index(step) + 1)

    def card(self) -> Reply:
        """Shows the learner's step, with its prediction or else what to do."""
        step, number, move = self.step, self.position + 1, self._move()
        heading = f"Step {number} of {len(self.lesson.script.main_path)}: {step.title}"
        if step.deeper:
            heading = f"Go deeper, step {number}: {step.title}"
        text = f"**{heading}**{' ✅' if self.is_done(step) else ''}\n{step.text}"
        text = "\n\n".join(filter(None, [text, move.text]))
        return Reply(text=text, results=self.results, buttons=move.buttons)

    def next_move(self) -> Reply:
        """Says what to do now, to someone who has just read the step."""
        move = self._move()
        return (
            Reply(text=move.text, results=self.results, buttons=move.buttons)
            if move.text
            else self.card()
        )

    def _move(self) -> Note:
        step, is_done = self.step, self.is_done(self.step)
        if not step.do:
            return Note("", onward(step))
        if step.predict and self.awaits_guess:
            self.progress.asking = self.card_id(step)
            answers = [answer.text for answer in self.answers_of(step)]
            lines, buttons = lettered(self.progress.asking, answers)
            text = f"**Guess first.** {step.predict.text}\n{lines}\n\n{self.set_up_warning()}"
            if self.set_up_warning() and not self.goal.unmet_needs(self.state.facts()):
                lines = listed([quoted(line, 300) for line in self.one_tap(sets_up=False)], "then")
                text += f"\n\n-# To keep your settings, type {lines} instead." if lines else ""
            move = Note(
                text.strip(), None, (*buttons, SIMPLER, onward(step, "Skip", primary=False))
            )
        elif self.is_finished:
            return Note(
                "", onward(step), (Button(label="Do it again", line=f"/redo-step {step.id}"),)
            )
        else:
            leave = onward(step, "Next" if is_done else "Skip", primary=False)
            move = self.offer()
            move = move._replace(others=(*move.others, HINT, leave))
        if (earlier := self.to_compare_with()).text:
            text = f"{move.text}\n\n{earlier.text}"
            move = move._replace(text=text, others=(*move.others, *earlier.buttons))
        if self.state.way_to_own and self.set_up_warning():
            own = quoted(self.state.way_to_own)
            way_back = f"-# If this step needs other data, {own} returns to yours."
            move = move._replace(text=f"{move.text}\n{way_back}")
        return move

    def answers_of(self, step: Step) -> list[Answer]:
        """A prediction's answers, in this learner's order."""
        return step.predict.deal(f"{self.learner}/{step.id}").answers if step.predict else []

    def card_id(self, step: Step) -> str:
        seed = f"{self.learner}/{step.id}"
        return step.predict.deal(seed).card_id(step.id) if step.predict else step.id

    def ask_again(self, step: Step) -> Reply:
        if step is not self.step:
            raise Refusal(CHANGED, *self.elsewhere(step))
        card = self.card()
        return card.changed(text=f"{CHANGED}\n\n{card.text}")

    def guess(self, step: Step, letter: str) -> Reply | None:
        """Records a guess, which can be changed until the step is done. None runs the step."""
        if step.predict is None:
            raise Refusal("This step asks for no guess.")
        if self.is_done(step):
            text = "You have seen this run already, so it's too late to guess."
            raise Refusal(text, onward(step))
        answers = self.answers_of(step)
        guessed = answers[position_of(letter, answers)]
        self.progress.guesses[step.id] = Chosen(choice=guessed.key, answer=guessed.text)
        self.progress.asking = None
        if step is not self.step:
            text = f"Your guess for step {self.steps.index(step) + 1} is noted: “{guessed.text}”"
            return Reply(text=text, results=self.results, buttons=self.elsewhere(step))
        self.progress.started, self.progress.activity = True, None
        if self.one_tap():
            return None
        move = self.next_move()
        return move.changed(text=f"Your guess is noted. {move.text}")

    def take_up(self, step_id: str, *, shown: bool = False) -> Reply | None:
        """Handles a step's button, or Show me. None runs it, and an old one shows their step."""
        self.progress.started, self.progress.activity = True, None
        if step_id != self.step.id or self.is_finished:
            return self.card()
        if shown:
            self.progress.followed = min([self.progress.followed, *self.own_places])
            self.progress.effort.shown = True
        return None

    def hint(self) -> Reply:
        missed, asking, move = self.progress.effort.missed, self.progress.asking, self._move()
        self.progress.asking = asking or self.progress.asking  # a quiz question stays open
        hint = self.step.hint or "This step is only for reading."
        if self.awaits_guess:  # the hint is about the run, and might settle the guess
            hint = "Pick the answer that seems likeliest. A wrong guess costs nothing."
        return Reply(
            text=f"💡 **Hint for step {self.position + 1}.** {hint}",
            results=self.results | {"missed": list(missed)},
            buttons=(*(each for each in move.buttons if each != HINT), SIMPLER),
        ).guided()

    def overview(self) -> Reply:
        script, results = self.lesson.script, self.results
        main = script.main_path
        lines = [f"**{script.title}: {sum(map(self.is_done, main))} of {len(main)} steps done**"]
        for position, step in enumerate(self.steps):
            if position == len(main):
                lines.append("\n**Go deeper**, if you like")
            here = "  ← you are here" if position == self.position else ""
            lines.append(
                f"{'✅' if self.is_done(step) else '⬜'} {position + 1}. {step.title}{here}"
            )
        buttons = [Button(label="Continue", line="/start", primary=True)]
        if script.questions:
            solved = sum(self.progress.solved(question.id) for question in script.questions)
            lines.append(f"\nQuiz: {solved} of {len(script.questions)} solved.")
            buttons.append(Button(label="Quiz", line="/quiz"))
        if script.exercises:
            solved = sum(self.progress.has_solved(each.id) for each in script.exercises)
            lines.append(f"Exercises: {solved} of {len(script.exercises)} solved.")
            buttons.append(EXERCISES)
        return Reply(text="\n".join(lines), results=results, buttons=tuple(buttons))

    def _ending(self) -> Reply:
        script, numbered = self.lesson.script, list(enumerate(self.steps, 1))
        left = [n for n, step in numbered if not (step.deeper or self.is_done(step))]
        deeper = {n: step for n, step in numbered if step.deeper and not self.is_done(step)}
        text = f"🎓 **You have finished “{script.title}”**"
        if left:
            text = f"**That was the last step of “{script.title}”**"
        if not self.step.deeper:
            text += f"\n{script.outro}"
            self.progress.effort.saw_ending = True
        if left:
            text += f"\n\nSteps that are still to do: {listed(list(map(str, left)))}."
        if owed := [n for n, step in numbered if step.id in self.owed and not self.is_done(step)]:
            text += f"\n\nYour homework still counts these steps: {listed(list(map(str, owed)))}."
            left = owed
        if script.next:
            text += f"\n\nThe next lesson is in **#{script.next}**."
        buttons = [go_to_step(number, primary=number == left[0]) for number in left[:MOST_LEFT]]
        if script.questions:
            buttons.append(Button(label="Quiz", line="/quiz", primary=not left))
        if script.exercises:
            buttons.append(EXERCISES)
        if deeper and min(deeper) not in left[:MOST_LEFT]:
            buttons.append(Button(label="Go deeper", line=f"/start {min(deeper)}"))
        buttons += self.afterwards
        topics = tuple(
            Button(label=shorten(f"{number}. {step.title}", LABEL_LIMIT), line=f"/start {number}")
            for number, step in deeper.items()
        )
        menus = (Menu(prompt="Or pick a deeper step", choices=topics),) if topics[1:] else ()
        return Reply(text=text, results=self.results, buttons=tuple(buttons), menus=menus)
