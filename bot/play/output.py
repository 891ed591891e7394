"""Writes a reply's files to a folder, and the reply itself to standard output."""

import json
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from lessons.kit.reply import Attachment, Form, Reply


class Output:
    def __init__(self, folder: Path | None, *, as_json: bool) -> None:
        self._chosen, self.as_json = folder, as_json
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._number = 0

    @cached_property
    def folder(self) -> Path:
        folder = self._chosen or Path(tempfile.mkdtemp(prefix="chalknet-"))
        folder.mkdir(parents=True, exist_ok=True)
        return folder.resolve()

    def show(self, reply: Reply) -> None:
        self._number += 1
        files = [{"path": str(self._write(file)), "alt": file.alt} for file in reply.files]
        labels = [button.label for button in reply.buttons]
        menus = [(menu.prompt, [each.label for each in menu.choices]) for menu in reply.menus]
        if self.as_json:
            fields = reply.model_dump(include={"ok", "private", "text", "results", "form"})
            fields |= {"files": files, "buttons": labels}
            fields["menus"] = [{"prompt": prompt, "choices": each} for prompt, each in menus]
            print(json.dumps(fields), flush=True)
            return
        # Discord keeps a single line break, where standard markdown would join the lines.
        lines = (line.removeprefix("-# ") for line in reply.text.split("\n"))  # its small print
        text = Markdown("  \n".join(lines), hyperlinks=False)
        self._console.print(text, style="" if reply.ok else "yellow")
        for file in files:
            self._console.print(f"{file['path']}\n  {file['alt']}", style="dim", soft_wrap=True)
        if reply.form:
            self._show_form(reply.form)
        for prompt, choices in menus:
            self._console.print(f"{prompt}\n{_bracketed(choices)}", style="cyan")
        self._console.print(_bracketed(labels) + "\n", style="cyan")

    def _show_form(self, form: Form) -> None:
        self._console.print(form.title, style="bold")
        for field in form.fields:
            empty = "(required)" if field.required else "(empty)"
            choices = f" ({', '.join(field.choices)})" if field.choices else ""
            self._console.print(f"  {field.name}: {field.value or empty}")
            self._console.print(f"    {field.description}{choices}", style="dim")
        self._console.print("As it stands, it is this line:")
        self._console.print(form.line, style="cyan", soft_wrap=True)

    def _write(self, file: Attachment) -> Path:
        """Saves a file under a new number. Downloads keep their names, which others may use."""
        while True:
            stem = f"{self._number:03}"
            path = self.folder / stem / file.name
            if file.is_image:
                path = self.folder / f"{stem}{path.suffix}"
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(file.data)
                return path
            self._number += 1


def _bracketed(labels: Iterable[str]) -> str:
    return " ".join(f"[{label}]" for label in labels)
