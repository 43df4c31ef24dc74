"""One thing that the doctor found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    code: str
    severity: Literal["error", "warning"]
    message: str
    hint: str
    fixed: bool = False


# With what mends it, if anything can do so without deleting a file of the owner's.
Found = tuple[Diagnosis, Callable[[], object] | None]

FIX = "run `minne doctor --fix`"
