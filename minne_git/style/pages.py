"""Bringing the two counted sections of the style pages up to date, as a proposal of their own.

A section is written only when its habit has recurred since it was last offered. That is why one
that was deleted, rejected or reverted stays gone until then.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from minne_git.formats.citations import Citation
from minne_git.formats.profile import read_owner
from minne_git.markdown.document import Block, insert, parse_lines, render, section_of
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.draft import Draft, Refused
from minne_git.proposals.drafts import open_draft
from minne_git.proposals.provenance import blame, writer_of
from minne_git.proposals.record import STYLE_WRITER
from minne_git.proposals.stack import open_stack
from minne_git.repo.disk import Folder
from minne_git.style.counters import ANYWHERE, MAX_RULES, Counters, Habits, open_counters, strongest
from minne_git.style.messages import Measured
from minne_git.style.traits import register_lines
from minne_git.writers.passes import Run

REGISTER, GUIDANCE = "Register", "Standing guidance"
_RECIPIENTS_PER_APP = 12  # Or one mailbox would bring a page for everybody in it.
_KEPT_CITATIONS = 16

# From the owner's lines and ours, to the lines that should be ours now.
_Rewrite = Callable[[list[str], list[str]], list[str]]


def propose_style(run: Run) -> list[str]:
    with run.repo.passing():
        known = Counters(run.repo, run.settings)
        measured = Measured(run.repo, known, read_owner(Folder(run.repo.root)))
        with open_counters(run.repo, run.settings) as counters:
            measured.add_to(counters)
            opened = _propose(run, counters)
        run.apply_policy(opened)
        return opened


def _propose(run: Run, counters: Counters) -> list[str]:
    due = {title: page for title, page in counters.pages.items() if page.has_news or page.recurred}
    if not due:
        return []
    run.prepare()
    with open_stack(run.repo) as stack:
        base = stack.restack()
        draft, frequent = open_draft(run.repo, base, []), set(_frequent(counters))
        for title, habits in sorted(due.items()):
            if habits.recurred or title in frequent or draft.find(title):
                # A page that the owner has left unreadable must not hold up the others.
                with suppress(Refused):
                    _update(draft, title, habits, partial(_written_by_others, run, base, draft))
            habits.has_news, habits.recurred = False, []
        if not (changes := draft.finish("sync")):
            return []
        return [stack.propose_new(base, changes, STYLE_WRITER).id]


def _frequent(counters: Counters) -> Iterator[str]:
    """Yield the title of each app's page, and of the recipients who were written to most."""
    by_app: dict[str, list[str]] = {}
    for title in sorted(counters.pages, key=lambda t: (-len(counters.pages[t].messages), t)):
        _, app, *recipient = title.split(" — ")
        if recipient:
            by_app.setdefault(app, []).append(title)
        else:
            yield title
    for titles in by_app.values():
        yield from titles[:_RECIPIENTS_PER_APP]


def _update(draft: Draft, title: str, habits: Habits, owners: Callable[[str], set[str]]) -> None:
    path = draft.find(title)
    was = draft.body_of(path)[1] if path else f"\n# {as_plain_text(title)}\n"
    outline, own = parse_lines(was), owners(path) if path else set()
    if habits.has_news and habits.messages:
        _rewrite(outline, REGISTER, own, partial(_register, habits))
    if habits.recurred:
        _rewrite(outline, GUIDANCE, own, partial(_guidance, habits))
    if (body := render(outline)) == was:
        return
    path = path or draft.write_page("style", title, _summary(title)).path
    page = draft.pages[path]
    cited = (Citation.parse(sample.citation) for sample in habits.messages.values())
    read = [
        str(c) for c in list(dict.fromkeys(cited))[-_KEPT_CITATIONS:] if c and draft.snapshot(c)
    ]
    draft.save_body(path, body)
    if read and habits.has_news:
        sources = [*(source for source in page.sources if source not in read), *read]
        draft.write_page(page.type, page.title, page.summary, sources=sources[-_KEPT_CITATIONS:])


def _rewrite(outline: Block, heading: str, owners: set[str], rewrite: _Rewrite) -> None:
    """Replace our list items in a section. Whatever else it holds stays."""
    section = section_of(outline, [heading])
    items = [node for node in section.children if node.kind == "item"]
    ours = [node for node in items if node.text not in owners and not node.children]
    wanted = rewrite([n.text for n in items if n not in ours], [node.text for node in ours])
    new = [line for line in wanted if line not in {node.text for node in items}]
    for node in (node for node in ours if node.text not in wanted):
        if successor := next((line for line in new if _label(line) == _label(node.text)), None):
            node.text = new.pop(new.index(successor))
        else:
            section.children.remove(node)
    for line in new:
        insert(section, Block("item", line))


def _register(habits: Habits, owners: list[str], _: list[str]) -> list[str]:
    lines = register_lines([sample.traits for sample in habits.messages.values()])
    return [line for line in lines if _label(line) not in map(_label, owners)]


def _guidance(habits: Habits, owners: list[str], ours: list[str]) -> list[str]:
    rules = [rule for rule in dict.fromkeys([*ours, *habits.recurred]) if rule not in owners]
    return strongest(rules, habits.rules, MAX_RULES - len(owners))


def _label(line: str) -> str:
    return line.partition(":")[0].strip("-*_ ").lower()


def _written_by_others(run: Run, base: str, draft: Draft, path: str) -> set[str]:
    if path not in draft.files.base:
        return set()
    authors, lines = blame(run.repo, base, path), draft.files.text(path).split("\n")
    return {
        line
        for number, line in enumerate(lines, 1)
        if number in authors and writer_of(run.repo, authors[number], line) != STYLE_WRITER
    }


def _summary(title: str) -> str:
    _, place, *recipient = map(as_plain_text, title.split(" — "))
    where = [f"to {name}" for name in recipient]
    if place != ANYWHERE:
        where.append(f"in {place}")
    return f"How you write {' '.join(where) or 'when no app is named'}."
