import sys
from contextlib import redirect_stdout

import click

from minne_git.cli.extras import require_mcp
from minne_git.cli.options import directory_option, open_memory


@click.command("mcp")
@click.option("--read-only", is_flag=True, help="Leave out the tools that capture and propose.")
@directory_option
def command(read_only: bool) -> None:
    """Serve the memory to an agent over MCP, on standard input and output.

    An agent can search, read, capture and propose. It cannot approve.

    \b
    Example: minne connect claude-code --write    # has that client run this
    """
    require_mcp()
    with redirect_stdout(sys.stderr):  # Whatever is printed on import is not for the client.
        from minne_git.mcp.server import serve
        from minne_git.mcp.session import Session

        session = Session(open_memory(), read_only=read_only)
    if sys.stdin.isatty():
        click.echo("Waiting for an MCP client. `minne connect --help` sets one up.", err=True)
    serve(session)
