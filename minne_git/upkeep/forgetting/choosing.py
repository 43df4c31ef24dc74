"""From what the owner asked for to a tombstone that every machine can act on."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import date

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.erasing.by_snapshot import SnapshotEraser, digest_of, page_key
from minne_git.formats.erasing.by_text import phrase_of
from minne_git.formats.snapshots import Snapshot
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.repo.tombstones import Tombstone, is_copy_of
from minne_git.text.dates import parse_time
from minne_git.upkeep.forgetting.files import WholeFolder
from minne_git.upkeep.forgetting.history import read_history


def for_text(text: str) -> Tombstone:
    return Tombstone(phrase=asdict(phrase_of(text)))


def for_day(repo: Repository, day: date) -> Tombstone:
    """Its snapshots that have expired count too, since pages may quote them."""
    return _for_snapshots(repo, Ledger(repo).captured_on(str(day)), day=str(day))


def for_citations(repo: Repository, written: Iterable[str]) -> Tombstone:
    ledger = Ledger(repo)
    return _for_snapshots(repo, [c for text in written for c in _named(repo, ledger, text)])


def widened(repo: Repository, tombstone: Tombstone) -> Tombstone | None:
    """For another machine's tombstone, one for what only this machine has: copies, or that day."""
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
    """A citation, or a source file's path for all that it holds."""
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
