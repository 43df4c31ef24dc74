"""Proposals that write, retire and promote entries.

Nothing here commits hand edits, because an agent's call comes here too and may not move main.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from minne_git import clock
from minne_git.capture.privacy import Masking
from minne_git.entries.contradictions import are_two_bans, contradicts, may_contradict
from minne_git.entries.draft import EntryDraft
from minne_git.entries.place import Place, is_a_path
from minne_git.entries.request import EntryRequest, masked
from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.entries import (
    LOCAL,
    REASONED,
    Entry,
    is_entry,
    name_in,
    parts_of,
    read_entry,
    retired_by,
    with_decline,
)
from minne_git.formats.pages import PROFILE, read_page
from minne_git.formats.projects import Project
from minne_git.formats.secrets import MASK
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.draft import Draft, Refused
from minne_git.proposals.drafts import open_draft
from minne_git.proposals.record import Record, agent_as_writer, changed_pages
from minne_git.proposals.stack import open_stack
from minne_git.repo.admission import text_filter
from minne_git.repo.folder import entry_files
from minne_git.repo.repository import Repository
from minne_git.repo.shared_files import change_file, edit_file
from minne_git.search.sections import without_hidden_text
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, shorten

_RULES_PAGE = "Working rules"


@dataclass(frozen=True)
class Similar:
    name: str
    rule: str


@dataclass(frozen=True)
class Remembered:
    proposal: str | None  # None if the entry says this already, or if there are `similar` ones.
    path: str | None
    similar: tuple[Similar, ...] = ()
    redactions: int = 0
    applied: bool = False
    replaces: tuple[Similar, ...] = ()  # Entries that it contradicts. The proposal retires them.
    project: str = ""
    is_a_guess: bool = False  # Both rules may hold, so the replacement is never applied unseen.


@dataclass
class _Change:
    draft: Draft
    entries: EntryDraft
    proposal: str | None = None  # Set once the change is proposed, if it changed anything.


def remember(
    repo: Repository,
    request: EntryRequest,
    *,
    update: str | None,
    new: bool,
    supersedes: Sequence[str],
    agent: str | None,
    folder: str | None,
) -> Remembered:
    """Propose an entry. `folder` is where the caller works."""
    request = _admitted(repo, request)
    with _proposed_change(repo, agent) as change:
        entries = change.entries
        entry = _requested(entries, request, update, folder, in_project=bool(agent and not update))
        rule = _rule(entry)
        similar = [] if update or new or supersedes else entries.similar(entry)
        sure = [old for old in similar if contradicts(_rule(old), rule)]
        opposed = sure or [old for old in similar if may_contradict(_rule(old), rule)]
        if similar and not opposed:
            return _not_needed(entries, similar, entry, request)
        overturned = [old for old in opposed if _cannot_stand_beside(old, entry)][:1]
        names = [*supersedes, *(old.name for old in overturned)]
        entry = entries.write(entry, supersedes=names, taken=entry_files(repo.root))
    return replace(
        _written(entry),
        proposal=change.proposal,
        replaces=_in_brief(overturned),
        is_a_guess=bool(overturned and not sure),
    )


def remember_locally(
    repo: Repository, request: EntryRequest, *, update: str | None, new: bool, folder: str | None
) -> Remembered:
    """Write an entry into the folder that git ignores. No proposal can hold it."""
    request = _admitted(repo, request)
    with repo.writing():
        everything = entry_files(repo.root)
        local = {path: data for path, data in everything.items() if path.startswith(LOCAL)}
        entries = EntryDraft(draft := open_draft(repo, local, []), by_owner=True)
        entry = replace(_requested(entries, request, update, folder, in_project=False), local=True)
        if similar := [] if update or new else entries.similar(entry):
            return _not_needed(entries, similar, entry, request)
        entry = entries.write(entry, taken=everything)
        edit_file(repo.root / LOCAL / ".gitignore", lambda _: b"*\n")
        for path, data in draft.files.changes.items():
            if data:
                change_file(repo.root / path, local.get(path), data)
    return replace(_written(entry), applied=True)


def _admitted(repo: Repository, request: EntryRequest) -> EntryRequest:
    """Filter the request's texts, before a title and a file's name are cut from them."""
    by_plugins, admitted = Masking.installed().text, text_filter(repo)
    return masked(request, lambda text: admitted(by_plugins(text)))


def _requested(
    entries: EntryDraft,
    request: EntryRequest,
    update: str | None,
    folder: str | None,
    *,
    in_project: bool,
) -> Entry:
    """Make the entry, tied to its project's repository if that is at hand.

    If `in_project`, it is for the project of `folder`, unless it says who the owner is.
    """
    if request.project and is_a_path(request.project) and (named := Place(request.project)).top:
        entry = entries.requested(replace(request, project=named.projects[0].name), update)
        return replace(entry, repository=named.projects[0].repository)
    entry, here = entries.requested(request, update), Place(folder) if folder else None
    if request.project is None:
        if not (in_project and here and here.top) or request.type == "user":
            return entry
        return replace(entry, project=here.projects[0].name, repository=here.projects[0].repository)
    is_here = here and here.top and entry.project and here.is_in(Project(entry.project).key)
    return replace(entry, repository=here.projects[0].repository if here and is_here else "")


def _rule(entry: Entry) -> str:
    return parts_of(entry.body).rule


def _cannot_stand_beside(old: Entry, new: Entry) -> bool:
    """An exception for one project or path leaves the wider rule standing. So does a second ban."""
    reach_alike = (bool(old.project), old.applies_to) == (bool(new.project), new.applies_to)
    return reach_alike and not are_two_bans(_rule(old), _rule(new))


def _not_needed(
    entries: EntryDraft, similar: list[Entry], entry: Entry, request: EntryRequest
) -> Remembered:
    if same := [old for old in similar if _is_unchanged_by(entries, old, entry, request)]:
        return Remembered(None, same[0].path)
    return Remembered(None, None, _in_brief(similar))


def _in_brief(entries: list[Entry]) -> tuple[Similar, ...]:
    rules = ((e.name, one_line(without_hidden_text(_rule(e)))) for e in entries)
    return tuple(Similar(name, shorten(rule, 300)) for name, rule in rules)


def _written(entry: Entry) -> Remembered:
    return Remembered(None, entry.path, redactions=entry.body.count(MASK), project=entry.project)


def retire(repo: Repository, names: Sequence[str]) -> str:
    files = entry_files(repo.root)
    if local := [path for name in names if (path := f"{LOCAL}{name_in(name)}.md") in files]:
        raise MinneError("a local entry is in no archive", hint=f"delete {local[0]} in the memory")
    with _proposed_change(repo) as change:
        for entry in {entry.name: entry for entry in map(change.entries.find, names)}.values():
            change.entries.retire(entry)
    if not change.proposal:
        raise MinneError("no entry was named", hint="`minne entries list` gives their names")
    return change.proposal


def promote(repo: Repository, name: str, to: str | None) -> str:
    """Put the rule on a page or in the profile, and retire the entry."""
    with _proposed_change(repo) as change:
        draft, entry = change.draft, change.entries.find(name)
        if entry.private:
            raise MinneError(
                f"{entry.name} is private, and agents can read pages and the profile",
                hint=f"first run `minne remember --update {entry.name} --visibility repo`",
            )
        place = to or (PROFILE if entry.type == "user" else entry.project or _RULES_PAGE)
        if caseless(place) in ("profile", PROFILE):
            text = draft.files.text(PROFILE).rstrip("\n") if PROFILE in draft.files else "# Profile"
            gap = "\n" if text.rpartition("\n")[2].startswith("- ") else "\n\n"
            draft.files.put_text(PROFILE, f"{text}{gap}- {_claim(entry)}\n")
        else:
            read = (c for c in entry.sources if (p := Citation.parse(c)) and draft.snapshot(p))
            claim = " ".join([_claim(entry), *(f"`{citation}`" for citation in read)])
            section = "Rules" if entry.type in REASONED else "Facts"
            draft.add_items(_page(draft, place, entry), {(section,): [claim]})
        change.entries.retire(entry)
    assert change.proposal
    return change.proposal


def note_decline(repo: Repository, rejected: Record, reason: str | None) -> str | None:
    """Propose noting in an entry's Why line that its promotion was turned down.

    A declined retirement is noted too, if there is a reason to record.
    """
    before, after = rejected.trees(repo)
    paths = changed_pages(before, after)
    kept = (read_entry(path, before[path]) for path in retired_by(before, after, paths))
    names = [entry.name for entry in kept if entry and entry.type in REASONED]
    target = next((path for path in paths if not is_entry(path)), None)
    if not names or not (target or reason):
        return None
    page = read_page(after.get(target or ""))
    place = page.title if page else target
    what = f"promoting it to {as_plain_text(place)}" if place else "retiring it"
    what += f" ({as_plain_text(reason).rstrip('.')})" if reason else ""
    with _proposed_change(repo) as change:
        for entry in filter(lambda entry: entry.name in names, change.entries.visible()):
            change.entries.write(with_decline(entry, f"{clock.now():%Y-%m-%d}", what))
    return change.proposal


@contextmanager
def _proposed_change(repo: Repository, agent: str | None = None) -> Iterator[_Change]:
    with open_stack(repo) as stack:
        base = stack.restack()
        draft = open_draft(repo, base, [])
        yield (change := _Change(draft, EntryDraft(draft, by_owner=agent is None)))
        if changes := draft.finish("chat"):
            writer = "owner" if agent is None else agent_as_writer(agent)
            record = stack.propose_new(base, changes, writer, "chat", requested=agent is None)
            change.proposal = record.id


def _is_unchanged_by(entries: EntryDraft, old: Entry, new: Entry, request: EntryRequest) -> bool:
    """Say whether the update would change no more than the rule's case or full stop."""
    was, wanted = (parts_of(entry.body).rule for entry in (old, new))
    if one_line(caseless(was)).rstrip(".") == one_line(caseless(wanted)).rstrip("."):
        with suppress(Refused):
            rest = replace(request, text=request.text.replace(wanted, ""))
            return entries.requested(rest, old.name) == old
    return False


def _claim(entry: Entry) -> str:
    rule, why, how = parts_of(entry.body)
    scope = ", ".join(f"`{path}`" for path in entry.applies_to)
    about = {"Why": why, "How to apply": how, "Project": entry.project, "Applies to": scope}
    said = [
        rule,
        *(f"{label}: {text}" for label, text in (about | {"Until": entry.expires}).items() if text),
    ]
    sentences = (text if text.endswith(tuple(".!?。")) else f"{text}." for text in said)
    return one_line(unlinked(" ".join(sentences)))


def _page(draft: Draft, name: str, entry: Entry) -> str:
    if path := draft.find(name):
        return path
    if "/" in name or name.lower().endswith(".md"):
        raise MinneError(
            f"there is no page `{name[:200]}`",
            hint="give `profile`, or a title for a new page; `minne export` writes to other files",
        )
    type = "project" if name == entry.project else "topic"
    return draft.write_page(type, name, "Rules that began as entries.").path
