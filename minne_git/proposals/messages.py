"""Commit messages. They are derived from the change, so they never say more than it does."""

import re
from itertools import groupby

from minne_git.formats.citations import Citation, parse_citations
from minne_git.formats.entries import archived, is_entry, is_private, retired_by
from minne_git.formats.pages import read_page, verb_for
from minne_git.markdown.quoting import without_private
from minne_git.proposals.record import Record, changed_pages
from minne_git.repo.garbage import Stored
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.text.strings import count, listing, one_line, printable, shorten

PROPOSAL, APPLIED, REVERTED = "Minne-Proposal", "Minne-Applied", "Minne-Reverted"
VIEWS, REWORDED = "Minne-Views", "Minne-Reworded"
_LISTED_PAGES = 40
_PRIVATE = "a private entry"


def proposal_message(record: Record, before: Tree, after: Tree) -> str:
    citations = sorted(parse_citations(record.reads))
    lines = [f"{PROPOSAL}: {record.id}", f"Minne-Pass: {record.kind}"]
    lines.append(f"Minne-Writer: {record.writer}")
    if record.tokens:
        lines.append(f"Minne-Tokens: {record.tokens}")
    for path, in_file in groupby(citations, key=lambda citation: citation.path):
        lines.append(f"Minne-Read: {path}#{','.join(str(c.number) for c in in_file)}")
    return _message(_subject(before, after), _provenance(record), _pages(before, after), *lines)


def merge_message(record: Record, before: Tree, after: Tree, approver: str) -> str:
    return _message(
        _subject(before, after),
        f"Applies {record.branch}.\n{_provenance(record)}",
        _pages(before, after),
        f"{APPLIED}: {record.id}",
        f"Minne-Approved-By: {approver}",
        *(f"{REWORDED}: {hashes}" for hashes in record.reworded),
    )


def revert_message(record: Record, before: Tree, after: Tree, undone: str) -> str:
    subject = f'Revert "{undone}"'
    trailer = f"{REVERTED}: {record.id}"
    return _message(subject, f"Undoes {record.branch}.", _pages(before, after), trailer)


def trailers(message: str, key: str) -> list[str]:
    # A squash merge indents the messages that it quotes.
    return [found.rstrip() for found in re.findall(rf"(?m)^[ \t]*{key}: *(\S.*)", message)]


def action_in(message: str) -> tuple[str, str | None]:
    """Return what a commit on main did (`applied`, `reverted` or `edited`), and to what."""
    for key, action in ((APPLIED, "applied"), (PROPOSAL, "applied"), (REVERTED, "reverted")):
        if named := trailers(message, key):
            return action, named[0]
    return "edited", None


def reads_in(message: str) -> list[str]:
    pairs = (line.partition("#") for line in trailers(message, "Minne-Read"))
    written = (f"{path}#{number}" for path, _, numbers in pairs for number in numbers.split(","))
    return [citation for citation in written if Citation.parse(citation)]


def _message(subject: str, opening: str, pages: str, *trailer_lines: str) -> str:
    return "\n\n".join(filter(None, [subject, opening, pages, "\n".join(trailer_lines)])) + "\n"


def _subject(before: Tree, after: Tree) -> str:
    def prominence(path: str) -> tuple[bool, int]:
        return "/daily/" not in path, abs(len(after.get(path, b"")) - len(before.get(path, b"")))

    paths = sorted(_changed(before, after), key=prominence, reverse=True)
    if len(paths) == 2 and (retired := retired_by(before, after, paths)):
        other = next(path for path in paths if path != retired[0])
        if not is_entry(other):
            rule, place = (_title(path, before, after) for path in (retired[0], other))
            return f"Promote {rule} to {place}"
    verbs = {_verb(path, before, after) for path in paths}
    verb = verbs.pop() if len(verbs) == 1 else "Update"
    titles = [_title(path, before, after) for path in paths]
    options = (f"{verb} {listing(titles, limit) or 'the index and log'}" for limit in (4, 3, 2))
    return next((s for s in options if len(s) <= 72), f"{verb} {listing(titles, 1)}")


def _provenance(record: Record) -> str:
    days = sorted({citation.split("/")[1] for citation in record.reads})
    if not days:
        return f"Written by {record.writer}."
    span = f"of {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
    return f"Read {count(len(record.reads), 'snapshot')} {span}.\nWritten by {record.writer}."


def _pages(before: Tree, after: Tree) -> str:
    rows = [
        f"  {_verb(path, before, after).lower():<6}  "
        + (_PRIVATE if _is_private(path, before, after) else printable(one_line(path)))
        for path in _changed(before, after)
    ]
    if len(rows) > _LISTED_PAGES:
        rows[_LISTED_PAGES:] = [f"  and {len(rows) - _LISTED_PAGES} more"]
    return "\n".join(rows)


def _changed(before: Tree, after: Tree) -> list[str]:
    """Return the changed paths. An entry that moves to or from the archive counts once."""
    paths = changed_pages(before, after)
    moved = retired_by(before, after, paths) + retired_by(after, before, paths)
    return [path for path in paths if path not in set(map(archived, moved))]


def _is_private(path: str, before: Tree, after: Tree) -> bool:
    """Say whether the path is a private entry, which no commit message may name."""
    return is_entry(path) and (is_private(before.get(path)) or is_private(after.get(path)))


def _verb(path: str, before: Tree, after: Tree) -> str:
    if retired_by(before, after, [path]):
        return "Retire"
    return verb_for(path, before, after, ("Add", "Update", "Remove"))


def _title(path: str, before: Tree, after: Tree) -> str:
    if _is_private(path, before, after):
        return _PRIVATE
    page = read_page(after.get(path) or before.get(path))
    title = without_private(page.title) if page and page.title else path
    title = shorten(printable(one_line(title)), 40)
    return f"“{title}”" if is_entry(path) else title  # An entry's is a sentence.


def drop_reflogs(repo: Repository) -> None:
    """Delete the reflogs of proposals. Their earlier versions may hold erased text."""
    logs = repo.git_dir / "logs" / "refs"
    for log in (*logs.glob("heads/proposal/*"), *logs.glob("remotes/*/proposal/*")):
        if log.is_file():
            log.unlink()


def is_a_proposal(found: Stored) -> bool:
    return found.is_commit and f"\n{PROPOSAL}: ".encode() in found.words
