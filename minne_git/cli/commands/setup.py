"""Setting a memory up: `init`, `config` and `completion`."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import click
from click.shell_completion import get_completion_class

from minne_git.cli import output
from minne_git.cli.options import chosen_directory, command, open_memory
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.models.available import available_writers
from minne_git.settings import Setting
from minne_git.text.strings import count, listing


@command("init", example="minne init ~/Work/Memory")
@click.argument("folder", required=False, type=click.Path())
def init_command(folder: str | None) -> None:
    """Create a memory, or adopt a folder as one. Running it again is safe, and mends the memory."""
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
            *_about_writers(),
            output.next_step(
                '`minne import ~/notes` or `minne capture "a note"`, then `minne review`'
            ),
        ],
    )


def _about_writers() -> list[str]:
    if not (writers := available_writers()):
        return []
    return [
        f"A model can write the wiki instead of the built-in writer. Found: {', '.join(writers)}.",
        f"  `minne config writer {writers[0]}` switches one on, and sends it your captures.",
        "",
    ]


@command(
    "config",
    example="minne config writer claude\nminne config exclude_domains bank.example clinic.example",
)
@click.argument("words", metavar="[KEY [VALUE...]]", nargs=-1)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--user", is_flag=True, help="Change it for all your memories on this machine.")
def config_command(words: tuple[str, ...], unset: bool, user: bool) -> None:
    """Show the settings, show one, or change one. `minne config list` explains them all."""
    is_list = words == ("list",)
    # As with git, the verb may be spelled out.
    if words[:1] in (("get",), ("set",), ("unset",), ("list",)):
        unset, words = unset or words[0] == "unset", words[1:]
    if unset and len(words) != 1:
        raise click.UsageError("--unset takes one key and no value.")
    memory = open_memory()
    if not words:
        settings = memory.settings()
        lines = map(_row, settings) if is_list else _overview(settings)
        output.result({s.key: s.value for s in settings}, lines)
    elif len(words) == 1 and not unset:
        setting = memory.setting(words[0])
        output.result(setting.value, [_spelled(setting)], verbatim=True)
        if sys.stdout.isatty():
            output.note(_explained(setting))
    else:
        value = words[1] if len(words) == 2 else list(words[1:])
        before = [] if unset else _listed(memory, words[0])
        setting = memory.configure(words[0], None if unset else value, user=user)
        output.result({setting.key: setting.value}, [_row(setting)])
        if dropped := [item for item in before if item not in setting.value]:
            output.note(f"That replaced {listing(dropped)}. To keep a value, name it again.")


def _listed(memory: Memory, key: str) -> list[str]:
    """Return what the owner has put in a setting that is a list."""
    with suppress(MinneError):  # A bad value is what they may be about to replace.
        setting = memory.setting(key)
        if setting.origin != "default" and not isinstance(setting.value, str):
            return list(setting.value)
    return []


def _spelled(setting: Setting) -> str:
    return setting.value if isinstance(setting.value, str) else ", ".join(setting.value)


def _overview(settings: list[Setting]) -> Iterator[output.Line]:
    yield from (_row(setting) for setting in settings if setting.origin != "default")
    if rest := [setting for setting in settings if setting.origin == "default"]:
        pairs = (f"{s.key}={_spelled(s)}" if s.value else s.key for s in rest)
        yield output.styled(f"{'Defaults':<18}", bold=True), ", ".join(pairs)
    yield output.next_step("`minne config KEY` explains one, and `minne config list` all")


def _explained(setting: Setting) -> str:
    choices = setting.choices
    return f"{setting.about}." + (f" It takes {', '.join(choices)}." if choices else "")


def _row(setting: Setting) -> output.Line:
    origin = {"user": " (set for all your memories)", "default": " (default)"}.get(setting.origin)
    about = output.styled(setting.about + (origin or ""), dim=True)
    return (
        output.styled(f"{setting.key:<18}", bold=True),
        f"{_spelled(setting) or '-':<10}  ",
        about,
    )


@command(
    "completion",
    example='eval "$(minne completion bash)"      # in ~/.bashrc; likewise zsh\n'
    "minne completion fish | source       # in config.fish",
    bare=True,
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print a shell completion script."""
    completer = get_completion_class(shell)
    assert completer
    script = completer(ctx.find_root().command, {}, "minne", "_MINNE_COMPLETE").source()
    output.result(script, [script], verbatim=True)
