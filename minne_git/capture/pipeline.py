"""The one way into `sources/`: exclude, mask, cap, drop what is known, append, commit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from minne_git.capture.item import Item
from minne_git.capture.known import Known
from minne_git.capture.near_duplicates import RecentWindows
from minne_git.capture.parts import PART_CHARACTERS, Part, pack, paragraphs
from minne_git.capture.privacy import MAX_LABEL_CHARACTERS, Exclusions, Masking
from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, day_of
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.projects import Project
from minne_git.formats.secrets import MASK
from minne_git.formats.slugs import app_slug
from minne_git.formats.snapshots import Snapshot, render_header, render_snapshot, source_path
from minne_git.formats.version import refuse_newer
from minne_git.markdown import frontmatter
from minne_git.markdown.quoting import cut_privately
from minne_git.repo.journal import Appended, Journal
from minne_git.repo.ledger import Ledger
from minne_git.repo.projects import project_of, top_of
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.settings import Settings
from minne_git.text.dates import YEARS, aware
from minne_git.text.strings import printable

if TYPE_CHECKING:
    from minne_git.capture.documents import Documents
    from minne_git.capture.file_dates import FileDates

MAX_SNAPSHOT_BYTES = 50_000
_LIKE_A_TURN = re.compile(r"\n(?=[^\W\d][^:\n]{0,60}: )")


@dataclass(frozen=True)
class Captured:
    """What became of one snapshot's worth of text. A turn that joined the last has no citation."""

    citation: str | None
    skipped: str | None = None  # Why nothing was stored.
    redactions: int = 0
    truncated: bool = False


class _Append:
    """What will be added to one source file."""

    def __init__(self, opening: str, highest: int, has_header: bool) -> None:
        self.opening, self.highest, self.has_header = opening, highest, has_header
        self.snapshots: list[Snapshot] = []
        self.hashes: set[str] = set()
        self.ends_in_a_turn = False


@contextmanager
def open_pipeline(
    repo: Repository, settings: Settings, masking: Masking | None = None
) -> Iterator["Pipeline"]:
    """Yield a pipeline. All that is added is on disk when the block ends.

    It is in git too, unless another command is writing, which then commits it.
    """
    masking = masking or Masking.installed()
    with repo.appending():
        refuse_newer(repo.root / POLICY_FILE)  # A watcher may have run since before an upgrade.
        pipeline = Pipeline(repo, settings, masking)
        yield pipeline
        pipeline.append()
        Sources(repo).commit_appended()


