"""`minne todo`: who owes what."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from minne_git import clock
from minne_git.formats.claims import Claim
from minne_git.formats.pages import pages_in
from minne_git.formats.profile import read_owner
from minne_git.formats.slugs import name_key
from minne_git.notices import Notify
from minne_git.pages.actions import due_date, has_lapsed
from minne_git.pages.wiki import Subject, Wiki
from minne_git.recall.projects import Scope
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


def todo(
    root: Path, person: str | None, notify: Notify, *, everything: bool, scope: Scope | None = None
) -> list[Action]:
    """List the open actions: the overdue, then those with a deadline, then the newest."""
    wiki = folder_wiki(root)
    claims = each_once(root, wiki, wiki.mentioning("[ ] ", "[x] ", "[X] "))
    actions = [
        _action(subject, claim, wiki)
        for subject, claim in claims
        if claim.kind == "action" and not claim.is_replaced
        if not scope or scope.has_claim(subject, claim)
    ]
    if person:
        people = _people(wiki, actions)
        names = _names_for(person, root, people)
        if not names or (names == {"me"} and not read_owner(Folder(root)).names):
            notify(_nobody_called(person, people))
        actions = [action for action in actions if name_key(action.owner or "") in names]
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


def _people(wiki: Wiki, actions: list[Action]) -> dict[str, list[str]]:
    """Map everyone who has a page or owes something to the spellings of their name."""
    people = {action.owner: [action.owner] for action in actions if action.owner}
    pages = (page for page in pages_in(wiki.files).values() if page.type == "person")
    return people | {page.title: [page.title, *page.aliases] for page in pages}


def _names_for(person: str, root: Path, people: dict[str, list[str]]) -> set[str]:
    """Return the keys of the names that `person` can mean."""

    def called(key: str, is_alike: Callable[[str, str], bool]) -> set[str]:
        return {
            name_key(name)
            for name, spellings in people.items()
            if key and any(_has_words(spelling, key, is_alike) for spelling in spellings)
        }

    key = name_key(person)
    if key == "me":
        own = (called(name, str.__eq__) for name in read_owner(Folder(root)).names)
        return {key}.union(*own)
    # Whole words go first, so that `Ann` is not also Anna.
    return called(key, str.__eq__) or called(key, str.startswith)


def _has_words(name: str, key: str, is_alike: Callable[[str, str], bool]) -> bool:
    words = name_key(name).split("-")
    return all(any(is_alike(word, part) for word in words) for part in key.split("-"))


def _nobody_called(person: str, names: Iterable[str]) -> str:
    if name_key(person) == "me":
        return "Minne does not know who you are. Write your name after `Name:` in profile.md."
    by_word = {word: name for name in names for word in name_key(name).split("-")}
    close = get_close_matches(name_key(person).partition("-")[0], by_word, n=1)
    guess = f" Did you mean {by_word[close[0]]}?" if close else ""
    return f"The wiki knows nobody called `{person}`.{guess}"
