"""Settings, resolved from the default, then the user's, then the memory's own.

Policy lives in the memory's `minne.yaml`. That file can arrive from a remote, so whatever
chooses a model or names a server is read from this machine's state folder only.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import yaml

from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.version import FORMAT, require_format
from minne_git.markdown import frontmatter
from minne_git.repo.disk import as_spelled_on_disk
from minne_git.repo.shared_files import edit_file
from minne_git.text.encoding import NotText, decode, encode

_MAX_BYTES = 1_000_000

Value = str | list[str]


@dataclass(frozen=True)
class Option:
    """A setting. A list as its default makes it take a list, and digits a whole number."""

    about: str
    default: Value
    home: Literal["policy", "machine"] = "machine"
    choices: tuple[str, ...] = ()


OPTIONS = {
    "writer": Option(
        "Who writes the wiki",
        "builtin",
        "machine",
        ("builtin", "claude", "openai", "claude-code", "codex"),
    ),
    "model": Option("The model for a model writer; empty takes its default", "", "machine"),
    "base_url": Option("That model's server; empty takes its default", "", "machine"),
    "pass_tokens": Option("A model's budget for one pass; 0 is none", "600000", "machine"),
    "day_tokens": Option("A model's budget for one day; 0 is none", "3000000", "machine"),
    "approval": Option(
        "Whether unflagged proposals start out approved", "manual", "policy", ("manual", "auto")
    ),
    "verify": Option(
        "Whether claims are checked by meaning, if `[verify]` is installed",
        "on",
        "machine",
        ("on", "off"),
    ),
    "context_scope": Option(
        "What a project's context may draw on", "project", "machine", ("project", "everything")
    ),
    "never_propose": Option("Titles of pages that no writer may propose", [], "policy"),
    "retention_days": Option("How many days snapshots are kept; 0 is forever", "90", "policy"),
    "remote": Option("The git remote that the watcher pushes to; empty is none", "", "machine"),
    "share": Option(
        "What this machine pushes besides the wiki", [], "machine", ("proposals", "captures")
    ),
    "backends": Option("The backends that the watcher polls", [], "machine"),
    "watch_folders": Option("Folders that the watcher imports", [], "machine"),
    "session_context": Option(
        "Whether a Claude Code session starts with the context", "off", "machine", ("off", "on")
    ),
    "session_capture": Option(
        "Whether its transcript is captured when it ends", "off", "machine", ("off", "on")
    ),
    "embeddings": Option(
        "What search by meaning uses", "local", "machine", ("local", "openai", "gemini", "none")
    ),
    "embedding_model": Option("That model's name, or a local one's folder", "", "machine"),
    "embedding_url": Option("Its server; empty takes the default", "", "machine"),
    "fusion": Option(
        "How words and meaning are ranked together",
        "blend",
        "machine",
        ("blend", "rrf", "weighted"),
    ),
    "date_order": Option(
        "How 03/04/2024 is read where nothing else tells",
        "",
        "policy",
        ("day-first", "month-first"),
    ),
    "date_keys": Option("Further frontmatter keys that date a note", [], "policy"),
    "exclude_apps": Option("Apps or bundle ids that are never captured", [], "policy"),
    "exclude_domains": Option("Hosts that are never captured, with subdomains", [], "policy"),
}


@dataclass(frozen=True)
class Setting:
    key: str
    value: Value
    origin: str
    about: str
    choices: tuple[str, ...] = ()


def chosen_root(path: str | Path | None) -> Path:
    named = Path(path or os.environ.get("MINNE_MEMORY_ROOT") or "~/Minne").expanduser().absolute()
    return as_spelled_on_disk(named)  # Or `~/minne` would get a search index of its own.


def state_root() -> Path:
    if chosen := os.environ.get("MINNE_APP_SUPPORT_DIR"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("minne-git", appauthor=False)


def number_from_environment(name: str, default: int, *, minimum: int = 1) -> int:
    written = os.environ.get(name, "").strip()
    return int(written) if written.isdecimal() and int(written) >= minimum else default


class Settings:
    def __init__(self, root: Path) -> None:
        self._policy_file = root / POLICY_FILE
        digest = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]
        self._state_name = f"{root.name[:40]}-{digest}"
        self.options = dict(OPTIONS)  # Plugins add theirs.

    def state_folder(self, *, create: bool = True) -> Path:
        """Return this machine's folder for this memory, making it unless told not to."""
        folder = state_root() / self._state_name
        for private in (folder.parent, folder) if create else ():
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def policy(self) -> dict[str, Any]:
        return _load(self._policy_file)

    def require_known_format(self) -> None:
        policy = self.policy()
        require_format(str(policy.get("format", FORMAT)))
        # A misspelt exclusion would silently capture what the owner meant to keep out.
        for key in policy.keys() - OPTIONS.keys():
            if key.startswith("exclu"):
                raise MinneError(
                    f"{self._policy_file} has the unknown key `{key[:60]}`",
                    hint="write `exclude_apps` or `exclude_domains`",
                )

    def text(self, key: str) -> str:
        return str(self.get(key).value)

    def items(self, key: str) -> list[str]:
        return list(self.get(key).value)

    def get(self, key: str) -> Setting:
        option = self._option(key)
        for origin, file in (("memory", self._file(key)), ("user", _user_file())):
            written = _load(file).get(key)
            # `share: []` must switch sharing off. A policy's `[]` keeps the user's exclusions.
            if written or (written == [] and option.home == "machine" and option.default == []):
                value = _checked(key, option, written, f" in {file}")
                return Setting(key, value, origin, option.about, option.choices)
        return Setting(key, option.default, "default", option.about, option.choices)

    def set(self, key: str, value: Value | None, *, user: bool = False) -> Path:
        """Change one key, or remove it for None. Comments and other keys stay as written."""
        file = _user_file() if user else self._file(key)
        checked = _checked(key, self._option(key), value) if value is not None else None
        if file != self._policy_file:
            self.state_folder()
        _load(file)
        edit_file(file, lambda old: _with_key(old or b"", key, checked))
        return file

    def _file(self, key: str) -> Path:
        if self._option(key).home == "policy":
            return self._policy_file
        return state_root() / self._state_name / "config.yaml"

    def _option(self, key: str) -> Option:
        if key not in self.options:
            close = get_close_matches(key, self.options, n=1)
            hint = f"did you mean `{close[0]}`?" if close else "`minne config` lists the settings"
            raise MinneError(f"there is no setting `{key}`", hint=hint)
        return self.options[key]


