"""Where a line came from, and the story of a page."""

from dataclasses import dataclass
from difflib import get_close_matches

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, cited_in
from minne_git.formats.entries import is_entry, read_entry
from minne_git.formats.pages import Files, Resolver, is_page
from minne_git.markdown import frontmatter
from minne_git.markdown.document import lines_in
from minne_git.repo.disk import Folder
from minne_git.repo.git import run_git
from minne_git.repo.repository import Repository, time_of
from minne_git.repo.sources import Sources
from minne_git.review.authorship import blame, record_behind, writer_of
from minne_git.review.evidence import Evidence, judge
from minne_git.review.messages import PROPOSAL, action_in, trailers
from minne_git.text.dates import stamp
from minne_git.text.encoding import NotText, decode
from minne_git.text.strings import count


@dataclass(frozen=True)
class Origin:
    path: str
    line: int
    text: str
    writer: str  # `owner` for a line that was written or reworded by hand.
    commit: str | None  # None if the line is not committed yet.
    written: str | None
    proposal: str | None
    kind: str | None
    approved_by: str | None
    applied: str | None
    evidence: tuple[Evidence, ...]
    expired: tuple[str, ...]  # Citations whose snapshot is no longer here.


@dataclass(frozen=True)
class Event:
    commit: str
    time: str
    action: str  # `applied`, `reverted` or `edited`.
    proposal: str | None
    summary: str


def why(repo: Repository, page: str, line: int | range | None) -> list[Origin]:
    """For one line of the page as it is in the folder, or else for those that say something."""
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
    commits = blame(repo, None, path) if path in repo.tree(repo.ref("HEAD")) else {}
    # An entry cites in its frontmatter, for all that it says.
    cited = entry.sources if (entry := read_entry(path, files[path])) else ()
    return [_origin(repo, path, n, lines[n], commits.get(n), cited) for n in wanted]


def story(repo: Repository, page: str | None, limit: int) -> list[Event]:
    """Main's own commits, newest first."""
    only = []
    if page:
        known = page if is_page(page) or is_entry(page) else find_page(repo.tree(repo.main), page)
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


def _origin(
    repo: Repository, path: str, number: int, text: str, commit: str | None, cited: tuple[str, ...]
) -> Origin:
    sources = Sources(repo)
    found = {c: (p := Citation.parse(c)) and sources.snapshot(p) for c in (*cited_in(text), *cited)}
    record = record_behind(repo, commit) if commit else None
    message = repo.commit(commit).message if commit else ""
    return Origin(
        path=path,
        line=number,
        text=text,
        writer=writer_of(repo, commit, text) if commit else "owner",
        commit=commit,
        written=stamp(time_of(repo.commit(commit).author)) if commit else None,
        proposal=next(iter(trailers(message, PROPOSAL)), None),
        kind=next(iter(trailers(message, "Minne-Pass")), None),
        approved_by=(record.approved_by or "owner") if record else None,
        applied=record.decided if record else None,
        evidence=tuple(e for s in found.values() if s for e in judge(text, [s]).evidence),
        expired=tuple(citation for citation, snapshot in found.items() if not snapshot),
    )


def _event(repo: Repository, commit_id: str) -> Event:
    commit = repo.commit(commit_id)
    action, proposal = action_in(commit.message)
    summary = commit.message.partition("\n")[0]
    return Event(commit_id, stamp(time_of(commit.committer)), action, proposal, summary)


def _lines_with_words(text: str) -> list[int]:
    """Return the numbers of the body's lines that are neither blank nor headings."""
    block, body = frontmatter.split(text)
    numbered = enumerate(lines_in(body), block.count("\n") + 1)
    return [number for number, line in numbered if line.text.strip() and not line.is_heading]
