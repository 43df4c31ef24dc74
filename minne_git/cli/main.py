"""The `minne` command. A subcommand's module is imported only when that command is run."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from minne_git.cli.options import directory_option, json_option
from minne_git.cli.streams import prepare_streams
from minne_git.errors import as_minne_error, wants_traceback

# The help has to fit 24 lines.
EVERY_DAY = {
    "capture": "Remember a piece of text",
    "import": "Remember files and folders",
    "sync": "Distil unread snapshots into a proposal",
    "review": "Walk through everything open, claim by claim",
    "search": "Search by words and by meaning",
    "status": "Show what is unread and what is waiting",
}
BY_TASK = {
    "Set up": ("init", "demo", "config", "completion"),
    "Decide": ("web", "proposals", "revert", "why", "log"),
    "Recall": ("todo", "digest", "ask", "show", "graph", "draft", "stores"),
    "Agents": ("connect", "mcp", "remember", "entries", "context", "export", "events", "session"),
    "Automate": ("watch", "service", "plugins", "pause", "resume"),
    "Machines": ("push", "pull", "clone"),
    "Forget": ("forget", "prune"),
    "Tend": ("lint", "mv", "merge", "rebuild", "doctor"),
}
COMMANDS = (*EVERY_DAY, *(name for names in BY_TASK.values() for name in names))
# The command `x` is `x_command` in `commands/x.py`, unless one of these modules holds it.
_SHARED_MODULES = {
    "import_": ("import",),
    "setup": ("init", "config", "completion"),
    "history": ("revert", "why", "log"),
    "standing": ("todo", "digest"),
    "read": ("show", "graph", "stores"),
    "agents": ("connect", "mcp", "session"),
    "entries": ("entries", "remember"),
    "exports": ("context", "export", "events"),
    "watch": ("watch", "service", "pause", "resume"),
    "machines": ("push", "pull", "clone"),
    "forget": ("forget", "prune"),
    "tend": ("mv", "merge", "rebuild", "doctor"),
}
# On Windows, click expands `~`, `*`, `%NAME%` and `$$` even in quotes, which would change a text.
_TAKING_PATHS = ("import", "init", "demo", "clone", "lint", "watch", "export", "stores")


class _Minne(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        shared = (module for module, names in _SHARED_MODULES.items() if cmd_name in names)
        module = import_module(f"minne_git.cli.commands.{next(shared, cmd_name)}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], COMMANDS, n=1)
            guess = f" Did you mean {close[0]!r}?" if close else ""
            ctx.fail(f"No such command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands. The options are in the usage line, and in each command's help."""
        with formatter.section("Every day"):
            formatter.write_dl([(f"{name:<8}", about) for name, about in EVERY_DAY.items()])
        with formatter.section("By task"):
            formatter.write_dl([(task, ", ".join(names)) for task, names in BY_TASK.items()])
        formatter.write_paragraph()
        formatter.write_text("`minne COMMAND --help` explains one, with an example.")

    def invoke(self, ctx: click.Context) -> object:
        from minne_git.cli import output

        try:
            with output.showing_notices():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            output.note("Interrupted. What was finished is kept.")
            sys.exit(130)
        except click.UsageError as error:
            usage = f"see `{(error.ctx or ctx).command_path} --help`"
            output.result({"error": error.format_message(), "hint": usage}, [])
            raise
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if wants_traceback(error):
                raise
            output.fail(as_minne_error(error))


@click.group(
    cls=_Minne,
    options_metavar="[--dir DIR] [--json] [--version]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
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
    prepare_streams()
    command = next((word for word in sys.argv[1:] if word in COMMANDS), None)
    cli(
        prog_name="minne",
        color=False if os.environ.get("NO_COLOR") else None,
        windows_expand_args=command in _TAKING_PATHS,
    )
