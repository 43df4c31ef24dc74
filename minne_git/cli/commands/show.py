import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.cli.unreviewed import pointing_to_review


@click.command("show")
@click.argument("words", metavar="PAGE|CITATION", nargs=-1, required=True)
@click.option("--store", metavar="NAME", help="Look in this store.")
@common_options
def command(words: tuple[str, ...], store: str | None) -> None:
    """Print a page by its title, alias or path, or a snapshot by its citation.

    Secrets and <private> spans are left out.

    \b
    Examples: minne show Ines Okafor
              minne show sources/2026-08-17/1400-mail.md#3
    """
    memory, name = open_memory(), " ".join(words)
    with pointing_to_review(memory, name):
        shown = memory.show(name, store=store)
    heading = (output.styled(shown.citation or shown.path, fg="cyan"), f"  {shown.about}".rstrip())
    output.result(shown, [heading, "", *shown.text.strip("\n").split("\n")], verbatim=True)
