"""`minne forget`: preview, erase, and check by scanning."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date

from minne_git.errors import MinneError
from minne_git.forget.erase import finish_forget, require_git_at_rest, schedule_forget
from minne_git.forget.files import WholeFolder
from minne_git.forget.proof import scan
from minne_git.forget.receipt import Receipt, preview
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.erasers.phrases import TextEraser, phrase_of
from minne_git.formats.erasers.snapshots import SnapshotEraser, digest_of, page_key
from minne_git.formats.snapshots import Snapshot
from minne_git.proposals.choices import SavedChoices
from minne_git.proposals.stack import open_stack
from minne_git.repo.history import read_history
from minne_git.repo.ledger import SYNCED_LEDGER, Ledger
from minne_git.repo.objects import objects_without
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.repo.tombstones import Tombstone, is_copy_of
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.text.dates import parse_time
from minne_git.text.strings import without_terminal_codes

_PASS_PATIENCE = 30  # Seconds. The watcher's pass is usually over by then.


def forget(
    repo: Repository,
    settings: Settings,
    index: Index,
    *,
    citations: Sequence[str],
    text: str | None,
    day: date | None,
    dry_run: bool,
) -> Receipt:
    text = text and without_terminal_codes(text)
    # No pass may run: it would propose what it had read before the forget.
    with repo.exchanging(), repo.passing(patience=_PASS_PATIENCE), repo.writing():
        require_git_at_rest(repo)
        Sources(repo).catch_up()
        with open_stack(repo):
            tombstone = _tombstone(repo, citations, text, day)
        eraser, clean = tombstone.eraser(text), set[str]()
        if text is not None:
            clean = objects_without(repo, eraser.may_hold)
        history = read_history(repo, eraser, clean)
        saved = SavedChoices(settings.state_folder(create=False))
        plan = preview(repo, tombstone, history, text)
        plan = replace(plan, choices=len(saved.load()) - len(saved.without(history.eraser.holds)))
        if dry_run:
            return plan
        if isinstance(eraser, TextEraser):
            tombstone = replace(tombstone, other_forms=list(map(asdict, eraser.other_forms)))
        schedule_forget(repo, [tombstone])
        deleted = finish_forget(repo, settings, index, history)
        found = scan(repo, settings.state_folder(create=False), eraser, clean)
    return replace(
        plan,
        erased=True,
        files=tuple(map(eraser.path, plan.files)),
        lines=(),
        longer_words=(),
        deleted_objects=deleted,
        scanned_files=found.files,
        scanned_objects=found.objects,
        left=tuple(found.left),
        unread=tuple(found.unread),
    )


def allow(repo: Repository, text: str) -> bool:
    """Stop masking a forgotten phrase in what arrives. Say whether it was being masked."""
    text = without_terminal_codes(text)
    phrase_of(text)  # Refuses what could never have been forgotten.
    with repo.writing():
        ledger = Ledger(repo)
        erasers = ((tombstone, tombstone.eraser()) for tombstone in Tombstone.in_force(ledger))
        matching = [
            tombstone
            for tombstone, eraser in erasers
            if isinstance(eraser, TextEraser) and eraser.phrase.is_all_of(text)
        ]
        _require_pushed(repo, matching)
        for tombstone in matching:
            tombstone.lift(ledger)
        ledger.save("Let a forgotten phrase in again")
    return bool(matching)


def _require_pushed(repo: Repository, tombstones: list[Tombstone]) -> None:
    """Refuse to lift a forget that was never pushed, as a pull would bring the text back."""
    if (synced := repo.ref(SYNCED_LEDGER)) and repo.remotes():
        pushed = Tombstone.every(Ledger.at(repo, synced))
        if any(tombstone not in pushed for tombstone in tombstones):
            raise MinneError(
                "that forget has not been pushed, so the remote would bring the old text back",
                hint="run `minne push`, and then allow it",
            )


def _tombstone(
    repo: Repository, citations: Sequence[str], text: str | None, day: date | None
) -> Tombstone:
    if [bool(citations), text is not None, day is not None].count(True) != 1:
        raise MinneError("say what to forget", hint="give citations, or a text, or a day")
    if text is not None:
        return text_tombstone(text)
    return day_tombstone(repo, day) if day else citation_tombstone(repo, citations)


def text_tombstone(text: str) -> Tombstone:
    return Tombstone(phrase=asdict(phrase_of(text)))


def day_tombstone(repo: Repository, day: date) -> Tombstone:
    """Make a tombstone for a day. Its expired snapshots count too, as pages may quote them."""
    return _for_snapshots(repo, Ledger(repo).captured_on(str(day)), day=str(day))


def citation_tombstone(repo: Repository, written: Iterable[str]) -> Tombstone:
    ledger = Ledger(repo)
    return _for_snapshots(repo, [c for text in written for c in _named(repo, ledger, text)])


def local_tombstone(repo: Repository, tombstone: Tombstone) -> Tombstone | None:
    """Make a tombstone for what only this machine has of another's: copies, or that day."""
    if tombstone.phrase:
        return None
    digests, asked = set(tombstone.snapshots.values()), parse_time(tombstone.time)
    more = [
        snapshot.citation
        for snapshot in _every_snapshot(repo)
        if str(snapshot.citation) not in tombstone.snapshots
        if (snapshot.citation.day == tombstone.day and snapshot.time <= asked)
        or is_copy_of(snapshot.text, digests)
    ]
    return _for_snapshots(repo, more) if more else None


def _named(repo: Repository, ledger: Ledger, text: str) -> list[Citation]:
    """Return the snapshots that a citation or a source file's path names."""
    name = text.strip().strip("`").removeprefix(f"{repo.root}/").removeprefix("./")
    citation = Citation.parse(name)
    if not citation and not is_source(name):
        raise MinneError(
            f"`{text[:100]}` is no citation, such as sources/2026-08-17/1400-mail.md#3",
            hint="`minne search` shows citations; to forget words, use `minne forget --text`",
        )
    known = ledger.captured_on(name.split("/")[1])
    if not (found := [c for c in known if c == citation or c.path == name]):
        raise MinneError(f"there has never been a snapshot {name}", hint="see `minne search`")
    return found


def _for_snapshots(
    repo: Repository, citations: list[Citation], day: str | None = None
) -> Tombstone:
    sources = Sources(repo)
    digests = {str(c): digest_of(s.text) if (s := sources.snapshot(c)) else "" for c in citations}
    wanted = set(digests.values())
    copies = (snapshot for snapshot in _every_snapshot(repo) if is_copy_of(snapshot.text, wanted))
    digests |= {str(snapshot.citation): digest_of(snapshot.text) for snapshot in copies}
    # A dry run over every version of every page shows which have nothing else to say.
    trial = SnapshotEraser(digests)
    read_history(repo, trial)
    trial.erased_in(WholeFolder(repo.root))
    pages = {*map(page_key, trial.citing)} - {*map(page_key, trial.saying_more)}
    return Tombstone(snapshots=digests, day=day, pages=sorted(pages))


def _every_snapshot(repo: Repository) -> Iterator[Snapshot]:
    sources, ledger = Sources(repo), Ledger(repo)
    for day in {*sources.days(), *(name.rpartition("/")[2] for name in repo.refs(CAPTURES))}:
        for file in filter(None, map(sources.file, sources.paths(day, ledger))):
            yield from file.snapshots.values()
