"""Who wrote a line, what it rests on, and what has happened to a page."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.evidence.judge import Evidence, judge
from minne_git.formats.citations import Citation, cited_in
from minne_git.formats.claims import unticked
from minne_git.formats.entries import is_entry, read_entry
from minne_git.formats.index import EMPTY
from minne_git.formats.pages import INDEX, PROFILE, Files, Resolver, is_page, read_page
from minne_git.formats.profile import FIELD
from minne_git.formats.views import (
    bare,
    bare_text,
    identity_of,
    line_key,
    view_lines,
    without_old_quote,
)
from minne_git.markdown import frontmatter
from minne_git.markdown.document import lines_in
from minne_git.pages.moved import archive_moves
from minne_git.pages.wiki import claims_like
from minne_git.proposals.changes import MECHANICAL_KEYS, index_versions
from minne_git.proposals.messages import action_of, proposal_in, trailers
from minne_git.proposals.record import Record, cached_by_trees, changed_pages
from minne_git.repo.disk import Folder
from minne_git.repo.git import run_git
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository, time_of
from minne_git.repo.sources import Sources
from minne_git.repo.tree import Tree
from minne_git.text.dates import stamp
from minne_git.text.encoding import NotText, decode, decode_damaged
from minne_git.text.hashes import short_hash
from minne_git.text.strings import count

VIEW, OWNER = "view", "owner"


def blame(
    repo: Repository, commit: str | None, path: str, only: Container[int] | None = None
) -> dict[int, str]:
    """Return the commit that wrote each line, or `only` some, as of `commit` or of the folder.

    A commit that only linked, marked, ticked or restored a line did not write it.
    """
    rows = _blame_at(repo.root, commit, path) if commit else _blame(repo.root, None, path)
    authors = {}
    for number, (author, text) in rows.items():
        if only is None or number in only:
            while earlier := _earlier_author(repo, author, path, _key(text)):
                author = earlier
            authors[number] = author
    return authors


def _blame(root: Path, commit: str | None, path: str) -> dict[int, tuple[str, str]]:
    options = ("--porcelain", "--no-textconv", "--ignore-revs-file=", "-w")
    output = run_git(root, "blame", *options, *filter(None, [commit]), "--", path)
    rows = re.findall(r"(?m)^([0-9a-f]{40,64}) \d+ (\d+).*\n(?:[^\t].*\n)*\t(.*)", output)
    return {int(line): (author, text) for author, line, text in rows if author.strip("0")}


_blame_at = lru_cache(maxsize=512)(_blame)


def record_of_commit(repo: Repository, commit: str) -> Record | None:
    name = proposal_in(repo, commit)
    return Record.load(Ledger(repo), name) if name else None


def writer_of(repo: Repository, commit: str, line: str) -> str:
    record = record_of_commit(repo, commit)
    if record and set(record.edited) & set(line_hashes(line)):
        return "owner"
    named = trailers(repo.commit(commit).message, "Minne-Writer")
    return next(iter(named), record.writer if record else "owner")


def line_hashes(text: str) -> list[str]:
    lines = map(line_key, text.split("\n"))
    return [short_hash(line) for line in lines if line]


def lines_added(old: Tree, new: Tree) -> list[str]:
    """Return hashes of the lines of pages that `new` has and `old` does not."""
    added: list[str] = []
    for path in changed_pages(old, new):
        was, now = (
            page.body if (page := read_page(bare(tree.get(path)))) else "" for tree in (old, new)
        )
        added += sorted(set(line_hashes(now)) - set(line_hashes(was)))
    return added


def require_no_secret(text: str) -> None:
    from minne_git.formats.secrets import find_secrets

    if found := find_secrets(text):
        raise MinneError(f"your text seems to hold a secret ({found[0].kind})", hint="take it out")


def owners_lines_removed(repo: Repository, record: Record) -> list[tuple[str, int, str]]:
    """Return the path, number and text of each owner's line that a proposal removes."""
    before, after = record.trees(repo)
    found = []
    for path, lost in _losses(before, after).items() if not record.requested else ():
        authors = blame(repo, record.base, path, only=dict(lost)) if lost else {}
        for number, text in lost:
            if number not in authors or _is_owners(repo, authors[number], path, text):
                found.append((path, number, text))
    return found


