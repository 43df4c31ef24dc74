"""Starting and ending other programs, where Windows differs from the rest."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

# The last line of a batch file that npm wrote: a path from its own folder, and every argument.
_SHIM_TARGET = re.compile(r'"%~?dp0%?\\([^"]+)"\s+%\*')


def apart(*, idle: bool = False) -> dict[str, Any]:
    """Return Popen's options for a program that neither Ctrl-C nor a closed terminal reaches.

    On Windows, `idle` gives it the lowest priority. Elsewhere that is set once it has started.
    """
    if sys.platform == "win32":
        priority = subprocess.IDLE_PRIORITY_CLASS if idle else 0
        return {"creationflags": subprocess.CREATE_NO_WINDOW | priority}
    return {"start_new_session": True}


def start_in_background(
    command: list[str], *, idle: bool = True, stdout: int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    """Start a program that goes on after this one has ended. `idle` is the lowest priority."""
    nothing = subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdin=nothing, stdout=stdout, stderr=nothing, **apart(idle=idle)
    )
    if sys.platform != "win32" and idle:
        os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    return process


def end_with_children(process: subprocess.Popen[bytes]) -> None:
    """End a program that was started `apart`, if it still runs, and whatever it has started."""
    if process.returncode is not None:
        return
    if sys.platform == "win32":
        with suppress(OSError):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
    else:
        # macOS answers "not permitted" for a group whose members have all just ended.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def command_for(program: str) -> list[str]:
    """Return the words that start a program on the PATH.

    On Windows, npm installs a batch file. cmd.exe would read quotes, `|` and `%` in its arguments,
    and takes only 8,191 characters of them, so what the batch file names is started instead.
    """
    found = Path(shutil.which(program) or program)
    if found.suffix.lower() != ".cmd":
        return [str(found)]
    named = _SHIM_TARGET.search(found.read_text("utf-8", errors="replace"))
    if not named:
        return [str(found)]
    target = found.parent.joinpath(*named[1].split("\\"))
    if target.suffix.lower() == ".exe":
        return [str(target)]
    return [shutil.which("node", path=found.parent) or "node", str(target)]