class Pipeline:
    def __init__(self, repo: Repository, settings: Settings, masking: Masking) -> None:
        self._sources = Sources(repo)
        self._ledger = Ledger(repo)  # It is never saved: the journal says what it is to learn.
        self._journal = Journal(repo)
        for appended in self._journal.waiting().values():
            appended.tell(self._ledger)
        self._withdrawn: list[Citation] = []
        self._masking = masking
        self._forgotten = self._ledger.forgotten()
        self._exclusions = Exclusions(settings)
        self._windows = RecentWindows(repo.private / "windows.json", self._sources.snapshot)
        # Two machines must never number the same file, so all but the first add their name.
        is_first = settings.policy().get("first_device", repo.device) == repo.device
        self._suffix = "" if is_first else f"-{repo.device}"
        self._files: dict[str, _Append] = {}
        self._restored: set[str] = set()
        self._known = Known(self._ledger)
        self._were_notes: dict[Path, bool] = {}
        self._projects: dict[str, Project] = {}

    def add(
        self, item: Item, found_at: datetime, *, cap: bool = False, dates: "FileDates | None" = None
    ) -> list[Captured]:
        """Add an item. One with no time takes it from `dates`, its file's, or else `found_at`.

        Text too long for one snapshot is split, or with `cap` cut short. An item that is refused
        with a MinneError leaves no trace, so the rest can still go in.
        """
        if reason := self._exclusions.reason(item):
            return [Captured(None, reason)]
        if item.time and item.time.year not in YEARS:
            raise MinneError(f"it is dated in the year {item.time.year}", hint="correct its date")
        raw, item = item, self._masking.clean(item)
        if not item.text.strip():
            return [Captured(None, "it is blank")]
        self._known.added = []
        if item.document:
            return self._add_document(item, found_at, dates)
        time = aware(item.time or (dates.written() if dates else found_at))
        was_a_note = bool(dates and self._was_a_note(dates.path))
        # An earlier release knew fewer kinds of secret, so it may have stored it with no mask.
        if not self._known.is_new_item(item) or was_a_note or self._known.had_unmasked(raw, item):
            return [Captured(None, "it was captured before")]
        if item.speaker:
            pieces = filter(str.strip, cut_privately(item.text.strip(), PART_CHARACTERS - 200))
            return [self._store_turn(item, piece.strip("\n"), time) for piece in pieces]
        # Two mails may differ in one number only, and both matter.
        is_a_view = not item.page and not item.id
        if is_a_view and (repeated := self._windows.repeats(item.app, item.window, item.text)):
            return [Captured(None, f"it nearly repeats {repeated}")]
        data = item.text.encode()
        if len(data) <= MAX_SNAPSHOT_BYTES:
            return [self._store(item, time)]
        if cap:
            text = data[:MAX_SNAPSHOT_BYTES].decode(errors="ignore")
            return [self._store(replace(item, text=text), time, truncated=True)]
        return [self._store(_part(item, part), time) for part in pack(paragraphs(item.text))]

    def append(self) -> None:
        texts = {path: self._rendered(path, file) for path, file in self._files.items()}
        with self._journal.appending(texts, {path: f.hashes for path, f in self._files.items()}):
            for path, data in texts.items():
                self._sources.append(path, data)
            withdrawn = list(map(str, self._withdrawn))
            self._journal.add(Appended(list(texts), self._known.learned, withdrawn))
        self._windows.save()

    def _rendered(self, path: str, file: _Append) -> bytes:
        text = file.opening + "".join(map(render_snapshot, file.snapshots))
        # Masked only now, so that an item is still known by the hash that it had the first time.
        return (self._forgotten.masked(path, text) if self._forgotten else text).encode()

    @cached_property
    def _documents(self) -> "Documents":
        from minne_git.capture.documents import Documents  # `minne capture` starts without it.

        return Documents(self._known, self._ledger, self._sources, self._withdrawn.extend)

    def _add_document(
        self, item: Item, found_at: datetime, dates: "FileDates | None"
    ) -> list[Captured]:
        stored = []
        # All its hashes are known first, so that each file that is appended to records them.
        for dated, new in list(self._documents.new_parts(item, found_at, dates)):
            time = aware(dated.time or found_at)
            parts = (part for part in pack(new) if part.text.strip())
            stored += [self._store(_part(dated, part), time) for part in parts]
        return stored or [Captured(None, "it was captured before")]

    def _was_a_note(self, path: Path) -> bool:
        """Say whether format 1 imported all of a file as a note, which is now read as turns."""
        from minne_git.capture import format1

        if path not in self._were_notes:
            self._were_notes[path] = format1.has_imported(
                path, self._masking.clean, self._known.has
            )
        return self._were_notes[path]

    def _store_turn(self, item: Item, words: str, time: datetime) -> Captured:
        # A line of this turn must not read as somebody else's.
        turn = f"{item.speaker}: " + _LIKE_A_TURN.sub("\n  ", words)
        file = self._file(self._path(item, time))
        last = file.snapshots[-1] if file.snapshots and file.ends_in_a_turn else None
        if (
            last is None
            or (last.window, last.url, last.page) != (item.window, item.url, item.page)
            or len(last.text) + len(turn) >= PART_CHARACTERS
        ):
            return self._store(replace(item, text=turn), time)
        redactions = turn.count(MASK)
        file.snapshots[-1] = replace(
            last, text=f"{last.text}\n{turn}", redactions=last.redactions + redactions
        )
        file.hashes.update(self._known.added)
        return Captured(None, None, redactions)

    def _store(self, item: Item, time: datetime, *, truncated: bool = False) -> Captured:
        if self._forgotten and self._forgotten.is_a_copy(item.text):
            return Captured(None, "you asked for it to be forgotten")
        path = self._path(item, time)
        redactions = sum(text.count(MASK) for text in (item.text, item.window, item.url or ""))
        file = self._file(path)
        file.highest += 1
        citation = Citation(path, file.highest)
        snapshot = Snapshot(
            citation,
            time,
            item.app,
            item.window,
            item.text,
            url=item.url,
            truncated=truncated,
            redactions=redactions,
            page=item.page,
            project=self._project(item),
        )
        if not file.has_header:
            file.opening += render_header(snapshot, item.bundle_id)
        file.has_header, file.ends_in_a_turn = True, bool(item.speaker)
        file.snapshots.append(snapshot)
        file.hashes.update(self._known.added)
        if not (item.document or item.id or item.speaker):
            self._windows.keep(snapshot)
        return Captured(str(citation), None, redactions, truncated)

    def _project(self, item: Item) -> Project | None:
        """Return the project of the item's folder, or of the repository that holds its file."""
        folder = item.folder
        if not folder and item.document and (file := Path(item.document)).is_absolute():
            folder = str(top_of(file.parent) or "")
        if not folder:
            return None
        if folder not in self._projects:
            found = project_of(folder.replace("\0", ""))
            name = printable(self._masking.text(found.name))[:MAX_LABEL_CHARACTERS]
            self._projects[folder] = replace(found, name=name)
        return self._projects[folder]

    def _path(self, item: Item, time: datetime) -> str:
        app, bundle_id = item.app, item.bundle_id
        if self._forgotten:
            app, bundle_id = self._forgotten.text(app), self._forgotten.text(bundle_id)
        return source_path(time, app_slug(app, bundle_id) + self._suffix)

    def _file(self, path: str) -> _Append:
        """Find where the file's numbering stands."""
        if path in self._files:
            return self._files[path]
        if day_of(path) not in self._restored:
            self._sources.restore(day_of(path), self._ledger)
            self._restored.add(day_of(path))
        found = self._sources.file(path) if self._sources.exists(path) else None
        highest = max(self._ledger.highest(path), found.highest if found else 0)
        has_header = bool(found and found.highest)
        self._files[path] = _Append(found.repair if found else "", highest, has_header)
        return self._files[path]


def _part(item: Item, part: Part) -> Item:
    continues = part.section and part.section != item.window
    window = f"{item.window} › {part.section}" if continues else item.window
    text = part.text
    # A writer reads each part by itself, and has to know whose words they are.
    author = frontmatter.lines_by_key(item.text[:PART_CHARACTERS]).get("author", "")[:300]
    if author and not text.startswith("---\n"):
        text = f"---\n{author}\n---\n\n{text}"
    return replace(item, text=text, window=printable(window)[:MAX_LABEL_CHARACTERS])
