"""Finding a claim that two machines both took, in different words."""

from collections.abc import Iterable

from minne_git.formats.pages import Changes, Files, Overlay, is_page, read_page
from minne_git.formats.views import Bare
from minne_git.proposals.messages import REWORDED, trailers
from minne_git.proposals.provenance import line_hashes
from minne_git.repo.repository import Repository
from minne_git.text.encoding import decode

Wording = tuple[str, str, str]  # A page, a line of it, and the line that is to take its place.


def rival_wordings(repo: Repository, ours: str, theirs: str) -> list[Wording]:
    """Return each such claim's page, with our line and theirs."""
    fork = repo.merge_base(ours, theirs)
    mine, other = (_rewordings(repo, tip, fork) for tip in (ours, theirs))
    trees = repo.tree(ours), repo.tree(theirs)
    found = []
    for path in filter(is_page, trees[0].differences(trees[1])) if mine or other else ():
        here, there = (_lines_by_hash(tree, path) for tree in trees)
        for proposed in sorted({*mine, *other}):
            a, b = mine.get(proposed, proposed), other.get(proposed, proposed)
            if a in here and a not in there and b in there and b not in here:
                found.append((path, here[a], there[b]))
    return found


def reworded(files: Files, wordings: Iterable[Wording]) -> Changes:
    result = Overlay(files)
    for path, old, new in wordings:
        if path in result:
            lines = decode(Bare(result)[path]).split("\n")
            result.put_text(path, "\n".join(new if line == old else line for line in lines))
    return result.changes


def _rewordings(repo: Repository, tip: str, fork: str | None) -> dict[str, str]:
    """Map the hash of each line that was reworded since the fork to that of its new wording."""
    pairs = (pair for c in repo.history(tip, since=fork) for pair in trailers(c.message, REWORDED))
    return {pair.split()[0]: pair.split()[-1] for pair in pairs}


def _lines_by_hash(files: Files, path: str) -> dict[str, str]:
    page = read_page(Bare(files).get(path))
    lines = page.body.split("\n") if page else []
    return {found: line for line in lines for found in line_hashes(line)}
