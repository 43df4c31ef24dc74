"""The owner's text editor."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from minne_git.errors import MinneError, add_to_hint
from minne_git.text.encoding import decode


@contextmanager
def keeping_work() -> Iterator[Callable[[str], str]]:
    """Yield a function that edits a text. If the result is then refused, the file is kept."""
    folder = Path(tempfile.mkdtemp(prefix="minne-"))
    file = folder / "edit.md"
    work: list[str] = []

    def edit(text: str) -> str:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if not (editor or sys.stdin.isatty()):
            raise MinneError("there is no terminal to open an editor in", hint="set $EDITOR")
        file.write_text(text, encoding="utf-8", newline="\n")
        try:
            _open(editor, file)
        except click.ClickException as error:
            raise MinneError(f"{error.message}, so nothing changed", hint="check $EDITOR") from None
        work.append(text)
        return decode(file.read_bytes())

    try:
        yield edit
        work.clear()
    except MinneError as error:
        if work:
            add_to_hint(error, f"Your text is kept in {file}")
        raise
    finally:
        if not work:
            shutil.rmtree(folder)


def _open(editor: str | None, file: Path) -> None:
    if sys.platform != "win32" or not editor:
        click.edit(filename=str(file))
    # click would drop the backslashes of a path, and not find `code`, which is a batch file.
    elif subprocess.call(f'{editor} "{file}"', shell=True):
        raise click.ClickException(f"{editor}: Editing failed")
