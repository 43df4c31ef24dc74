"""Failures that a user can act on. Anything else is a bug."""

import os


class MinneError(Exception):
    """The message says what happened; the hint says what to do next."""

    def __init__(self, message: str, *, hint: str | None = None) -> None:
        super().__init__(message)
        self.hint = hint


def with_hint(error: MinneError) -> str:
    """Return the message and the hint as one clause, for a log or a notice."""
    return f"{error}; {error.hint}" if error.hint else str(error)


def add_to_hint(error: MinneError, sentence: str) -> None:
    error.hint = f"{error.hint}. {sentence}" if error.hint else sentence


def as_minne_error(error: Exception) -> MinneError:
    """Turn any exception into an error that a user can be shown."""
    if isinstance(error, MinneError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        cause = f"{place}{error.strerror or error}"
        return MinneError(cause, hint="check permissions and free space")
    if type(error).__name__ == "GitError":  # pygit2's, which this layer does not import.
        return MinneError(f"git's files are damaged: {error}", hint="run `minne doctor --fix`")
    return MinneError(
        f"unexpected {type(error).__name__}: {str(error)[:300]}",
        hint="run `minne doctor`. If that finds nothing, this is a bug in Minne, "
        "and MINNE_DEBUG=1 shows where",
    )


def wants_traceback(error: Exception) -> bool:
    return bool(os.environ.get("MINNE_DEBUG")) and not isinstance(error, MinneError | OSError)
