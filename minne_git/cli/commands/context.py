from typing import Any

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.recall.context import BUDGETS


@click.command("context")
@click.argument("words", metavar="[TASK]", nargs=-1)
@click.option("--path", help="The file or folder that is being worked on.")
@click.option("--window", default="", metavar="TITLE", help="The title of the window in front.")
@click.option(
    "--budget",
    type=click.IntRange(BUDGETS[0], BUDGETS[-1]),
    default=2000,
    show_default=True,
    metavar="TOKENS",
    help="A token counts as four bytes.",
)
@click.option(
    "--page", "pages", metavar="PAGE", multiple=True, help="Give this page, and no guess."
)
@common_options
def command(words: tuple[str, ...], **options: Any) -> None:
    """Print the profile, the entries that apply, likely pages and recent snapshots.

    \b
    Example: minne context "fix the booking form" --path src/booking.py
    """
    context = open_memory().context(" ".join(words), **options)
    output.result(context, [context.text.removesuffix("\n")], verbatim=True)