def _user_file() -> Path:
    return state_root() / "config.yaml"


def _checked(key: str, option: Option, value: object, where: str = "") -> Value:
    if isinstance(option.default, list):
        items = value.split(",") if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            names = [item.strip() for item in items if item.strip()]
            if not option.choices:
                return names
            if {name.lower() for name in names} <= set(option.choices):
                return [name.lower() for name in names]
    elif option.default.isdecimal():
        if isinstance(value, str) and re.fullmatch(r"[0-9][0-9_,]{0,15}", value):
            return re.sub("[_,]", "", value)
        raise MinneError(f"`{key}`{where} cannot be {str(value)[:60]!r}", hint="use a whole number")
    elif isinstance(value, str) and (not option.choices or value.lower() in option.choices):
        return value.lower() if option.choices else value
    wanted = "a list of names" if isinstance(option.default, list) else "one value"
    raise MinneError(
        f"`{key}`{where} cannot be {str(value)[:60]!r}",
        hint=f"use {' or '.join(option.choices) or wanted}",
    )


def _load(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise yaml.YAMLError("it is larger than 1 MB")
        # BaseLoader keeps every scalar a string, so an app called `No` stays one.
        loaded = yaml.load(decode(file.read_bytes()), yaml.BaseLoader) or {}
        if not isinstance(loaded, dict):
            raise yaml.YAMLError("it should be a list of `key: value` lines")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (yaml.YAMLError, NotText, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())[:200]
        raise MinneError(f"cannot read {file}: {reason}", hint="mend it in an editor") from None
    return {str(key).lower(): value for key, value in loaded.items()}


def _with_key(data: bytes, key: str, value: Value | None) -> bytes:
    text = decode(data)
    lines = text.splitlines()
    where = slice(len(lines), len(lines))
    document = yaml.compose(text, yaml.BaseLoader)
    for name, old in document.value if document else ():
        if str(name.value).lower() == key:
            last = (
                old.value[-1] if isinstance(old, yaml.SequenceNode) and not old.flow_style else old
            )
            where = slice(name.start_mark.line, last.end_mark.line + bool(last.end_mark.column))
    lines[where] = [] if value is None else frontmatter.render_field(key, value)
    return encode("".join(f"{line}\n" for line in lines), like=data)
