import sys
from collections.abc import Iterator
from difflib import get_close_matches

import click

from minne_git.capture.plugins import PluginInfo
from minne_git.cli import output
from minne_git.cli.commands.watch import start_hint
from minne_git.cli.options import group, open_memory
from minne_git.errors import MinneError
from minne_git.text.strings import listing

_SWITCHES = {True: "on   ", False: "off  ", None: ""}


@group(
    "plugins",
    example="minne plugins\nminne plugins enable claude-code window",
    invoke_without_command=True,
)
def plugins_command() -> None:
    """List backends and plugins, or choose which of them the watcher polls."""


@plugins_command.command("list", example="minne plugins list --json")
def list_() -> None:
    """Show what is installed, and what failed to load."""
    plugins = open_memory().plugins()
    output.result(plugins, _report(plugins))
    for plugin in plugins:
        if plugin.error:
            output.problem(plugin.error, f"mend or uninstall {plugin.origin}")
    sys.exit(1 if any(plugin.error for plugin in plugins) else 0)


@plugins_command.command(example="minne plugins enable claude-code window")
@click.argument("names", nargs=-1, required=True)
def enable(names: tuple[str, ...]) -> None:
    """Have the watcher capture from these backends, on this machine."""
    _switch(names, on=True)


@plugins_command.command(example="minne plugins disable window")
@click.argument("names", nargs=-1, required=True)
def disable(names: tuple[str, ...]) -> None:
    """Stop capturing from these backends."""
    _switch(names, on=False)


def _switch(names: tuple[str, ...], *, on: bool) -> None:
    memory, wanted = open_memory(), [name.lower() for name in names]
    setting = memory.setting("backends")
    before = [name.lower() for name in setting.value]
    polling = [plugin.name.lower() for plugin in memory.plugins() if plugin.enabled is not None]
    for name in wanted:
        if name not in polling and (on or name not in before):
            close = get_close_matches(name, polling, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(polling)}"
            raise MinneError(f"no loaded backend called {name} polls", hint=hint)
    after = [name for name in dict.fromkeys([*before, *wanted]) if on or name not in wanted]
    still = memory.configure("backends", after or None).value
    if not on and set(wanted) & set(still):
        raise MinneError(
            "it is switched on for all your memories",
            hint="change that with `minne config backends --user`",
        )
    lines = [f"Switched {'on' if on else 'off'}: {listing(wanted, limit=20)}."]
    output.result({"backends": after}, [*lines, *(start_hint(memory) if on else ())])


def _report(plugins: list[PluginInfo]) -> Iterator[output.Line]:
    readers = {"minne_read_file", "minne_read_folder"}
    groups = {
        "Read by `minne import`": [p for p in plugins if readers & set(p.hooks)],
        "Polled by `minne watch`": [p for p in plugins if p.enabled is not None],
        "Masking": [p for p in plugins if "minne_mask" in p.hooks],
        "Told of proposals": [p for p in plugins if any("proposal" in h for h in p.hooks)],
    }
    width = max(len(plugin.name) for plugin in plugins) + 2
    for title, members in groups.items():
        yield from [output.styled(title, bold=True)] if members else []
        for plugin in members:
            switch = _SWITCHES[plugin.enabled] if title.startswith("Polled") else ""
            origin = "" if plugin.origin == "built in" else f" ({plugin.origin})"
            yield (
                f"  {plugin.name:<{width}}{switch}",
                output.styled(plugin.about + origin, dim=True),
            )
    if not any(plugin.enabled for plugin in plugins):
        yield output.next_step("`minne plugins enable NAME`, then `minne watch`")