@cached_by_trees
def _losses(before: Tree, after: Tree) -> dict[str, list[tuple[int, str]]]:
    moved = archive_moves(before, after, changed_pages(before, after))
    paths = (p for p in changed_pages(before, after) if p in before and p not in moved)
    losses = {path: list(_lost_lines(before[path], after.get(path, b""))) for path in paths}
    if INDEX in before:
        was, expected, now = index_versions(before, after)
        lost = set(_lost_lines(was, now)) - set(_lost_lines(was, expected))
        losses = {INDEX: [row for row in sorted(lost) if row[1] != EMPTY]} | losses
    return losses


def _is_owners(repo: Repository, commit: str, path: str, line: str) -> bool:
    if path == PROFILE and (field := FIELD.fullmatch(line)) and not field[2] and line[0] == "-":
        return False  # Filling in a blank such as `- Name:` loses no words.
    # Writers keep summaries current, adopted ones too. Only one that the owner rewrote is theirs.
    if line.startswith("summary:") and path not in repo.tree(repo.parent(commit)):
        return False
    return writer_of(repo, commit, line) == "owner"


def _lost_lines(old: bytes, new: bytes) -> Iterator[tuple[int, str]]:
    try:
        before, after = decode(old), decode(new)
    except NotText:
        yield 1, "(the whole file)"
        return
    lines, first = before.split("\n"), 0
    if read_page(old) and read_page(new):
        first = frontmatter.split(before)[0].count("\n")
        yield from ((number, lines[number - 1]) for number in _lost_keys(before, after))
    written, derived = set(after.split("\n")), view_lines(before)
    numbered = enumerate(lines[first:], first + 1)
    if gone := [(n, line) for n, line in numbered if line not in written and n not in derived]:
        kept = {line_key(line) for line in written} | {""}
        yield from ((n, line) for n, line in gone if line_key(line) not in kept)


def _lost_keys(before: str, after: str) -> Iterator[int]:
    old, new = (frontmatter.values(bare_text(text)) for text in (before, after))
    for key, field in frontmatter.parse(before).items():
        was, kept = (
            set(map(without_old_quote, frontmatter.as_list(v.get(key)))) for v in (old, new)
        )
        if key not in MECHANICAL_KEYS and was - kept - {""}:
            yield field.line


@dataclass(frozen=True)
class Origin:
    path: str
    line: int
    text: str
    writer: str  # `owner` for a line written or reworded by hand, `view` for a derived one.
    commit: str | None  # None if the line is not committed yet.
    written: str | None
    proposal: str | None
    kind: str | None
    approved_by: str | None
    applied: str | None
    evidence: tuple[Evidence, ...]
    expired: tuple[str, ...]  # Citations whose snapshot is no longer here.
    author: str | None = None  # Who wrote it by hand, if not this machine's owner.

    @property
    def written_by(self) -> str:
        return self.author or ("you" if self.writer == OWNER else self.writer)

    @property
    def approver(self) -> str:
        names = {OWNER: "you", "policy": "your `approval: auto` policy"}
        is_a_policy = (approver := self.approved_by or "").startswith("policy “")
        return f"your {approver}" if is_a_policy else names.get(approver, approver)


@dataclass(frozen=True)
class Event:
    commit: str
    time: str
    action: str  # `applied`, `reverted` or `edited`.
    proposal: str | None
    summary: str
    by: str | None = None  # Who approved or made it, if not this machine's owner.


