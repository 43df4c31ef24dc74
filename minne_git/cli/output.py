"""Printing. Results go to stdout, and everything else to stderr."""

import dataclasses
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, NoReturn

import click

from minne_git.cli.options import wants_json
from minne_git.errors import MinneError
from minne_git.notices import logger
from minne_git.text.strings import printable

_PATIENCE = 0.5  # Seconds of silence before a spinner appears.

# A command in backticks stays whole, so that it can be copied.
_WORD = re.compile(r"(?:`[^`]*`|\S)+")
_MARGIN = re.compile(r" *(?:\w{8} [-+~] |\[\d+\] |error: |[Nn]ext: )?")
_COLUMN = re.compile(r"(?<=\S)  +")


class Styled(NamedTuple):
    """A text and its style, kept apart until printing since the text may hold escape codes."""

    text: str
    style: dict[str, Any]


def styled(text: str, **style: Any) -> Styled:
    return Styled(text, style)


Part = str | Styled
Line = Part | tuple[Part, ...]


def parts_of(line: Line) -> list[Styled]:
    parts = (line,) if isinstance(line, str | Styled) else line
    pairs = (Styled(part, {}) if isinstance(part, str) else part for part in parts)
    return [Styled(printable(text), style) for text, style in pairs]


def say(line: Line = "", *, err: bool = False, verbatim: bool = False) -> None:
    """Print a line. On a terminal it is wrapped, unless it is `verbatim`: text to be copied."""
    parts = parts_of(line)
    if not verbatim and (width := _terminal_width(err)):
        parts = list(_wrapped(parts, width))
    text = "".join(click.style(words, **style) if style else words for words, style in parts)
    # click's own stderr would write past a progress bar, which stands in for `sys.stderr`.
    click.echo(text, file=sys.stderr if err else None)


def _terminal_width(err: bool) -> int:
    try:
        return os.get_terminal_size((sys.stderr if err else sys.stdout).fileno()).columns
    except (OSError, ValueError, AttributeError):
        return 0


def _wrapped(parts: list[Styled], width: int) -> Iterator[Styled]:

    whole, offset, lead = "".join(part.text for part in parts), 0, ""
    for line in whole.split("\n"):
        for indent, start, end in wrapped_rows(line, width):
            yield styled(lead + " " * indent)
            lead, at = "\n", -offset
            for text, style in parts:
                if piece := text[max(start - at, 0) : max(end - at, 0)]:
                    yield Styled(piece, style)
                at += len(text)
        offset += len(line) + 1


def result(value: object, lines: Iterable[Line], *, verbatim: bool = False) -> None:
    """Print `value` for --json, and otherwise the lines."""
    if wants_json():
        click.echo(json.dumps(value, default=dataclasses.asdict))
    else:
        for line in lines:
            say(line, verbatim=verbatim)


def next_step(text: str) -> Line:
    return styled(f"Next: {text}", dim=True)


def to_undo(command: str) -> Line:
    return styled(f"To undo: `{command}`", dim=True)


def note(text: str) -> None:
    say(text, err=True)


def problem(message: str, hint: str | None = None) -> None:
    say((styled("error: ", fg="red", bold=True), message), err=True)
    if hint:
        say((styled("next: ", bold=True), hint), err=True)


def fail(error: MinneError) -> NoReturn:
    problem(str(error), error.hint)
    result({"error": str(error), "hint": error.hint}, [])
    sys.exit(1)


def diff_lines(patch: str) -> Iterator[Line]:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    in_header = False
    for line in patch.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        in_header = line.startswith("diff --git") or (in_header and not line.startswith("@@"))
        yield styled(line, bold=True) if in_header else styled(line, fg=colours.get(line[:1]))


@contextmanager
def showing_notices() -> Iterator[None]:
    handler = _Notices()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def spinner(label: str) -> Iterator[None]:
    """Show a spinner on a terminal, if the work takes more than a moment."""
    if not sys.stderr.isatty():
        yield
        return
    from threading import Timer

    def spin() -> None:
        from rich.console import Console

        shown.enter_context(Console(stderr=True).status(label))

    with ExitStack() as shown:
        timer = Timer(_PATIENCE, spin)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def announce(label: str) -> None:
    """Name the work without a spinner, which would draw over ssh's prompt."""
    if sys.stderr.isatty():
        say(styled(f"{label}…", dim=True), err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Show a bar on a terminal, which leaves nothing behind."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def wrapped_rows(text: str, width: int) -> Iterator[tuple[int, int, int]]:
    """Yield each row's indent, start and end. A word wider than a row is not broken."""
    indent, start, end = 0, 0, 0
    hanging = _hanging(text, width)
    for word in _WORD.finditer(text):
        if end and indent + word.end() - start > width:
            yield indent, start, end
            indent, start = hanging, word.start()
        end = word.end()
    yield indent, start, end


def _hanging(text: str, width: int) -> int:
    """Return the indent of further rows: under the last column that leaves room to read."""
    margin = _MARGIN.match(text)
    columns = [found.end() for found in _COLUMN.finditer(text)]
    starts = [2 if columns else 0, margin.end() if margin else 0, *columns]
    return max(start for start in starts if start <= width * 2 // 5)
