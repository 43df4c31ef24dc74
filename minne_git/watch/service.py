"""Having systemd or launchd run the watcher.

A service has no shell to take variables from. They go into a file that only the owner can read,
and not into the service's own file, which any user can.
"""

import os
import plistlib
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import replace_file
from minne_git.repo.state import VARIABLES_FILE, read_state, save_state
from minne_git.settings import Settings, state_root

_CARRIED = (
    "PATH",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TESSDATA_PREFIX",
    "HF_HOME",
)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# These change from one login to the next, so the service manager's own values come first.
_SESSION = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
_WRITERS = {
    "claude": "ANTHROPIC_",
    "openai": "OPENAI_",
    "claude-code": "CLAUDE_CODE_",
    "codex": "CODEX_",
}


class Systemd:
    def __init__(self, key: str) -> None:
        self.name = f"minne-{key}.service"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
        self.file = config / "systemd" / "user" / self.name

    def render(self, command: list[str], errors: Path) -> bytes:
        return (
            "[Unit]\nDescription=Minne watcher\nAfter=graphical-session.target\n\n"
            f"[Service]\nExecStart={' '.join(map(_quoted, command))}\n"
            "Restart=on-failure\nRestartSec=30\nNice=10\n\n"
            "[Install]\nWantedBy=default.target\n"
        ).encode()

    def start(self) -> None:
        for arguments in (["daemon-reload"], ["enable", self.name], ["restart", self.name]):
            _run("systemctl", "--user", *arguments)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.name)


class Launchd:
    def __init__(self, key: str) -> None:
        self.name = f"minne-git.watch.{key}"
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"
        self._domain = f"gui/{os.getuid()}"  # type: ignore[attr-defined, unused-ignore]

    def render(self, command: list[str], errors: Path) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": command,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 30,
                "Nice": 10,
                "StandardErrorPath": str(errors),
            }
        )

    def start(self) -> None:
        self.stop()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self.name}", check=False)
        # bootout returns before the job has gone, and until then it cannot be loaded again.
        deadline = time.monotonic() + 20
        while _run("launchctl", "print", f"{self._domain}/{self.name}", check=False):
            if time.monotonic() > deadline:
                raise MinneError("launchd did not stop the watcher", hint="try again")
            time.sleep(0.2)


def manager(key: str) -> Systemd | Launchd:
    return Launchd(key) if sys.platform == "darwin" else Systemd(key)


def _quoted(word: str) -> str:
    """Quote a word as systemd.service(5) asks: C escapes, and `%` and `$` doubled."""
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'


def _run(*command: str, check: bool = True) -> bool:
    hint = "run `minne watch` from your desktop's autostart, or `minne watch --once` from cron"
    if not shutil.which(command[0]):
        raise MinneError(f"this system has no {command[0]}", hint=hint)
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    except subprocess.TimeoutExpired:
        raise MinneError(f"`{' '.join(command)}` did not finish", hint=hint) from None
    if check and done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise MinneError(f"`{' '.join(command)}` failed: {said}", hint=hint)
    return not done.returncode


class Service:
    def __init__(self, root: Path) -> None:
        self._root, self._settings = root, Settings(root)
        self.state_folder = self._settings.state_folder()
        self._manager = manager(self.state_folder.name.rpartition("-")[2])
        self._variables = self.state_folder / VARIABLES_FILE
        self.name, self.file = self._manager.name, self._manager.file

    def install(self) -> list[str]:
        """Start the watcher, now and at every login. Return the variables that it was given."""
        if sys.platform == "win32":
            raise MinneError(
                "Minne has no service for Windows",
                hint=f'put a shortcut to `"{sys.executable}" -P -m minne_git watch --dir '
                f'"{self._root}"` in the folder that `explorer shell:startup` opens',
            )
        variables = self._environment()
        # -P, so that no module is imported from the folder that the service starts in.
        command = [sys.executable, "-P", "-m", "minne_git", "watch", "--dir", str(self._root)]
        command += ["--service", str(self._variables.absolute())]
        was_installed = self.file.exists()
        save_state(self._variables, variables)
        replace_file(self.file, self._manager.render(command, self.state_folder / "service.err"))
        try:
            self._manager.start()
        except MinneError:
            if not was_installed:
                with suppress(MinneError):
                    self.uninstall()
            raise
        return sorted(variables)

    def uninstall(self) -> bool:
        was_installed = self.file.exists()
        try:
            if was_installed:
                self._manager.stop()
        finally:
            self.file.unlink(missing_ok=True)
            self._variables.unlink(missing_ok=True)
        return was_installed

    def _environment(self) -> dict[str, str]:
        writer = self._settings.text("writer")
        if writer == "claude" and not os.environ.get("ANTHROPIC_API_KEY", "").strip():
            raise MinneError(
                "the claude writer needs a key, and ANTHROPIC_API_KEY is not set",
                hint="set that variable and install again; the service keeps a private copy",
            )
        prefixes = ("MINNE_", _WRITERS.get(writer, "MINNE_"))
        chosen = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(prefixes)
            or name in (*_CARRIED, *_SESSION)
            or name.upper() in _PROXIES
        }
        return chosen | {"MINNE_APP_SUPPORT_DIR": str(state_root().absolute())}


def load_environment(file: Path) -> None:
    try:
        for name, value in read_state(file).items():
            if name not in _SESSION or name not in os.environ:
                os.environ[name] = value
    except (OSError, ValueError, TypeError, AttributeError):
        raise MinneError(f"cannot read {file}", hint="run `minne service install`") from None
