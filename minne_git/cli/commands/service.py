from collections.abc import Iterator
from dataclasses import asdict

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.upkeep.service.installing import Service
from minne_git.upkeep.watch.state import Watching
from minne_git.upkeep.watch.telling import last_lines


@click.group("service")
@common_options
def command() -> None:
    """Keep the watcher running, with systemd or launchd.

    \b
    Example: minne service install
    """


@command.command()
@common_options
def install() -> None:
    """Start the watcher, now and at every login.

    \b
    Example: minne service install
    """
    service = Service(open_memory().root)
    variables = service.install()
    keys = [name for name in variables if name.endswith("_KEY")]
    lines: list[output.Line] = [f"Installed and started {service.file}."]
    lines += [f"{key} is kept for it in a file that only you can read." for key in keys]
    value = {"name": service.name, "file": str(service.file), "variables": variables}
    output.result(value, [*lines, output.next_step("`minne service status`")])


@command.command()
@common_options
def status() -> None:
    """Show whether the watcher runs, what it captures and when passes are due.

    \b
    Example: minne service status
    """
    memory = open_memory()
    service, watching = Service(memory.root), memory.watching()
    value = {"installed": service.file.exists(), "name": service.name, **asdict(watching)}
    output.result(value, _report(service, watching))


@command.command()
@click.option("-n", "--lines", default=50, show_default=True, type=click.IntRange(min=1))
@common_options
def logs(lines: int) -> None:
    """Show what the watcher did last.

    \b
    Example: minne service logs -n 10
    """
    found = last_lines(Service(open_memory().root).state_folder, lines)
    output.result(found, found or ["The watcher has not run yet."])


@command.command()
@common_options
def uninstall() -> None:
    """Stop the watcher, and remove the service with its copy of your key.

    \b
    Example: minne service uninstall
    """
    removed = Service(open_memory().root).uninstall()
    line = "Stopped and removed the service." if removed else "No service is installed."
    output.result({"removed": removed}, [line])


def _report(service: Service, watching: Watching) -> Iterator[output.Line]:
    paused = f", paused until {_short(watching.paused_until) or '`minne resume`'}"
    rows = {
        "Service": str(service.file) if service.file.exists() else "not installed",
        "Watcher": ("running" if watching.running else "not running") + paused * watching.paused,
        "Backends": ", ".join(watching.backends) or "none",
        "Folders": ", ".join(watching.folders) or "none",
        "Next pass": _short(watching.next_sync) or "switched off",
        "Next lint": _short(watching.next_lint) or "switched off",
    }
    yield from ((output.styled(f"{key:<12}", bold=True), value) for key, value in rows.items())
    if not watching.running:
        is_installed = service.file.exists()
        yield output.next_step(f"`minne service {'logs' if is_installed else 'install'}`")


def _short(time: str | None) -> str:
    return (time or "")[:16].replace("T", " ")
