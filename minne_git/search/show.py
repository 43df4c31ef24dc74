"""Reading one page or snapshot by name, as a model or a client may see it."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.pages import INDEX, LOG, PROFILE, SCHEMA
from minne_git.formats.snapshots import Snapshot, parse_source
from minne_git.repo.folder import is_inside, read_file
from minne_git.search.graph import Graph
from minne_git.search.sections import without_hidden_text
from minne_git.text.dates import stamp
from minne_git.text.encoding import decode
from minne_git.text.strings import listing

_ROOT_PAGES = {INDEX: "index", LOG: "log", SCHEMA: "schema", PROFILE: "other"}


@dataclass(frozen=True)
class Shown:
    path: str
    kind: str  # index, log, schema, wiki, entry, source or other
    text: str
    line: int = 1  # Where `text` starts in the file.
    citation: str | None = None
    about: str = ""  # A snapshot's app, window, time and address.
    citations: tuple[str, ...] = ()  # The snapshots that `text` shows some of.


def show(root: Path, name: str, lines: tuple[int, int] | None, graph: Callable[[], Graph]) -> Shown:
    """Read a page or snapshot, less what is private. `lines` count from 1, both included."""
    name = name.strip().strip("`").replace("\\", "/").removeprefix("./")
    name = name.removeprefix(f"{root.as_posix()}/")
    if name.startswith("sources/"):
        return _source(root, name, lines)
    if name.startswith(("/", ".git/")) or ".." in name.split("/"):
        raise _outside(name)
    roots = (path for path in _ROOT_PAGES if name.lower() in (path.lower(), path.lower()[:-3]))
    path = next(roots, None) or graph().find(name)
    kind = _ROOT_PAGES.get(path) or ("wiki" if path.startswith("wiki/") else "entry")
    try:
        text = without_hidden_text(decode(_read(root, path)))
    except MinneError as error:
        raise MinneError(f"cannot show {path}: {error}", hint=error.hint) from None
    return Shown(path, kind, *_cut(text, lines))


def _source(root: Path, name: str, lines: tuple[int, int] | None) -> Shown:
    path, citation = name.partition("#")[0], None if is_source(name) else Citation.given(name)
    if not (root / path).is_file():
        day = path.rpartition("/")[0]
        others = [f"{day}/{file.name}" for file in (root / day).glob("*.md")]
        close = get_close_matches(path, others, n=1) if is_inside(root, day) else []
        hint = (
            f"did you mean {close[0]}?"
            if close
            else "it may have expired, or be on another machine"
        )
        raise MinneError(f"there is no {path}", hint=hint)
    snapshots = parse_source(path, _read(root, path)).snapshots
    if citation and citation.number not in snapshots:
        numbers = listing([f"#{number}" for number in snapshots], 12) or "none"
        raise MinneError(f"there is no snapshot {citation}", hint=f"that file has {numbers}")
    if citation and not lines:
        one = snapshots[citation.number]
        return Shown(
            path, "source", without_hidden_text(one.text), one.line, name, _about(one), (name,)
        )
    first, last = lines or (1, 10**9)
    within = [s for s in snapshots.values() if s.line <= last and first <= _last_line(s)]
    # Snapshot by snapshot, so that a span that one leaves open does not hide the next.
    rows: list[str] = []
    for snapshot in within:
        rows += [""] * (snapshot.line - 2 - len(rows))
        rows += [f"## Snapshot {snapshot.citation.number} — {_about(snapshot)}"]
        rows += without_hidden_text(snapshot.text).split("\n")
    text, line = _cut("\n".join(rows), lines)
    seen = tuple(str(snapshot.citation) for snapshot in within)
    return Shown(path, "source", text, line, citations=seen)


def _cut(text: str, lines: tuple[int, int] | None) -> tuple[str, int]:
    if lines is None:
        return text, 1
    if not 1 <= lines[0] <= lines[1]:
        raise MinneError(
            f"there are no lines {lines[0]} to {lines[1]}", hint="count from 1 upwards"
        )
    return "\n".join(text.split("\n")[lines[0] - 1 : lines[1]]), lines[0]


def _last_line(snapshot: Snapshot) -> int:
    return snapshot.line + snapshot.text.count("\n")


def _about(snapshot: Snapshot) -> str:
    parts = (snapshot.app, snapshot.window, stamp(snapshot.time), snapshot.url or "")
    return " · ".join(filter(None, map(without_hidden_text, parts)))


def _read(root: Path, path: str) -> bytes:
    if not is_inside(root, path):
        raise _outside(path)
    if not (root / path).is_file():
        raise MinneError("it is missing", hint="run `minne init` to seed it again")
    return read_file(root / path)


def _outside(name: str) -> MinneError:
    return MinneError(
        f"`{name[:200]}` is not one of the memory's pages or sources",
        hint="give a title, a path such as wiki/kiln.md, or a citation",
    )
