from collections.abc import Iterator

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.formats.entries import TYPES
from minne_git.recall.standing import STATES, Listed
from minne_git.review.proposal import Proposal

_apply_option = click.option("--apply", is_flag=True, help="Apply the proposal at once.")


@click.group("entries", invoke_without_command=True)
@common_options
@click.pass_context
def command(ctx: click.Context) -> None:
    """List, retire or promote entries. `minne remember` makes and updates them.

    \b
    Example: minne entries list --status all
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_)


@command.command("list")
@click.option("--status", type=click.Choice(["all", *STATES]), default="active", show_default=True)
@click.option("--type", type=click.Choice(TYPES, False))
@common_options
def list_(status: str, type: str | None) -> None:
    """List the entries, private ones too.

    \b
    Example: minne entries list --type feedback
    """
    entries = [entry for entry in open_memory().entries(status) if type in (None, entry.type)]
    none = ["No entries.", output.next_step('`minne remember "a rule"`, or `minne review`')]
    output.result(entries, (line for e in entries for line in _rows(e)) if entries else none)


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@_apply_option
@common_options
def retire(names: tuple[str, ...], apply: bool) -> None:
    """Propose moving entries to entries/archive/. None is ever deleted.

    \b
    Example: minne entries retire feedback-use-pnpm --apply
    """
    _report(open_memory().retire(*names, apply=apply))


@command.command()
@click.argument("name")
@click.option("--to", metavar="PAGE", help="A page, a new page's title, or `profile`.")
@_apply_option
@common_options
def promote(name: str, to: str | None, apply: bool) -> None:
    """Propose putting an entry's rule on a page or in the profile, and retiring the entry.

    Without --to, a user entry goes to the profile, and any other to its project's page or else
    to "Working rules".

    \b
    Example: minne entries promote user-prefers-short-answers --to profile
    """
    _report(open_memory().promote(name, to=to, apply=apply))


def _rows(entry: Listed) -> Iterator[output.Line]:
    facts = [
        entry.kind,
        entry.project,
        *entry.applies_to,
        entry.expires and f"until {entry.expires}",
    ]
    marks = ["private"] * entry.private + [entry.status] * (entry.status != "active")
    yield (
        output.styled(entry.name, fg="yellow"),
        output.styled(f"  {', '.join(filter(None, facts))}", dim=True),
        output.styled(f"  ({', '.join(marks)})" if marks else "", fg="red"),
    )
    yield f"  {entry.title}"


def _report(proposal: Proposal) -> None:
    step = output.next_step(f"`minne proposals apply {proposal.id}`, or `minne review`")
    if proposal.status == "applied":
        step = output.to_undo(f"minne revert {proposal.id}")
    row = output.styled(proposal.id, fg="yellow"), f"  {proposal.status}  {proposal.summary}"
    output.result(proposal, [row, step])
