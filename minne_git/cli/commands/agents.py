"""Connecting agents: `connect`, `mcp` and `session`."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.hints import require_mcp
from minne_git.cli.options import chosen_directory, command, directory_option, open_memory
from minne_git.errors import MinneError
from minne_git.mcp.clients import CLIENTS, connect
from minne_git.processes import apart
from minne_git.settings import Settings, chosen_root

_MAX_BYTES = 1_000_000


@command("connect", example="minne connect claude-code --write")
@click.argument("client", type=click.Choice(CLIENTS))
@click.option("--write", is_flag=True, help="Add it to the client's file, and keep the rest.")
@click.option("--read-only", is_flag=True, help="Let the agent search and read only.")
@click.option("--name", default="minne", show_default=True, help="Its name in the client.")
def connect_command(client: str, write: bool, read_only: bool, name: str) -> None:
    """Print the configuration that lets an agent use this memory."""
    require_mcp()
    made = connect(client, open_memory().root, name=name, read_only=read_only, write=write)
    if write:
        restart = output.next_step(f"restart {client}, and ask it what your memory holds")
        output.result(made, [f"{made.file} now has the server `{name}`.", restart])
    else:
        output.note(f"Add this to {made.file}, or run this again with --write:")
        output.result(made, made.configuration.rstrip().split("\n"), verbatim=True)


@command(
    "mcp", example="minne connect claude-code --write    # has that client run this", bare=True
)
@click.option("--read-only", is_flag=True, help="Leave out the tools that capture and propose.")
@directory_option
def mcp_command(read_only: bool) -> None:
    """Serve the memory to an agent over MCP, on standard input and output.

    An agent can search, read, capture and propose. It cannot approve.
    """
    require_mcp()
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
    with redirect_stdout(sys.stderr):  # Whatever is printed on import is not for the client.
        from minne_git.mcp.server import serve
        from minne_git.mcp.session import Session

        session = Session(open_memory(), read_only=read_only, folder=folder)
    if sys.stdin.isatty():
        click.echo("Waiting for an MCP client. `minne connect --help` sets one up.", err=True)
    serve(session)


@command("session", example="minne config session_context on    # and session_capture", bare=True)
@click.argument("moment", type=click.Choice(["start", "end"]))
@directory_option
def session_command(moment: str) -> None:
    """Serve Claude Code's SessionStart and SessionEnd hooks, whose JSON comes on standard input.

    `start` hands over the context for the session's folder, and `end` captures the transcript.
    Each does nothing until its setting is on.
    """
    settings = Settings(chosen_root(chosen_directory()))
    if moment == "start" and settings.text("session_context") == "on":
        context = open_memory().context(path=_told("cwd"))
        answer = {"hookEventName": "SessionStart", "additionalContext": context.text}
        click.echo(json.dumps({"hookSpecificOutput": answer}))
    elif moment == "end" and settings.text("session_capture") == "on":
        _capture(open_memory().root, Path(_told("transcript_path")).expanduser().absolute())


def _told(key: str) -> str:
    try:
        value = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(_MAX_BYTES))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        value = None
    if not isinstance(value, str) or not value or "\0" in value:
        raise MinneError(
            f"standard input is not a JSON object with `{key}`",
            hint="leave this command to Claude Code's hooks",
        )
    return value


def _capture(root: Path, transcript: Path) -> None:
    """In a process of its own, which goes on if the client does not wait as it exits."""
    if transcript.is_file():  # A session in which nothing was said has none.
        done = subprocess.run(
            [sys.executable, "-P", "-m", "minne_git", "import", "--dir", root, transcript],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=False,
            **apart(),
        )
        sys.exit(min(abs(done.returncode), 1))
