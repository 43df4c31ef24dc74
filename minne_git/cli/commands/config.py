import sys
from collections.abc import Iterator

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.settings import OPTIONS, Setting


@click.command("config")
@click.argument("words", metavar="[KEY [VALUE...]]", nargs=-1)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@click.option("--user", is_flag=True, help="Change it for all your memories on this machine.")
@common_options
def command(words: tuple[str, ...], unset: bool, user: bool) -> None:
    """Show the settings, show one, or change one. `minne config list` explains them all.

    \b
    Examples: minne config writer claude
              minne config exclude_domains bank.example clinic.example
    """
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
        value = None if unset else words[1] if len(words) == 2 else list(words[1:])
        setting = memory.configure(words[0], value, user=user)
        output.result({setting.key: setting.value}, [_row(setting)])


def _spelled(setting: Setting) -> str:
    return setting.value if isinstance(setting.value, str) else ", ".join(setting.value)


def _overview(settings: list[Setting]) -> Iterator[output.Line]:
    yield from (_row(setting) for setting in settings if setting.origin != "default")
    if rest := [setting for setting in settings if setting.origin == "default"]:
        pairs = (f"{s.key}={_spelled(s)}" if s.value else s.key for s in rest)
        yield output.styled(f"{'Defaults':<18}", bold=True), ", ".join(pairs)
    yield output.next_step("`minne config KEY` explains one, and `minne config list` all")


def _explained(setting: Setting) -> str:
    choices = OPTIONS[setting.key].choices
    return f"{setting.about}." + (f" It takes {', '.join(choices)}." if choices else "")


def _row(setting: Setting) -> output.Line:
    origin = {"user": " (set for all your memories)", "default": " (default)"}.get(setting.origin)
    about = output.styled(setting.about + (origin or ""), dim=True)
    return (
        output.styled(f"{setting.key:<18}", bold=True),
        f"{_spelled(setting) or '-':<10}  ",
        about,
    )
