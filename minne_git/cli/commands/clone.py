import click

from minne_git.cli import exchanges, output
from minne_git.cli.options import chosen_directory, common_options
from minne_git.memory import Memory
from minne_git.text.strings import count


@click.command("clone")
@click.argument("address")
@click.argument("folder", required=False, type=click.Path())
@common_options
def command(address: str, folder: str | None) -> None:
    """Set up on this machine a memory that another machine has pushed.

    \b
    Example: minne clone git@example.org:ada/memory.git
    """
    chosen = folder or chosen_directory()
    output.announce("Cloning")
    memory = Memory.clone(address, chosen, prompt=exchanges.may_prompt())
    status = memory.status()
    held = f"{count(status.pages, 'page')} and {count(status.source_days, 'day')} of captures"
    elsewhere = [f"To use it, pass --dir or set MINNE_MEMORY_ROOT={memory.root}"] if chosen else []
    output.result(
        {"root": str(memory.root)},
        [
            output.styled(f"Your memory is ready in {memory.root}, with {held}.", bold=True),
            *elsewhere,
            output.next_step("`minne push` after your work here, or `minne service install`"),
        ],
    )
