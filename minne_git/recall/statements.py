"""The wiki's claims as they are in the folder now, in plain text that may leave the memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from minne_git.formats.claims import Claim
from minne_git.formats.secrets import mask
from minne_git.formats.views import SECTIONS
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import unescaped
from minne_git.pages.wiki import Subject, Wiki
from minne_git.repo.disk import Folder
from minne_git.repo.folder import is_inside


def folder_wiki(root: Path) -> Wiki:
    return Wiki(Folder(root, within="wiki/") if (root / "wiki").is_dir() else {})


def each_once(
    root: Path, wiki: Wiki, subjects: Iterable[Subject]
) -> Iterator[tuple[Subject, Claim]]:
    """Yield each claim with the page that it belongs to. It is over if any copy of it is."""
    found: dict[object, list[tuple[Subject, Claim]]] = {}
    for subject in (subject for subject in subjects if is_inside(root, subject.path)):
        for claim in subject.claims:
            original = wiki.original(claim) if claim.section in SECTIONS else None
            same = original[1] if original else claim
            key = same.id if same.citations else (subject.path, claim.line)
            found.setdefault(key, []).append((subject, claim))
    for copies in found.values():
        subject, claim = min(copies, key=_distance_from_home)
        # A line in a view is still there only if the owner has changed it, so its words count.
        reworded = (copy.text for _, copy in copies if copy.section in SECTIONS)
        is_over = any(copy.is_over for _, copy in copies)
        yield subject, replace(claim, text=next(reworded, claim.text), is_over=is_over)


def _distance_from_home(pair: tuple[Subject, Claim]) -> tuple[bool, bool, bool]:
    subject, claim = pair
    return claim.section in SECTIONS, subject.page.type == "daily", subject.page.type == "person"


def speaker_of(subject: Subject, claim: Claim, wiki: Wiki) -> str | None:
    """Return the full name of whoever said or owes it. On their own page, they are not named."""
    if person := wiki.subject(wiki.by_slug.get(claim.person, "")):
        return person.page.title
    if claim.speaker:
        return plain(claim.speaker)
    is_theirs = subject.page.type == "person" and claim.kind == "action"
    return subject.page.title if is_theirs else None


def plain(text: str) -> str:
    return mask(unescaped(unlinked(text)))[0]
