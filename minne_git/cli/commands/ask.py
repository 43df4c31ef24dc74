import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory, wants_json
from minne_git.memory import Memory
from minne_git.recall.ask import Answer
from minne_git.recall.composed import is_composed
from minne_git.search.hits import Hit
from minne_git.settings import OPTIONS
from minne_git.text.strings import printable, shorten

_NEAREST = 3


@command("ask", example='minne ask "when does online booking open?"')
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option("--save", is_flag=True, help="Propose each answer as a page.")
@click.option("--writer", type=click.Choice(OPTIONS["writer"].choices), help="For this run only.")
def ask_command(words: tuple[str, ...], save: bool, writer: str | None) -> None:
    """Answer a question from the memory, with citations that are checked.

    In a terminal you can then ask follow-up questions. With no model, you get the best passages.
    """
    memory = open_memory()
    answer = _answer(memory, " ".join(words), None, writer, save)
    while answer.model and sys.stdin.isatty() and sys.stdout.isatty() and not wants_json():
        try:
            question = input("\nFollow-up (Enter to stop): ").strip()
        except EOFError:
            return
        if not question:
            return
        answer = _answer(memory, question, answer, writer, save)


def _answer(
    memory: Memory, question: str, after: Answer | None, writer: str | None, save: bool
) -> Answer:
    answer = memory.ask(
        question, after=after, writer=writer, on_text=None if wants_json() else _stream
    )
    if not wants_json():
        output.result(None, _report(answer))
    proposal = memory.save_answer(answer).id if save else None
    saved = [output.next_step(f"`minne proposals apply {proposal}` keeps it")] if proposal else []
    output.result(asdict(answer) | {"proposal": proposal}, saved)
    return answer


def _stream(text: str) -> None:
    click.echo(printable(text), nl=False)


def _report(answer: Answer) -> Iterator[output.Line]:
    if not answer.passages and answer.nearest:
        yield "Nothing in the memory answers that. These come nearest, but may be beside the point:"
        yield from (line for hit in answer.nearest[:_NEAREST] for line in _passage("", hit))
        return
    if not answer.passages:
        yield "Nothing in the memory matches that question."
        return
    if answer.model:
        yield ""
    else:
        yield "No model is set (see `minne config writer`), so here are the best passages."
    cited = {number for statement in answer.statements for number in statement.passages}
    for number, hit in enumerate(answer.passages, 1):
        if number in cited or not answer.model:
            yield from _passage(f"[{number}] ", hit)
    for statement in answer.statements:
        for doubt in statement.doubts:
            yield output.styled(
                f"! Not backed up: “{shorten(statement.text, 80)}”: {doubt}", fg="red"
            )


def _passage(label: str, hit: Hit) -> Iterator[output.Line]:
    place = hit.citation or (hit.path if is_composed(hit) else f"{hit.path}:{hit.start_line}")
    about = [hit.date and hit.date[:10], hit.title, hit.heading if is_composed(hit) else ""]
    yield ""
    yield (
        label,
        output.styled(f"[{hit.store}] " if hit.store else "", fg="magenta"),
        output.styled(place, fg="cyan"),
        output.styled("  " + " · ".join(dict.fromkeys(filter(None, about))), dim=True),
        output.styled("  superseded" if hit.superseded else "", fg="yellow"),
    )
    yield from (f"    {line}" for line in hit.snippet.split("\n"))
