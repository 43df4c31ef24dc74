"""What file backends share: a limit of size, optional readers, and a document as an item."""

import shlex
import sys
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from minne_git.capture.item import Item
from minne_git.errors import MinneError
from minne_git.markdown import frontmatter
from minne_git.text.dates import UnclearDate, find_time
from minne_git.text.strings import one_line

MB = 1_000_000


def require_size(path: Path, megabytes: int) -> None:
    if path.stat().st_size > megabytes * MB:
        raise MinneError(f"it is larger than {megabytes} MB", hint="split it into smaller files")


def optional(module: str, package: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        command = f"{shlex.quote(sys.executable)} -m pip install {shlex.quote(package)}"
        raise MinneError(f"{package} is not installed", hint=f"run `{command}`") from None


def document(
    path: Path,
    app: str,
    text: str,
    *,
    title: str = "",
    author: str = "",
    time: datetime | None = None,
    url: str = "",
) -> Item:
    if author := one_line(author)[:200]:
        text = "\n".join(["---", *frontmatter.render_field("author", author), "---", "", text])
    try:
        time = time or find_time(path.stem)
    except UnclearDate:
        time = None
    origin = path.resolve()
    return Item(
        text=text,
        app=app,
        window=one_line(title) or path.stem,
        url=url or origin.as_uri(),
        time=time,
        document=str(origin),
    )
