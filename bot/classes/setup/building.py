"""/class setup. Each part looks at what is there first, so it is safe to repeat."""

from dataclasses import dataclass, field
from typing import Annotated

from bot.classes.homework.protection import changing_class
from bot.classes.setup.welcome import provide_welcome
from bot.classes.teaching import Teaching, lacking
from bot.classes.wording import Role, some_of
from bot.service.channels import lesson_named_by
from bot.service.context import Context, teacher_command
from bot.service.guild import NotDone, mention
from bot.storage.classes import Binding, change_class, load_class, save_binding
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import YesNo
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import listed

CATEGORY = "Neural networks"
TEACHER_ROLE = "Chalknet Teacher"


class SetupOptions(Options):
    role: Annotated[str | None, Role()] = option(
        "Use this role for teachers, instead of making one", None
    )
    create: Annotated[bool | None, YesNo()] = option(
        "Make the missing channels even if some channels are hidden from the bot", None
    )


@teacher_command("class setup", "Make the course's channels and a teacher role. Safe to repeat")
async def setup(context: Context, options: SetupOptions) -> Reply:
    if options.role and not context.caller.manages_server:
        raise Refusal("Choosing the teacher role needs the Manage Server permission.")
    if options.role == context.caller.server:
        raise Refusal("That role would make everyone a teacher, able to see all grades.")
    async with changing_class(context) as teaching:
        unknown = [] if options.create else _hidden_channels(context, teaching)
        building = Building(context, teaching, unknown)
        await building.provide_role(options.role)
        for position, name in enumerate(context.resources.catalog.lessons):
            await building.provide_channel(name, position)
    return building.report()


def _hidden_channels(context: Context, teaching: Teaching) -> list[str]:
    """Lists the channels that the bot can't view. Any of them may be a lesson's."""
    names = context.guild.channels()
    return [channel for channel in names if not names[channel] and channel not in teaching.bound]


@dataclass
class Building:
    context: Context
    teaching: Teaching
    unknown: list[str]
    role: str | None = None
    category: str | None = None
    created: list[str] = field(default_factory=list)
    adopted: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)  # an unknown channel may have these lessons
    troubles: dict[str, list[str]] = field(default_factory=dict)  # what each cause held up

    async def provide_role(self, chosen: str | None) -> None:
        context, server = self.context, self.context.caller.server
        known = (await context.read(lambda tx: load_class(tx, server))).teacher_role
        try:
            role = self.role = await context.guild.provide_role(TEACHER_ROLE, chosen or known)
        except NotDone as error:
            return self._note("the teacher role", error, "Manage Roles")
        return await context.save(lambda tx: change_class(tx, server, teacher_role=role))

    async def provide_channel(self, name: str, position: int) -> None:
        context, lesson = self.context, self.teaching.lesson(name)
        found = next(iter(self.teaching.channels_of(name)), None)
        names = context.guild.channels().values()
        if not found and any(lesson_named_by(each, [name]) for each in names):
            return None  # the teacher has given that channel another lesson
        if not found and self.unknown:
            return self.held_back.append(f"`#{name}`")
        try:
            channel = found or await context.guild.create_channel(
                name, await self._category(), position
            )
        except NotDone as error:
            return self._note(f"`#{name}`", error, "Manage Channels")
        binding = self.teaching.bindings.get(channel) or Binding(channel=channel, lesson=name)
        if channel not in self.teaching.bound:
            await context.write(lambda tx: save_binding(tx, context.caller.server, binding))
        link = mention("channel", channel)
        (self.adopted if found else self.created).append(link)
        try:
            await context.guild.offer_topic(channel, lesson.script.summary)
        except NotDone as error:
            self._note(f"the topic of {link}", error, "Manage Channels")
        try:
            return await provide_welcome(context, lesson, binding)
        except NotDone as error:
            cause = lacking(context, channel) or str(error)
            return self.troubles.setdefault(cause, []).append("its welcome message")

    async def _category(self) -> str:
        context, server = self.context, self.context.caller.server
        if self.category is None:
            known = (await context.read(lambda tx: load_class(tx, server))).category
            made = self.category = await context.guild.provide_category(CATEGORY, known)
            await context.write(lambda tx: change_class(tx, server, category=made))
        return self.category

    def _note(self, what: str, error: NotDone, permission: str) -> None:
        lacks = permission in self.context.guild.missing_permissions()
        cause = f"I need the **{permission}** permission." if lacks else str(error)
        self.troubles.setdefault(cause, []).append(what)

    def report(self) -> Reply:
        finished = not (self.troubles or self.held_back)
        lines = ["**Your class is ready.**" if finished else "**Set-up isn't finished.**"]
        buttons = [] if finished else [Button.typing("/class setup")]
        lines += [
            f"⚠️ {cause} That held up {listed(list(dict.fromkeys(parts)))}."
            for cause, parts in self.troubles.items()
        ]
        if self.created:
            lines.append(f"I made {listed(self.created)}.")
        if self.adopted:
            lines.append(f"Already there: {listed(self.adopted)}.")
        if self.role:
            lines.append(f"Members with the role {mention('role', self.role)} are teachers too.")
        if self.held_back:
            hidden = some_of([mention("channel", channel) for channel in self.unknown], 15)
            lines.append(
                f"\nI can't view {hidden}, so I haven't made {listed(self.held_back)} yet. "
                "If a lesson's channel is among those, give me **View Channel** there and run this "
                "again. If not, tap **Make the channels**."
            )
            buttons.insert(0, Button(label="Make the channels", line="/class setup create:yes"))
        if self.troubles:
            lines.append("\nMend what is marked ⚠️, then run this again. It does only what is left.")
        if finished:
            lines.append(
                "\nNext, set `/class timezone` for deadlines. In a lesson's channel, `/live ask` "
                "starts a live question and `/homework assign` sets homework."
            )
        return Reply(
            text="\n".join(lines),
            results={
                "created": len(self.created),
                "adopted": len(self.adopted),
                "finished": finished,
            },
            buttons=tuple(buttons),
        )