def why(repo: Repository, page: str, line: int | range | None) -> list[Origin]:
    """Trace one line of a page as it is in the folder, or else every line with words."""
    files = Folder(repo.root)
    path = find_page(files, page)
    try:
        text = decode(files[path])
    except NotText as error:
        raise MinneError(f"cannot read {path}: {error}", hint=error.hint) from None
    lines = dict(enumerate(text.removesuffix("\n").split("\n"), 1))
    if isinstance(line, int) and line not in lines:
        raise MinneError(f"{path} has {count(len(lines), 'line')}", hint=f"run `minne why {path}`")
    wanted = [line] if isinstance(line, int) else _lines_with_words(text)
    if isinstance(line, range):
        wanted = [number for number in wanted if number in line]
    commits = _blame_in_folder(repo, files, path, lines)
    # An entry cites in its frontmatter, for all that it says.
    cited = entry.sources if (entry := read_entry(path, files[path])) else ()
    origins = (_line_origin(repo, path, n, lines[n], commits.get(n), cited) for n in wanted)
    derived = view_lines(text)
    return [_as_a_view(origin) if origin.line in derived else origin for origin in origins]


def _blame_in_folder(
    repo: Repository, files: Files, path: str, lines: dict[int, str]
) -> dict[int, str]:
    """As `blame`, but lines keep their history if the page, or one that they link, is renamed."""
    head = repo.tree(repo.ref("HEAD"))
    commits = blame(repo, None, path) if path in head else {}
    old = path if path in head else _former_path(head, files, path)
    if not old or (old == path and head[path] == files[path]):
        return commits
    old_lines = decode_damaged(head[old]).split("\n")
    authors = {_key(old_lines[n - 1]): c for n, c in blame(repo, repo.ref("HEAD"), old).items()}
    kept = {number: authors[_key(line)] for number, line in lines.items() if _key(line) in authors}
    return kept | commits


def _former_path(head: Tree, files: Files, path: str) -> str | None:
    """Return the path that a page has in git, if it has since been renamed in the folder."""
    gone = {
        p: _line_keys(head[p]) & _line_keys(files[path])
        for p in head
        if is_page(p) and p not in files
    }
    old = max(gone, key=lambda name: len(gone[name]), default=None)
    return old if old and 2 * len(gone[old]) >= len(_line_keys(head[old])) else None


def main_log(repo: Repository, page: str | None, limit: int) -> list[Event]:
    """Return main's own commits, newest first."""
    only = []
    if page:
        known = page if is_page(page) or is_entry(page) else find_page(repo.tree(repo.main), page)
        head, files = repo.tree(repo.main), Folder(repo.root)
        if known not in head and known in files:
            known = _former_path(head, files, known) or known
        only = ["--follow", "--", f":(literal){known}"]
    options = ("--first-parent", "-m", "--no-patch", "--format=%H", f"--max-count={limit}")
    commits = run_git(repo.root, "log", *options, repo.main, *only).split()
    return [_event(repo, commit) for commit in commits]


def find_page(files: Files, name: str) -> str:
    if found := Resolver(files).find(name):
        return found
    paths = [path for path in files if is_page(path)]
    close = get_close_matches(f"wiki/{name.lower().removeprefix('wiki/')}", paths, n=1, cutoff=0.7)
    hint = f"did you mean {close[0]}?" if close else "index.md lists the pages"
    raise MinneError(f"there is no page `{name}`", hint=hint)


def _line_origin(
    repo: Repository, path: str, number: int, text: str, commit: str | None, cited: tuple[str, ...]
) -> Origin:
    sources = Sources(repo)
    found = {c: (p := Citation.parse(c)) and sources.snapshot(p) for c in (*cited_in(text), *cited)}
    commit = commit and _before_it_moved(repo, commit, path, text)
    record = record_of_commit(repo, commit) if commit else None
    message = repo.commit(commit).message if commit else ""
    writer = writer_of(repo, commit, text) if commit else OWNER
    approver = _approver(repo, record) if record else None
    reworder = approver if record and record.reworded else None
    return Origin(
        path=path,
        line=number,
        text=text,
        writer=writer,
        author=_author(repo, commit, reworder) if commit and writer == OWNER else None,
        commit=commit,
        written=stamp(time_of(repo.commit(commit).author)) if commit else None,
        proposal=proposal_in(repo, commit) if commit else None,
        kind=next(iter(trailers(message, "Minne-Pass")), record.kind if record else None),
        approved_by=approver,
        applied=record.decided if record else None,
        evidence=tuple(e for s in found.values() if s for e in judge(text, [s]).evidence),
        expired=tuple(citation for citation, snapshot in found.items() if not snapshot),
    )


