"""The `minne` command. A subcommand's module is imported only when that command is run."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from minne_git.cli.options import directory_option, json_option
from minne_git.errors import MinneError

# Each name is a module in `commands/` that defines `command`.
COMMANDS = {
    "Every day": {
        "capture": "Remember a piece of text",
        "import": "Remember files and folders",
        "sync": "Distil unread snapshots into a proposal",
        "review": "Walk through everything open, claim by claim",
        "web": "Review and browse in your browser",
        "proposals": "List, show, apply or reject proposals",
        "status": "Show what is unread and what is waiting",
    },
    "Find": {
        "search": "Search by words and by meaning",
        "ask": "Answer a question, with checked citations",
        "draft": "Write a message in your voice",
        "show": "Print a page or a snapshot",
        "graph": "List a page's links, or the path between two",
        "stores": "Search several memories at once",
        "rebuild": "Build the whole search index now",
    },
    "Agents": {
        "remember": "Propose a rule or a fact for your agents",
        "entries": "List, retire or promote those entries",
        "context": "Print what an agent should know for a task",
        "export": "Write the entries as AGENTS.md, CLAUDE.md or OKF",
        "connect": "Set up Claude, Cursor or Codex to use the memory",
        "mcp": "Serve the memory over MCP",
        "session": "What a coding client runs as a session starts and ends",
    },
    "Look back": {
        "why": "Show where a line of a page came from",
        "log": "Show what happened to the wiki, or to a page",
        "events": "Stream the history, with nothing private in it",
        "revert": "Undo an applied proposal",
    },
    "Capture by itself": {
        "watch": "Capture and run passes until stopped",
        "plugins": "List backends, and switch them on or off",
        "pause": "Stop capturing for a while",
        "resume": "End a pause",
        "service": "Keep the watcher running",
    },
    "Several machines": {
        "push": "Pull, then send the wiki to a git remote",
        "pull": "Take in what other machines have pushed",
        "clone": "Set up a memory that another machine has pushed",
    },
    "Forget": {
        "forget": "Erase a snapshot, a day or some text for good",
        "prune": "Erase the snapshots that have expired",
    },
    "Tidy": {
        "mv": "Rename a page and repoint its links",
        "merge": "Join two pages into one",
    },
    "Set up and check": {
        "init": "Create a memory, or adopt a folder as one",
        "demo": "Watch the whole loop run in a scratch memory",
        "config": "Show or change settings",
        "lint": "Check links, citations and frontmatter",
        "doctor": "Find and mend what is wrong with the set-up",
        "completion": "Print a shell completion script",
    },
}
_SUMMARIES = {name: about for group in COMMANDS.values() for name, about in group.items()}


class _Minne(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"minne_git.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _SUMMARIES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], _SUMMARIES, n=1)
            guess = f" Did you mean {close[0]!r}?" if close else ""
            ctx.fail(f"No such command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, group in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<10}", about) for name, about in group.items()])

    def invoke(self, ctx: click.Context) -> object:
        from minne_git.cli import output

        try:
            with output.showing_notices():
                return super().invoke(ctx)
        except MinneError as error:
            output.fail(str(error), error.hint)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            output.fail(f"{place}{error.strerror or error}", "check permissions and free space")
        except KeyboardInterrupt:
            output.note("Interrupted. What was finished is kept.")
            sys.exit(130)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            if os.environ.get("MINNE_DEBUG"):
                raise
            output.fail(
                f"unexpected {type(error).__name__}: {str(error)[:300]}",
                "run `minne doctor`. If that finds nothing, this is a bug in Minne, "
                "and MINNE_DEBUG=1 shows where",
            )


@click.group(cls=_Minne, context_settings={"help_option_names": ["-h", "--help"]})
@directory_option
@json_option
@click.version_option(package_name="minne-git", message="minne %(version)s")
def cli() -> None:
    """A memory in git. Nothing enters the wiki until you approve it."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Page names are UTF-8 in git, whatever the locale, and Python can only switch at its start.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Most commands are mostly imports, which the collector would search in vain, twice over.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="minne", color=False if os.environ.get("NO_COLOR") else None)
