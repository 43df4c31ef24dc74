"""Telling a client how to start the server, in the file and the format that it reads."""

import json
import os
import re
import sys
from collections.abc import MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minne_git.errors import MinneError
from minne_git.repo.shared_files import change_file, content_of
from minne_git.settings import state_root
from minne_git.text.encoding import NotText, decode, encode

CLIENTS = ("claude-code", "claude-desktop", "cursor", "codex")


@dataclass(frozen=True)
class Connection:
    client: str
    file: str
    configuration: str  # Our part alone, in the file's format.
    written: bool


def connect(client: str, root: Path, *, name: str, read_only: bool, write: bool) -> Connection:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
        raise MinneError(
            f"{name[:60]!r} cannot name a server", hint="use letters, digits and hyphens"
        )
    # A client started from a desktop has neither the shell's PATH nor its variables.
    arguments = ["-P", "-m", "minne_git", "mcp", "--dir", str(root)]
    if read_only:
        arguments.append("--read-only")
    entry: dict[str, Any] = {"command": sys.executable, "args": arguments}
    if os.environ.get("MINNE_APP_SUPPORT_DIR") or os.environ.get("XDG_DATA_HOME"):
        entry["env"] = {"MINNE_APP_SUPPORT_DIR": str(state_root().absolute())}
    file, merged = _file(client), _merged_toml if client == "codex" else _merged_json
    if write:
        real = file.resolve()
        old = content_of(real)
        try:
            new = encode(merged(decode(old or b""), name, entry), like=old or b"")
        except (ValueError, NotText, RecursionError) as error:
            raise MinneError(
                f"cannot add to {file}, so it was left alone: {error}",
                hint=f"mend it, or paste in what `minne connect {client}` prints",
            ) from None
        change_file(real, old, new, mode=0o600)
    return Connection(client, str(file), merged("", name, entry), write)


def _file(client: str) -> Path:
    if client == "claude-code":
        return _folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"
    if client == "codex":
        return _folder("CODEX_HOME", "~/.codex") / "config.toml"
    if client == "cursor":
        return Path("~/.cursor/mcp.json").expanduser()
    return _claude_desktop_folder() / "claude_desktop_config.json"


def _claude_desktop_folder() -> Path:
    if sys.platform == "darwin":  # Whatever XDG_CONFIG_HOME says.
        return Path("~/Library/Application Support/Claude").expanduser()
    if sys.platform == "win32":
        # Installed as a package, it has a private copy of the usual folder and reads that one.
        local = _folder("LOCALAPPDATA", "~/AppData/Local")
        private = sorted(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"))
        return private[0] if private else _folder("APPDATA", "~/AppData/Roaming") / "Claude"
    return _folder("XDG_CONFIG_HOME", "~/.config") / "Claude"


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _merged_json(text: str, name: str, entry: dict[str, Any]) -> str:
    document = json.loads(text) if text.strip() else {}
    if not _update(_table(_table(document, "mcpServers"), name), entry):
        return text
    indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    written = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False)
    # Half of a surrogate pair is legal in JSON, but only as an escape.
    return written.encode(errors="backslashreplace").decode() + "\n"


def _merged_toml(text: str, name: str, entry: dict[str, Any]) -> str:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        _update(_table(_table(document, "mcp_servers"), name), entry)
    except TOMLKitError as error:
        raise ValueError(error) from None
    return tomlkit.dumps(document)


def _table(parent: object, key: str) -> MutableMapping[str, Any]:
    if isinstance(parent, MutableMapping):
        parent.setdefault(key, {})
        if isinstance(table := parent[key], MutableMapping):
            return table
    raise ValueError(f"`{key}` cannot be added to what is there")


def _update(server: MutableMapping[str, Any], entry: dict[str, Any]) -> bool:
    """Keeps what the owner added to our entry, such as a key. Returns whether anything changed."""
    changed = False
    for key, value in entry.items():
        if isinstance(value, dict):
            changed |= _update(_table(server, key), value)
        elif server.get(key) != value:
            server[key], changed = value, True
    return changed
