"""`minne todo`: who owes what."""

from dataclasses import dataclass
from pathlib import Path

from minne_git import clock
from minne_git.formats.claims import Claim
from minne_git.formats.pages import pages_in
from minne_git.formats.profile import read_owner
from minne_git.formats.slugs import name_key
from minne_git.pages.actions import due_date, has_lapsed
from minne_git.pages.wiki import Subject, Wiki
from minne_git.recall.statements import each_once, folder_wiki, plain, speaker_of
from minne_git.repo.disk import Folder


@dataclass(frozen=True)
class Action:
    text: str
    owner: str | None
    page: str
    title: str  # Of the page.
    date: str | None  # When it was said.
    due: str | None
    overdue: bool
    done: bool
    lapsed: bool  # Nobody has mentioned it for long.
    citation: str | None


def todo(root: Path, person: str | None, *, everything: bool) -> list[Action]:
    """List the open actions: the overdue, then those with a deadline, then the newest."""
    wiki = folder_wiki(root)
    claims = each_once(root, wiki, wiki.mentioning("[ ] ", "[x] ", "[X] "))
    actions = [
        _action(subject, claim, wiki)
        for subject, claim in claims
        if claim.kind == "action" and not claim.is_replaced
    ]
    if person:
        names = _names_for(person, root, wiki)
        actions = [action for action in actions if _is_one_of(action.owner or "", names)]
    actions.sort(key=lambda action: action.date or "", reverse=True)
    actions.sort(key=lambda action: (action.done, action.lapsed, not action.due, action.due or ""))
    return [action for action in actions if everything or not (action.done or action.lapsed)]


def _action(subject: Subject, claim: Claim, wiki: Wiki) -> Action:
    due = due_date(claim)
    return Action(
        text=plain(claim.text),
        owner=speaker_of(subject, claim, wiki),
        page=subject.path,
        title=plain(subject.page.title),
        date=claim.date or None,
        due=due.isoformat() if due else None,
        overdue=bool(due and due < clock.now().date() and not claim.is_over),
        done=claim.is_over,
        lapsed=not claim.is_over and has_lapsed(claim, wiki.latest_day),
        citation=next(iter(claim.citations), None),
    )


def _names_for(person: str, root: Path, wiki: Wiki) -> set[str]:
    """Return the keys of a name, of the title that it is an alias of, and for `me` the owner's."""
    names = {key := name_key(person)}
    if key == "me":
        names.update(read_owner(Folder(root)).names)
    for page in pages_in(wiki.files).values():
        if page.type == "person" and key in map(name_key, page.aliases):
            names.add(name_key(page.title))
    return names - {""}


def _is_one_of(owner: str, names: set[str]) -> bool:
    """Say whether a name is the owner's, or a part of it."""
    words = set(name_key(owner).split("-"))
    return any(words.issuperset(name.split("-")) for name in names)
