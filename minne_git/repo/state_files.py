"""Small JSON objects that a command can do without, so a missing or damaged one reads as empty."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from minne_git.repo.disk import replace_file

_Value = TypeVar("_Value")


def load_state(file: Path, parse: Callable[[Any], _Value]) -> dict[str, _Value]:
    """`parse` is given each value, and may raise ValueError or TypeError."""
    try:
        return {key: parse(value) for key, value in json.loads(file.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def save_state(file: Path, state: Mapping[str, object]) -> None:
    replace_file(file, json.dumps(state).encode(), mode=0o600)
