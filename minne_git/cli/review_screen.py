"""A review in the terminal: drawing it, and reading single keys."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console, Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from minne_git.cli import views
from minne_git.cli.output import Line, parts_of, styled
from minne_git.proposals.inbox import Claim
from minne_git.proposals.review import Review
from minne_git.text.strings import count

_KEYS = (
    "y take  n drop  e edit  a take page  d drop page  A take all unflagged\n"
    "u undo  ↑↓ claim  ←→ page  q finish"
)
_MARKS = {"take": styled("✓", fg="green", bold=True), "drop": styled("✗", fg="red", bold=True)}

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {"\xe0H": "up", "\xe0P": "down", "\xe0M": "right", "\xe0K": "left"}
_KEY = re.compile(r"\x1b[\[O][0-9;]*([A-Za-z~])|.", re.DOTALL)


def draw(console: Console, review: Review, message: str) -> Group:
    header, footer = _header(review), _footer(review, message)
    room = console.height - _height(console, header) - _height(console, footer)
    claims = review.page.claims
    first = last = claims.index(review.claim)
    blocks = {first: _block(review, review.claim)}
    room -= _height(console, blocks[first])
    # Show what comes next, but keep the last few decisions in sight.
    for at in [
        first + 1,
        first - 1,
        first - 2,
        *range(first + 2, len(claims)),
        *range(first - 3, -1, -1),
    ]:
        if 0 <= at < len(claims) and at in (first - 1, last + 1):
            block = _block(review, claims[at])
            if (needed := _height(console, block)) <= room:
                blocks[at], room = block, room - needed
                first, last = min(first, at), max(last, at)
    padding = [Text()] * max(room, 0)
    return Group(header, *(blocks[at] for at in sorted(blocks)), *padding, footer)


def _header(review: Review) -> Group:
    page = review.page
    at = f"page {review.pages.index(page) + 1} of {len(review.pages)}"
    at += f" · claim {page.claims.index(review.claim) + 1} of {len(page.claims)}"
    at += f" · {len(review.choices)} of {len(review.rows)} decided"
    waiting = sum(bool(claim.flags) and claim.id not in review.choices for _, claim in review.rows)
    flagged = styled(f" · {waiting} flagged" if waiting else "", fg="red")
    summary = [_text(styled(page.summary, dim=True))] if page.is_new and page.summary else []
    return Group(
        _text((styled(at, dim=True), flagged)),
        _text(views.page_heading(page)),
        *summary,
        Text(),
    )


def _footer(review: Review, message: str) -> Group:
    if not message and review.is_done:
        plan = (
            f"take {count(len(review.named('take')), 'claim')} and drop {len(review.named('drop'))}"
        )
        message = f"All decided. Press q to {plan}."
    return Group(_text(styled(message, fg="yellow", bold=True)), _text(styled(_KEYS, dim=True)))


def _block(review: Review, claim: Claim) -> Table:
    choice, is_current = review.choices.get(claim.id), claim is review.claim
    cursor = styled("▶ " if is_current else "  ", fg="cyan", bold=True)
    text = _text(tuple(views.claim_text(claim, choice.text if choice else None)))
    if is_current or choice:
        text.stylize("bold" if is_current else "dim")
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=3, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(_text((cursor, _MARKS[choice.fate] if choice else " ")), text)
    for remark in views.remarks(claim):
        grid.add_row("", Padding(_text(remark), (0, 0, 0, 2)))
    return grid


def _text(line: Line) -> Text:
    def rich_style(style: dict[str, object]) -> str:
        return " ".join(
            str(value) if name == "fg" else name for name, value in style.items() if value
        )

    return Text.assemble(*((text, rich_style(style)) for text, style in parts_of(line)))


def _height(console: Console, drawn: Group | Table) -> int:
    return len(console.render_lines(drawn, console.options.update(height=None)))


@contextmanager
def key_reader() -> Iterator[Callable[[], str]]:
    if sys.platform == "win32":
        yield lambda: _WINDOWS_ARROWS.get(key := click.getchar(), key)
        return
    import termios
    import tty

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        yield _keys(terminal).__next__
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, settings)


def _keys(terminal: int) -> Iterator[str]:
    while typed := os.read(terminal, 1024).decode(errors="replace"):
        for key in _KEY.finditer(typed):
            yield _ARROWS.get(key[1], key[0])
    raise KeyboardInterrupt
