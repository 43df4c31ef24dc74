"""Running the watcher: `watch`, `service`, `pause` and `resume`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.options import command, group, open_memory, wants_json
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.notices import logger
from minne_git.text.strings import listing
from minne_git.watch.logs import LogReader
from minne_git.watch.service import Service
from minne_git.watch.state import Watching, parse_duration

_PATH = click.Path(path_type=Path)
_FOLLOW_SECONDS = 0.25


@command(
    "watch", example="minne watch --add ~/notes\nminne plugins enable claude-code\nminne watch"
)
@click.option("--once", is_flag=True, help="Poll once, run the passes that are due, and stop.")
@click.option("--add", multiple=True, type=_PATH, help="Put a folder on the watch list, and stop.")
@click.option("--remove", multiple=True, type=_PATH, help="Take one off it, and stop.")
@click.option("--service", type=_PATH, hidden=True)
def watch_command(
    once: bool, add: tuple[Path, ...], remove: tuple[Path, ...], service: Path | None
) -> None:
    """Capture from what you have switched on, and run a pass every 30 minutes."""
    if service:
        from minne_git.watch.service import load_environment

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
        real = path.resolve()
        # By identity, since on macOS `~/minne` may be `~/Minne`.
        if any(map(memory.root.samefile, (real, *real.parents))):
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


@group("service", example="minne service install")
def service_command() -> None:
    """Keep the watcher running, with systemd or launchd."""


@service_command.command(example="minne service install")
def install() -> None:
    """Start the watcher, now and at every login."""
    service = Service(open_memory().root)
    variables = service.install()
    keys = [name for name in variables if name.endswith("_KEY")]
    lines: list[output.Line] = [f"Installed and started {service.file}."]
    lines += [f"{key} is kept for it in a file that only you can read." for key in keys]
    value = {"name": service.name, "file": str(service.file), "variables": variables}
    output.result(value, [*lines, output.next_step("`minne service status`")])


@service_command.command(example="minne service status")
def status() -> None:
    """Show whether the watcher runs, what it captures and when passes are due."""
    memory = open_memory()
    service, watching = Service(memory.root), memory.watching()
    value = {"installed": service.file.exists(), "name": service.name, **asdict(watching)}
    output.result(value, _report(service, watching))


@service_command.command(example="minne service logs -n 10 --follow")
@click.option("-n", "--lines", default=50, show_default=True, type=click.IntRange(min=1))
@click.option("-f", "--follow", is_flag=True, help="Go on showing new lines, until Ctrl-C.")
def logs(lines: int, follow: bool) -> None:
    """Show what the watcher did last."""
    if follow and wants_json():
        raise click.UsageError("--follow never ends, so it cannot print one JSON value.")
    reader = LogReader(Service(open_memory().root).state_folder)
    found = reader.new_lines()[-lines:]
    output.result(found, found or ["The watcher has not run yet."])
    with suppress(KeyboardInterrupt):
        while follow:
            time.sleep(_FOLLOW_SECONDS)
            for line in reader.new_lines():
                output.say(line)


@service_command.command(example="minne service uninstall")
def uninstall() -> None:
    """Stop the watcher, and remove the service with its copy of your key."""
    removed = Service(open_memory().root).uninstall()
    line = "Stopped and removed the service." if removed else "No service is installed."
    output.result({"removed": removed}, [line])


def _report(service: Service, watching: Watching) -> Iterator[output.Line]:
    paused = f", paused until {_short(watching.paused_until) or '`minne resume`'}"
    rows = {
        "Service": str(service.file) if service.file.exists() else "not installed",
        "Watcher": ("running" if watching.running else "not running")
        + (paused if watching.paused else ""),
        "Backends": ", ".join(watching.backends) or "none",
        "Folders": ", ".join(watching.folders) or "none",
        "Next pass": _short(watching.next_sync) or "switched off",
        "Next lint": _short(watching.next_lint) or "switched off",
    }
    yield from ((output.styled(f"{key:<12}", bold=True), value) for key, value in rows.items())
    if not watching.running:
        is_installed = service.file.exists()
        yield output.next_step(f"`minne service {'logs' if is_installed else 'install'}`")


def _short(stamp: str | None) -> str:
    return (stamp or "")[:16].replace("T", " ")


@command("pause", example="minne pause 1h30m")
@click.argument("duration", metavar="[DURATION]", nargs=-1)
def pause_command(duration: tuple[str, ...]) -> None:
    """Stop the watcher capturing, for a while or until `minne resume`."""
    until = open_memory().pause(parse_duration(" ".join(duration)) if duration else None)
    end = f"{until:%a %d %b %H:%M}" if until else "`minne resume`"
    value = {"paused": True, "until": until.isoformat() if until else None}
    output.result(value, [f"Paused until {end}."])


@command("resume", example="minne resume")
def resume_command() -> None:
    """End a pause."""
    memory = open_memory()
    line = "Resumed." if memory.resume() else "Capture was not paused."
    output.result({"paused": False}, [line, *start_hint(memory)])
