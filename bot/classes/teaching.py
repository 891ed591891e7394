"""Which lessons a server has, and which of its channels teaches each."""

from dataclasses import dataclass

from bot.service.channels import channels_of, with_named_channels
from bot.service.context import Context
from bot.service.guild import mention
from bot.storage.classes import Binding, OwnLesson, load_bindings, load_own_lessons
from bot.work.jobs import lesson_from
from lessons.catalog import Catalog
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import Choice
from lessons.kit.reply import Refusal
from lessons.kit.script.lesson import Lesson
from lessons.kit.text import listed


@dataclass(frozen=True)
class Teaching:
    catalog: Catalog
    own: dict[str, OwnLesson]
    bindings: dict[str, Binding]  # of every channel there is, also where only its name binds it
    bound: set[str]  # the channels whose bindings are saved

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.catalog.lessons, *self.own]))

    def lesson(self, typed: str) -> Lesson:
        try:
            name = typed if typed in self.names else Choice(*self.names).parse(typed)
        except BadValue as error:
            raise Refusal(str(error)) from None
        return (
            lesson_from(self.own[name].script) if name in self.own else self.catalog.lessons[name]
        )

    def channels_of(self, lesson: str) -> list[str]:
        return channels_of(lesson, self.bindings, self.bound)

    def binding_of(self, channel: str) -> Binding:
        if channel not in self.bindings:
            raise Refusal("That works only in a text channel or a forum, or in one of its threads.")
        return self.bindings[channel]


async def teaching_here(context: Context) -> Teaching:
    server, guild, catalog = context.caller.server, context.request.guild, context.resources.catalog
    saved, own = await context.read(
        lambda tx: (load_bindings(tx, server), load_own_lessons(tx, server))
    )
    bindings = with_named_channels(saved, guild.channels() if guild else {}, catalog)
    return Teaching(catalog, own, bindings, set(saved))


async def lesson_names(context: Context) -> list[str]:
    return (await teaching_here(context)).names


def lacking(context: Context, channel: str) -> str | None:
    missing = [f"**{name}**" for name in context.guild.missing_permissions(channel)]
    return f"I need {listed(missing)} in {mention('channel', channel)}." if missing else None


def require_posting(context: Context) -> None:
    if cause := lacking(context, context.caller.channel):
        raise Refusal(f"{cause} Until then I can't post there, so nothing changed.")
