import click

from minne_git.cli import output
from minne_git.cli.extras import require_mcp
from minne_git.cli.options import common_options, open_memory
from minne_git.mcp.clients import CLIENTS, connect


@click.command("connect")
@click.argument("client", type=click.Choice(CLIENTS))
@click.option("--write", is_flag=True, help="Add it to the client's file, and keep the rest.")
@click.option("--read-only", is_flag=True, help="Let the agent search and read only.")
@click.option("--name", default="minne", show_default=True, help="Its name in the client.")
@common_options
def command(client: str, write: bool, read_only: bool, name: str) -> None:
    """Print the configuration that lets an agent use this memory.

    \b
    Example: minne connect claude-code --write
    """
    require_mcp()
    made = connect(client, open_memory().root, name=name, read_only=read_only, write=write)
    if write:
        restart = output.next_step(f"restart {client}, and ask it what your memory holds")
        output.result(made, [f"{made.file} now has the server `{name}`.", restart])
    else:
        output.note(f"Add this to {made.file}, or run this again with --write:")
        output.result(made, made.configuration.rstrip().split("\n"), verbatim=True)
