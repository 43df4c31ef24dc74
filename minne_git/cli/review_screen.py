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

from minne_git.cli import overview as overview_text
from minne_git.cli import views
from minne_git.cli.output import Line, parts_of, styled
from minne_git.proposals.choices import Chosen
from minne_git.proposals.inbox import Claim
from minne_git.proposals.overview import Overview
from minne_git.proposals.review import Review
from minne_git.proposals.steps import STEPS
from minne_git.text.strings import count, shorten

_KEYS = (
    "y take  n drop  e edit  m move  c kind  a take page  d drop page  A take all\n"
    "u undo  ↑↓ claim  ←→ page  p preview  / filter  s step  o overview  q finish"
)
_OVERVIEW_KEYS = (
    "y keep  n drop  N never  r rename  t type  m merge  ⏎ its claims  p preview\n"
    "u undo  ↑↓ ←→ move  / find  s next step  A take all unflagged  q finish"
)
_BULK_KEYS = "A take them unread  r another sample  ⏎ read them\nu undo  s overview  q finish"
_TITLE_WIDTH = 16
_MARKS = {"take": styled("✓", fg="green", bold=True), "drop": styled("✗", fg="red", bold=True)}

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
# Each follows one character, which differs between the arrow keys and the number pad.
_WINDOWS_ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}
_KEY = re.compile(r"\x1b[\[O][0-9;]*([A-Za-z~])|.", re.DOTALL)


def draw(console: Console, review: Review, message: str) -> Group:
    header, footer = _header(review), _footer(review, message, _KEYS)
    room = console.height - _height(console, header) - _height(console, footer)
    claims = [claim for _, claim in review.in_view()]
    first = last = claims.index(review.claim)
    blocks = {first: _block(review, review.claim)}
    room -= _height(console, blocks[first])
    # Show what comes next, but keep the last few decisions in sight.
    for at in [
        first + 1,
        first - 1,
        first - 2,
        *range(first + 2, min(len(claims), first + console.height)),
        *range(first - 3, max(-1, first - console.height), -1),
    ]:
        if 0 <= at < len(claims) and at in (first - 1, last + 1):
            block = _block(review, claims[at])
            if (needed := _height(console, block)) <= room:
                blocks[at], room = block, room - needed
                first, last = min(first, at), max(last, at)
    padding = [Text()] * max(room, 0)
    return Group(header, *(blocks[at] for at in sorted(blocks)), *padding, footer)


def draw_overview(
    console: Console, chosen: Chosen, overview: Overview, position: int, message: str
) -> Group:
    """Draw the pages from the one under the cursor, or a little before it."""
    header = Group(_text(overview_text.summary(overview)), Text())
    if chosen.claims and not message:
        message = f"{chosen.count('take'):,} to take and {chosen.count('drop'):,} to drop."
    footer = _footer(Review([]), message, _OVERVIEW_KEYS)
    room = console.height - _height(console, header) - _height(console, footer)
    alike = {page.path: other for page, other in overview.duplicates}
    lines = []
    for at in range(max(position - 2, 0), min(len(overview.pages), position + room)):
        page = overview.pages[at]
        fate = chosen.fate_of_page(page.path, page.claims)
        cursor = styled("▶ " if at == position else "  ", fg="cyan", bold=True)
        like = f"  like {alike[page.path].title}" if page.path in alike else ""
        heading = overview_text.page_heading(page, chosen.pages.get(page.path))
        lines.append(_text((cursor, _MARKS.get(fate, " "), " ", *heading, styled(like, fg="cyan"))))
        lines += (_text(f"      {line}") for line in page.now[: 5 if at == position else 1])
    for line in lines:
        line.no_wrap, line.overflow = True, "ellipsis"
    return Group(header, *(lines + [Text()] * room)[: max(room, 1)], footer)


def draw_bulk(console: Console, review: Review, seed: int, message: str) -> Group:
    header = Group(_text((styled("The rest: ", bold=True), overview_text.unread(review))), Text())
    footer = _footer(review, message, _BULK_KEYS)
    room = console.height - _height(console, header) - _height(console, footer)
    lines = []
    for page, claim in review.sample(max(room // 2, 1), seed):
        lines.append(_text((styled(f"{page.title}  ", dim=True), *views.claim_text(claim))))
    while len(lines) > 1 and _height(console, Group(*lines)) > room:
        lines.pop()
    return Group(header, *lines, *[Text()] * (room - _height(console, Group(*lines))), footer)


def draw_question(question: str, answer: str) -> Group:
    return Group(
        _text(styled(question, bold=True)),
        _text(f"> {answer}▏"),
        _text(styled("Enter to go on, Esc to go back", dim=True)),
    )


def _header(review: Review) -> Group:
    page = review.page
    if step := review.filter.step:
        number = review.shown.index(review.position) + 1
        at = f"{STEPS[step]} · claim {number} of {len(review.shown)}"
    else:
        at = f"page {[p.path for p in review.pages].index(page.path) + 1} of {len(review.pages)}"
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


def _footer(review: Review, message: str, keys: str) -> Group:
    if not message and review.rows and review.is_done:
        plan = (
            f"take {count(len(review.named('take')), 'claim')} and drop {len(review.named('drop'))}"
        )
        message = f"All decided. Press q to {plan}."
    return Group(_text(styled(message, fg="yellow", bold=True)), _text(styled(keys, dim=True)))


def _block(review: Review, claim: Claim) -> Table:
    choice, is_current = review.choices.get(claim.id), claim is review.claim
    cursor = styled("▶ " if is_current else "  ", fg="cyan", bold=True)
    text = _text(tuple(views.claim_text(claim, choice.text if choice else None)))
    if is_current or choice:
        text.stylize("bold" if is_current else "dim")
    is_folded = not is_current and not claim.flags and not claim.old
    text.no_wrap, text.overflow = is_folded, "ellipsis" if is_folded else "fold"
    title = shorten(review.rows[review.places[claim.id]][0].title, _TITLE_WIDTH)
    grid = Table.grid(padding=(0, 1), expand=True)
    grid.add_column(width=3, no_wrap=True)
    grid.add_column(width=_TITLE_WIDTH, no_wrap=True)
    grid.add_column(ratio=1)
    mark = _MARKS[choice.fate] if choice else " "
    grid.add_row(_text((cursor, mark)), _text(styled(title, dim=True)), text)
    remarks = [] if is_folded else list(views.remarks(claim))
    if where := review.destination(claim):
        remarks.insert(0, (styled(where, dim=True),))
    for remark in remarks:
        grid.add_row("", "", Padding(_text(remark), (0, 0, 0, 2)))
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
        yield _windows_key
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


def _windows_key() -> str:
    key = click.getchar()
    return _WINDOWS_ARROWS.get(key[1:], key)


def _keys(terminal: int) -> Iterator[str]:
    while typed := os.read(terminal, 1024).decode(errors="replace"):
        for key in _KEY.finditer(typed):
            yield _ARROWS.get(key[1], key[0])
    raise KeyboardInterrupt
