"""Installing and removing the service.

A service has no shell to take variables from. They go into a file that only the owner can read,
and not into the service's own file, which any user or `systemctl show` can.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.disk import replace_file
from minne_git.repo.state import read_state, save_state
from minne_git.settings import Settings, state_root
from minne_git.upkeep.service.managers import manager

VARIABLES_FILE = "service.json"
_CARRIED = (
    "PATH",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "SSL_CERT_FILE",
    "TESSDATA_PREFIX",
    "HF_HOME",
)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# These change from one login to the next, so the service manager's own values come first.
_SESSION = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
_WRITERS = {"claude": "ANTHROPIC_", "openai": "OPENAI_"}


class Service:
    def __init__(self, root: Path) -> None:
        self._root, self._settings = root, Settings(root)
        self.state_folder = self._settings.state_folder()
        self._manager = manager(self.state_folder.name.rpartition("-")[2])
        self._variables = self.state_folder / VARIABLES_FILE
        self.name, self.file = self._manager.name, self._manager.file

    def install(self) -> list[str]:
        """Start the watcher, now and at every login. Return the variables that it was given."""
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
