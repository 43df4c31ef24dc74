import json
import subprocess
import sys
from pathlib import Path

import click

from minne_git.cli.options import chosen_directory, directory_option, open_memory
from minne_git.errors import MinneError
from minne_git.settings import Settings, chosen_root

_MAX_BYTES = 1_000_000


@click.command("session")
@click.argument("moment", type=click.Choice(["start", "end"]))
@directory_option
def command(moment: str) -> None:
    """Serve Claude Code's SessionStart and SessionEnd hooks, whose JSON comes on standard input.

    `start` hands over the context for the session's folder, and `end` captures the transcript.
    Each does nothing until its setting is on.

    \b
    Example: minne config session_context on    # and session_capture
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
            start_new_session=True,
            check=False,
        )
        sys.exit(min(abs(done.returncode), 1))