def _author(repo: Repository, commit: str, reworder: str | None) -> str | None:
    """Return who else wrote a line by hand. One that was reworded in review is its approver's."""
    if reworder:
        return None if reworder == OWNER else reworder
    author = repo.commit(commit).author
    return repo.somebody_else(author.name, author.email)


def _approver(repo: Repository, record: Record) -> str:
    """Return a policy, another person's name, or `owner` for this machine's owner."""
    approver = record.approved_by or OWNER
    if approver.startswith("policy"):
        return approver
    if approver == OWNER and record.exists(repo):  # Plain git merged it, or an earlier release.
        approver = _merged_by(repo.root, record.commit, repo.main)
    name, _, address = approver.rpartition(" <")
    return (name and repo.somebody_else(name, address.removesuffix(">"))) or OWNER


@lru_cache(maxsize=512)
def _merged_by(root: Path, commit: str, main: str) -> str:
    """Return who brought a commit into main: the author of its merge, or else its committer."""
    options = ("--ancestry-path", "--merges", "--format=%P%x00%an <%ae>", f"{commit}..{main}")
    parents, _, author = run_git(root, "log", *options).rpartition("\n")[2].partition("\0")
    if author and run_git(root, "rev-list", "--count", f"{parents.split()[0]}..{commit}") != "0":
        return author
    return run_git(root, "log", "--max-count=1", "--format=%cn <%ce>", commit)


def _before_it_moved(repo: Repository, commit: str, path: str, line: str) -> str:
    """Return the commit that wrote a claim, if the owner only moved it here from another page."""
    parent = repo.parent(commit)
    if not parent or not cited_in(line) or record_of_commit(repo, commit):
        return commit
    before, after = repo.tree(parent), repo.tree(commit)
    for other in (p for p in changed_pages(before, after) if p != path and p in before):
        if claims_like(before, other, line) and not claims_like(after, other, line):
            text = decode(before[other])
            lines, derived = dict(enumerate(text.split("\n"), 1)), view_lines(text)
            for number, author in blame(repo, parent, other).items():
                if number not in derived and identity_of(lines[number]) == identity_of(line):
                    return _before_it_moved(repo, author, other, line)
    return commit


def _event(repo: Repository, commit_id: str) -> Event:
    commit = repo.commit(commit_id)
    action, proposal = action_of(repo, commit_id)
    summary = commit.message.partition("\n")[0]
    record = Record.load(Ledger(repo), proposal) if proposal and action == "applied" else None
    by = _author(repo, commit_id, _approver(repo, record) if record else None)
    return Event(commit_id, stamp(time_of(commit.committer)), action, proposal, summary, by)


def _lines_with_words(text: str) -> list[int]:
    """Return the numbers of the body's lines that are neither blank nor headings."""
    block, body = frontmatter.split(text)
    numbered = enumerate(lines_in(body), block.count("\n") + 1)
    return [number for number, line in numbered if line.text.strip() and not line.is_heading]


def _earlier_author(repo: Repository, commit: str, path: str, key: str) -> str | None:
    """Return the commit that wrote a claim which was there before this one touched it."""
    source = repo.parent(commit)
    action, name = action_of(repo, commit)
    # A revert restores what the proposal removed, and the revert of that what it added.
    if name and not proposal_in(repo, commit):
        record = Record.load(Ledger(repo), name)
        if record and record.exists(repo) and key not in _line_keys(repo.tree(source).get(path)):
            source = record.base if action == "reverted" else record.commit
    if not source or not key or key not in _line_keys(repo.tree(source).get(path)):
        return None
    rows = _blame_at(repo.root, source, path).values()
    return next((author for author, text in rows if _key(text) == key), None)


@lru_cache(maxsize=512)
def _line_keys(data: bytes | None) -> frozenset[str]:
    return frozenset(map(_key, decode_damaged(data or b"").split("\n")))


def _key(line: str) -> str:
    return unticked(line_key(line))


def _as_a_view(origin: Origin) -> Origin:
    return replace(
        origin, writer=VIEW, proposal=None, kind=None, approved_by=None, applied=None, author=None
    )
