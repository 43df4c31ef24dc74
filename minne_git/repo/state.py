"""The small JSON files in which Minne keeps state between commands."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from minne_git.repo.disk import replace_file
from minne_git.repo.shared_files import edit_file

_Value = TypeVar("_Value")
VARIABLES_FILE = "service.json"  # The environment that the watcher runs in as a service.


def load_state(file: Path, parse: Callable[[Any], _Value]) -> dict[str, _Value]:
    """Read an object that a command can do without. A missing or damaged one reads as empty."""
    try:
        return {key: parse(value) for key, value in read_state(file, {}).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def save_state(file: Path, state: object) -> None:
    """Replace the file in one step. Only its owner may read it."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_file(file, _as_json(state), mode=0o600)


def edit_state(file: Path, edit: Callable[[Any], object]) -> None:
    """Change the value in a file that another process may save meanwhile."""

    def edited(data: bytes | None) -> bytes | None:
        stored = json.loads(data or b"null")
        return data if (new := edit(stored)) == stored else _as_json(new)

    edit_file(file, edited)


def with_texts(state: object, change: Callable[[str], str]) -> Any:
    """Return a JSON value with `change` applied to every text in it, keys too."""
    if isinstance(state, dict):
        return {change(key): with_texts(item, change) for key, item in state.items()}
    if isinstance(state, list):
        return [with_texts(item, change) for item in state]
    return change(state) if isinstance(state, str) else state


def _as_json(state: object) -> bytes:
    return json.dumps(state, default=vars, ensure_ascii=False).encode(errors="backslashreplace")


def read_state(file: Path, default: Any = None) -> Any:
    """Return the file's value, or `default` if there is no file. Raise ValueError if damaged."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return default
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
