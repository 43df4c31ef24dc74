"""The small JSON files in which Minne keeps state between commands."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from minne_git.repo.disk import replace_file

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
    replace_file(
        file,
        json.dumps(state, default=vars, ensure_ascii=False).encode(errors="backslashreplace"),
        mode=0o600,
    )


def read_state(file: Path, default: Any = None) -> Any:
    """Return the file's value, or `default` if there is no file. Raise ValueError if damaged."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return default
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
