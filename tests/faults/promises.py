"""What must hold of a memory whatever was done to it."""

import json
from collections import Counter
from dataclasses import dataclass, field

from minne_git import Memory
from minne_git.formats.citations import Citation
from minne_git.proposals.messages import APPLIED, REVERTED, trailers
from minne_git.proposals.record import Record
from minne_git.repo.disk import Folder
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from tests.helpers import git, minne

# What may follow a state that was acknowledged.
_LATER = {
    "pending": {"pending", "approved", "applied", "rejected", "reverted"},
    "approved": {"approved", "applied", "rejected", "reverted"},
    "applied": {"applied", "reverted"},
    "rejected": {"rejected"},
    "reverted": {"reverted"},
}
_LEFTOVERS = ("*.lock", ".minne-*", "tmp_*", ".tmp-*", "stage*", "moving.json", "packed-refs.new")
_OWN_LOCKS = ("write", "pass", "exchange", "append", "append-next")


@dataclass
class Acknowledged:
    captures: dict = field(default_factory=dict)  # Text by citation.
    states: list = field(default_factory=list)  # Pairs of proposal and status.
    edits: list = field(default_factory=list)  # Pairs of path and a line that the owner wrote.
    pulled: list = field(default_factory=list)  # Files from another machine.
    erased: list = field(default_factory=list)  # Words that were forgotten, or have expired.


def run(root, *arguments):
    """A command that has to succeed, and its JSON."""
    done = minne(root, *arguments, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def require_sound(root, acknowledged):
    """The caller has run one command since the fault, and keeps other writers out."""
    require_tidy(root)
    require_kept(root, acknowledged)


def require_tidy(root):
    checked = git(root, "fsck", "--no-dangling", "--strict", check=False)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
    left = {file for file in root.rglob("*") if any(map(file.match, _LEFTOVERS))}
    assert left <= {root / f".git/minne/{name}.lock" for name in _OWN_LOCKS}, left


def require_kept(root, acknowledged):
    repo = Repository(root)
    ledger, sources = Ledger(repo), Sources(repo)
    for name, text in acknowledged.captures.items():
        citation = Citation.parse(name)
        assert sources.snapshot(citation).text == text
        assert ledger.highest(citation.path) >= citation.number
    records = {i: Record.load(ledger, i) for i in (*ledger.open_ids(), *ledger.decided_ids())}
    for name, status in acknowledged.states:
        assert records[name].status in _LATER[status], name
    for path, line in acknowledged.edits:
        assert (root / path).read_text(encoding="utf-8").count(line) == 1, (path, line)
    assert all((root / path).exists() for path in acknowledged.pulled)
    _require_only_the_owners_edits(repo, acknowledged.edits)
    _require_ledger_agrees_with_main(repo, records)


def _require_only_the_owners_edits(repo, edits):
    """Nothing half written is staged, shows as an edit, or has been committed as one."""
    rows = git(repo.root, "--no-optional-locks", "status", "--porcelain=v2", "-uall").splitlines()
    assert all(row.startswith(("1 .M", "?")) for row in rows), rows
    main, edited = repo.tree(repo.main), [row.split()[-1] for row in rows]
    changes = [(p, main.get(p), Folder(repo.root).get(p)) for p in edited]
    for commit in repo.history(repo.main):
        if commit.message.startswith("Save hand edits"):
            before, after = (repo.tree(str(c)) for c in (commit.parent_ids[0], commit.id))
            changes += [(p, before.get(p), after.get(p)) for p in after.differences(before)]
    for path, *versions in changes:
        old, new = (set((data or b"").decode().splitlines()) - {""} for data in versions)
        assert old != new, path
        assert {(path, line) for line in old ^ new} <= set(edits)


def _require_ledger_agrees_with_main(repo, records):
    messages = "\n".join(commit.message for commit in repo.history(repo.main))
    applied, reverted = (Counter(trailers(messages, key)) for key in (APPLIED, REVERTED))
    assert max([*applied.values(), *reverted.values()], default=1) == 1
    for name in applied:
        assert records[name].status in (["reverted"] if name in reverted else _LATER["applied"])
    assert {i for i, r in records.items() if r.is_open} == set(repo.refs("refs/heads/proposal/"))


def require_read_once(root):
    """Every snapshot has been read, and none by two passes."""
    memory, ledger = Memory.open(root), Ledger(Repository(root))
    assert not list(ledger.unread())
    # The parts of a proposal that was decided claim by claim share their reads, and their order.
    records = (Record.load(ledger, proposal.id) for proposal in memory.proposals("all"))
    passes = {record.order: record.reads for record in records}
    reads = Counter(citation for read in passes.values() for citation in read)
    assert not [citation for citation, times in reads.items() if times > 1]
