"""Merging two ledgers. It never conflicts: sets are joined, and a decision beats none."""

from dataclasses import asdict, replace

from minne_git.formats.pages import Changes
from minne_git.repo.ledger import Ledger, record_files
from minne_git.repo.repository import Repository
from minne_git.review.proposal import Record

_SETS = ("captured/", "read/", "items/")
_RECORDS = ("open/", "decided/")
# What is on main, or has been, cannot be undone by a rejection on a machine that had not seen it.
_FINALITY = {"pending": 0, "approved": 0, "rejected": 1, "applied": 2, "reverted": 3}


def merged_ledger(repo: Repository, ours: str | None, theirs: str) -> str:
    """Return the commit. No ref moves."""
    if ours is None or repo.contains(theirs, ours):
        return theirs
    if repo.contains(ours, theirs):
        return ours
    commits = (repo.merge_base(ours, theirs), ours, theirs)
    base, mine, other = map(repo.tree, commits)
    changes: Changes = {}
    proposals = set()
    for path in other.differences(base):
        if path.startswith(_RECORDS):
            proposals.add(path.rpartition("/")[2])
        elif path.startswith(_SETS):
            changes[path] = _joined(*(tree.get(path, b"") for tree in (base, mine, other)))
        elif path in other:
            changes[path] = other[path]
    ledgers = [Ledger.at(repo, commit) for commit in commits]
    for name in proposals:
        if record := _merged_record(*(Record.load(ledger, name) for ledger in ledgers)):
            changes |= record_files(name, asdict(record), is_open=record.is_open)
    message = "Merge another machine's ledger\n"
    return repo.write_commit(mine.with_changes(changes), [ours, theirs], message)


def _joined(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """A line that one side took out, as a redo does, stays out."""
    was, mine, other = (set(side.split()) for side in (base, ours, theirs))
    lines = (mine & other) | ((mine | other) - was)
    return b"".join(line + b"\n" for line in sorted(lines, key=lambda n: (len(n), n))) or None


def _merged_record(
    base: Record | None, ours: Record | None, theirs: Record | None
) -> Record | None:
    if ours is None or theirs is None or base in (ours, theirs):
        return ours if theirs in (None, base) else theirs
    if _FINALITY[ours.status] != _FINALITY[theirs.status]:
        return max(ours, theirs, key=lambda record: _FINALITY[record.status])
    if not ours.is_open or base is None:
        return theirs

    # One machine may have approved it while another restacked it, or took it over by editing it.
    def claim(record: Record) -> tuple[bool, bool]:
        return record.device != base.device, record.commit != base.commit

    held = max(theirs, ours, key=claim)
    judged = theirs if theirs.approved_digest != base.approved_digest else ours
    by, digest = judged.approved_by, judged.approved_digest
    return replace(held, status=judged.status, approved_by=by, approved_digest=digest)
