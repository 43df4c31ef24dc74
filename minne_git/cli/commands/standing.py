"""Where things stand: `todo` and `digest`."""

from collections.abc import Iterator
from itertools import groupby

import click

from minne_git.cli import output
from minne_git.cli.commands.status import OLDER_PAGES
from minne_git.cli.options import command, open_memory, project_option
from minne_git.cli.output import styled
from minne_git.markdown.quoting import without_markup
from minne_git.recall.digest import SubjectNews
from minne_git.recall.todo import Action
from minne_git.text.strings import count

_LINES_A_SUBJECT = 12
_COLOURS = {"decision": "green", "action": "yellow"}


@command("todo", example='minne todo\nminne todo "Ines Okafor"')
@click.argument("words", metavar="[PERSON]", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also what is done, or has lapsed.")
@project_option
def todo_command(words: tuple[str, ...], everything: bool, project: str | None) -> None:
    """List who owes what, overdue first.

    To close an action, tick its box on any page that shows it. One that nobody has mentioned for
    90 days lapses. PERSON may be the start of any word of a name or alias, or `me`.
    """
    person = " ".join(words)
    memory = open_memory()
    actions = memory.todo(person or None, all=True, project=project)
    shown = [action for action in actions if everything or not (action.done or action.lapsed)]
    nothing = f"Nothing is owed by {person}." if person else "Nothing is owed."
    lines = list(_todo(shown)) or [nothing]
    if lapsed := 0 if everything else sum(action.lapsed for action in actions):
        lines.append(f"{lapsed:,} more lapsed, unmentioned for 90 days; --all lists them.")
    if not actions and memory.status().older_pages:
        lines.append(OLDER_PAGES)
    output.result(shown, lines)


def _todo(actions: list[Action]) -> Iterator[output.Line]:
    for state, group in groupby(actions, key=_state):
        yield styled(state, bold=True, fg="red" if state == "Overdue" else None)
        for action in group:
            owner = styled(f"{action.owner}: " if action.owner else "", bold=True)
            yield f"  [{'x' if action.done else ' '}] ", owner, without_markup(action.text)
            when = f"due {action.due}" if action.due else action.date
            about = " · ".join(dict.fromkeys(filter(None, [when, action.title, action.citation])))
            yield "      ", styled(about, dim=True)


def _state(action: Action) -> str:
    if action.done or action.lapsed:
        return "Done" if action.done else "Lapsed"
    return "Overdue" if action.overdue else "Open"


@command("digest", example='minne digest\nminne digest --since "last month"')
@click.option("--since", metavar="WHEN", help="A day, a month, or words such as `last week`.")
@click.option("--until", metavar="WHEN", help="Up to and including it.")
@project_option
def digest_command(since: str | None, until: str | None, project: str | None) -> None:
    """Tell what was decided, what changed and what is newly owed, by subject.

    Without --since, it tells of the last seven days in which anything happened. --json has every
    claim, plain facts too.
    """
    subjects = open_memory().digest(since=since, until=until, project=project)
    output.result(
        subjects, _digest(subjects) if subjects else ["The wiki has nothing of that time."]
    )


def _digest(subjects: list[SubjectNews]) -> Iterator[output.Line]:
    days = [news.date for subject in subjects for news in subject.claims]
    period = min(days) if min(days) == max(days) else f"{min(days)} to {max(days)}"
    yield styled(
        f"{period}: {count(len(days), 'claim')} on {count(len(subjects), 'page')}", dim=True
    )
    sources: dict[str, int] = {}
    for subject in subjects:
        shown = subject.highlights[:_LINES_A_SUBJECT]
        left = len(subject.claims) - len(shown)
        yield (
            styled(subject.title, bold=True),
            styled(f"  ({count(left, 'claim')} not shown)" if left else "", dim=True),
        )
        for news in shown:
            who = f"{news.speaker}: " if news.speaker and news.kind == "action" else ""
            yield (
                styled(f"  {news.label:<7}  ", fg=_COLOURS.get(news.kind)),
                f"{who}{without_markup(news.text)} ",
                styled(f"[{sources.setdefault(news.citation, len(sources) + 1)}]", dim=True),
            )
    notes = [f"[{number}] {citation}" for citation, number in sources.items()]
    yield from (styled(" ".join(notes[at : at + 2]), dim=True) for at in range(0, len(notes), 2))
