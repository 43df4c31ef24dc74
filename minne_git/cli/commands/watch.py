import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.notices import logger
from minne_git.text.strings import listing

_PATH = click.Path(path_type=Path)


@click.command("watch")
@click.option("--once", is_flag=True, help="Poll once, run the passes that are due, and stop.")
@click.option("--add", multiple=True, type=_PATH, help="Put a folder on the watch list, and stop.")
@click.option("--remove", multiple=True, type=_PATH, help="Take one off it, and stop.")
@click.option("--service", type=_PATH, hidden=True)
@common_options
def command(
    once: bool, add: tuple[Path, ...], remove: tuple[Path, ...], service: Path | None
) -> None:
    """Capture from what you have switched on, and run a pass every 30 minutes.

    \b
    Examples: minne watch --add ~/notes
              minne plugins enable claude-code
              minne watch
    """
    if service:
        from minne_git.upkeep.service.installing import load_environment

        load_environment(service)
        logger.handlers.clear()  # Its log file is enough.
    memory = open_memory()
    if add or remove:
        _change_folders(memory, add, remove)
        return
    stop = threading.Event()
    before = signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    try:
        problems = memory.watch(once=once, stop=stop)
    finally:
        signal.signal(signal.SIGTERM, before)
    output.result({"problems": problems}, [])
    sys.exit(1 if once and problems else 0)


def start_hint(memory: Memory) -> Iterator[output.Line]:
    if not memory.watching().running:
        yield output.next_step("`minne watch`, or `minne service install` to keep it running")


def _change_folders(memory: Memory, add: tuple[Path, ...], remove: tuple[Path, ...]) -> None:
    folders = [_full(Path(folder)) for folder in memory.setting("watch_folders").value]
    for path in map(_full, add):
        if not path.exists():
            raise MinneError(f"there is no folder {path}", hint="check the path")
        if path.resolve().is_relative_to(memory.root.resolve()):
            raise MinneError(f"{path} is inside the memory", hint="watch a folder elsewhere")
        folders += [] if path in folders else [path]
    for path in map(_full, remove):
        if path not in folders:
            raise MinneError(f"{path} is not watched", hint="see `minne config watch_folders`")
        folders.remove(path)
    names = list(memory.configure("watch_folders", [*map(str, folders)] or None).value)
    line = f"Watched: {listing(names, limit=20)}." if names else "No folder is watched."
    output.result({"watch_folders": names}, [line, *(start_hint(memory) if add else ())])


def _full(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))
