import sys
from importlib.util import find_spec

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.errors import MinneError
from minne_git.formats.text import count


@click.command("web")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Listen on this port. The default, 0, picks a free one.",
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@common_options
def command(port: int, no_open: bool) -> None:
    """Review, read and search the memory in your browser.

    Only this machine can connect, and only with the token in the printed address.

    \b
    Example: minne web
    """
    for name in ("jinja2", "mistune", "starlette", "uvicorn"):
        if not find_spec(name):
            raise MinneError(
                f"the web page needs the package {name}",
                hint="install Minne with `[web]` or `[all]`",
            )
    from minne_git.web.server import Server

    server = Server(open_memory(), port)
    output.result({"url": server.url}, [server.url])
    sys.stdout.flush()
    output.note("Whoever has this address can read and change the memory. Ctrl-C stops it.")
    if not no_open:
        server.open_browser()
    server.run()
    if waiting := server.unapplied():
        output.note(f"You had not applied {count(waiting, 'choice')}. Those claims are still open.")
