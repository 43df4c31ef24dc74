import click

from minne_git.cli import output
from minne_git.cli.options import chosen_directory, common_options
from minne_git.memory import Memory
from minne_git.text.strings import count


@click.command("init")
@click.argument("folder", required=False, type=click.Path())
@common_options
def command(folder: str | None) -> None:
    """Create a memory, or adopt a folder as one. Running it again is safe, and mends the memory.

    \b
    Example: minne init ~/Work/Memory
    """
    chosen = folder or chosen_directory()
    memory = Memory.create(chosen)
    elsewhere = [f"To use it, pass --dir or set MINNE_MEMORY_ROOT={memory.root}"] if chosen else []
    days = int(str(memory.setting("retention_days").value))
    lasting = f"expire after {count(days, 'day')}" if days else "are kept"
    output.result(
        {"root": str(memory.root)},
        [
            output.styled(f"Your memory is ready in {memory.root}", bold=True),
            *elsewhere,
            "",
            f"The wiki lives on main. Raw captures {lasting}, and stay out of its history:",
            "  `git log -p --glob=refs/captures` shows them.",
            "  A plain `git clone` or `git push` leaves them out.",
            "  To back up everything, use `git clone --mirror` or copy the folder.",
            "",
            output.next_step(
                '`minne import ~/notes` or `minne capture "a note"`, then `minne sync`'
            ),
        ],
    )
