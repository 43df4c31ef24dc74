"""Standard output and error. The commit hook imports this, so it imports little."""

import sys


def prepare_streams() -> None:
    """Make every character printable."""
    # Windows would write to a pipe or a file in a code page, which has few of them.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
