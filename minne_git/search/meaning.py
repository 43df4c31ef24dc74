"""Search by meaning. A vector has four bits a dimension to score by, and its signs to scan."""

import json
import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from minne_git.errors import MinneError
from minne_git.models.embedding import Embedder
from minne_git.notices import Progress
from minne_git.search import store
from minne_git.search.database import (
    UNEMBEDDED,
    Connection,
    get_meta,
    mark_changed,
    set_meta,
    writing,
)
from minne_git.search.filters import Condition
from minne_git.search.hits import Likeness
from minne_git.search.sections import Section, lines_of, passages_of, without_hidden_text
from minne_git.text.strings import count
from minne_git.text.words import POSSESSIVE, STOP_WORDS, words_in

Vectors = NDArray[np.float32]

_FOCUSED_SHARE = 0.6
_STEP = 0.335  # In standard deviations: the best even step for 16 levels of a normal variable.
_LEVELS = np.array([(byte // 16 - 7.5, byte % 16 - 7.5) for byte in range(256)], np.float32)

_PASSAGES_A_COMMIT = 64
# Models differ in how alike they find texts that share nothing. These measure it.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Add two eggs and stir until smooth.",
    "Interest on the loan is due quarterly.",
    "A compiler turns source code into instructions.",
)


def unit_rows(vectors: Iterable[Iterable[float]]) -> Vectors:
    """Scale rows to length 1, and pad them to a whole number of 64-bit words."""
    rows = np.array(vectors, np.float32)
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 64)))
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def put(db: Connection, model: str, digest: bytes, rows: Vectors) -> None:
    """Store one section's passages."""
    levels = np.clip(np.floor(rows * np.sqrt(rows.shape[1]) / _STEP) + 8, 0, 15).astype(np.uint8)
    codes = levels[:, 0::2] * 16 + levels[:, 1::2]
    db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (model, digest, codes.tobytes()))
    db.execute("REPLACE INTO signs VALUES (?, ?, ?)", (model, digest, _signs(rows).tobytes()))


def likenesses(
    db: Connection, model: str, ids: Iterable[int], asked: Vectors, unrelated: float
) -> dict[int, Likeness]:
    """Compare the sections with a question.

    `asked` ends with the whole question, and may begin with the question less its names.
    `unrelated` is the cosine that this model gives texts with nothing in common.
    """
    rows = db.execute(
        "SELECT id, codes FROM sections CROSS JOIN vectors USING (digest) "
        "WHERE id IN (SELECT value FROM json_each(?)) AND model = ?",
        (json.dumps(list(ids)), model),
    ).fetchall()
    if not rows:
        return {}
    width = asked.shape[1]
    codes, starts = _stack([codes for _, codes in rows], width // 2)
    passages = _LEVELS.take(codes, axis=0).reshape(len(codes), width)
    lengths = np.sqrt(np.einsum("ij,ij->i", passages, passages))
    scaled = (np.einsum("ij,kj->ki", passages, asked) / lengths - unrelated) / (1 - unrelated)
    bests = np.maximum.reduceat(scaled, starts, axis=1)
    best = (_FOCUSED_SHARE * bests[0] + (1 - _FOCUSED_SHARE) * bests[-1]).tolist()
    focused, whole = scaled[0].tolist(), scaled[-1].tolist()
    found = {}
    for place, (start, end) in enumerate(pairwise([*starts, len(codes)])):
        own, mean = focused[start:end], sum(whole[start:end]) / (end - start)
        found[rows[place][0]] = Likeness(best[place], mean, own.index(max(own)))
    return found


class Scanner:
    """Finds near sections by the signs alone, which it keeps until the index changes."""

    def __init__(self) -> None:
        self._state: tuple[object, ...] = ()
        self._filter: Condition | None = None

    def nearest(
        self, db: Connection, model: str, query: Vectors, where: Condition, size: int
    ) -> list[int]:
        if (state := (model, get_meta(db, "sections"), get_meta(db, "vectors"))) != self._state:
            self._load(db, model, len(query))
            self._state, self._filter = state, None
        if where != self._filter:
            self._allowed = np.ones(len(self._owners), bool)
            if where.values:
                rows = db.execute(f"SELECT id FROM sections WHERE {where.sql}", where.values)
                self._allowed = np.isin(self._owners, [section_id for (section_id,) in rows])
            self._filter = where
        distances = np.zeros(len(self._owners), np.uint16)
        for column, word in zip(self._columns, _signs(query).view(np.uint64), strict=True):
            distances += np.bitwise_count(column ^ word)
        distances[~self._allowed] = farthest = len(query) + 1
        # Distances are small whole numbers, so counting them finds the cut without a sort.
        cut = int(np.searchsorted(np.bincount(distances).cumsum(), size * 4))
        near = np.flatnonzero(distances <= min(cut, farthest - 1))
        owners = self._owners[near[np.argsort(distances[near], kind="stable")]]
        return list(dict.fromkeys(owners.tolist()))[:size]

    def _load(self, db: Connection, model: str, width: int) -> None:
        rows = db.execute(
            "SELECT id, bits FROM sections CROSS JOIN signs USING (digest) WHERE model = ?",
            (model,),
        ).fetchall()
        bits, starts = _stack([bits for _, bits in rows], width // 8)
        ids = np.array([section_id for section_id, _ in rows], np.int64)
        self._owners = np.repeat(ids, np.diff([*starts, len(bits)]).astype(np.int64))
        self._columns = np.ascontiguousarray(bits.view(np.uint64).T)


def _signs(rows: Vectors) -> NDArray[np.uint8]:
    return np.packbits(rows >= 0, axis=-1)


def _stack(blobs: list[bytes], size: int) -> tuple[NDArray[np.uint8], list[int]]:
    """Return the blobs' rows of `size` bytes in one array, and where each blob starts."""
    starts, total = [], 0
    for blob in blobs:
        if not isinstance(blob, bytes) or not blob or len(blob) % size:
            raise sqlite3.DatabaseError("a vector has the wrong size")
        starts.append(total)
        total += len(blob) // size
    return np.frombuffer(b"".join(blobs), np.uint8).reshape(total, size), starts


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.scanner = Scanner()
        self._question = lru_cache(maxsize=16)(self._embed_question)

    @property
    def model(self) -> str:
        return self.embedder.name

    def adopt(self, db: Connection) -> str | None:
        """Make this the index's model. Returns a sentence if it takes over from another."""
        before = get_meta(db, "model")
        if before == self.model:
            return None
        rows = unit_rows(self.embedder.embed(_UNRELATED))
        cosines = rows @ rows.T
        unrelated = (cosines.sum() - cosines.trace()) / (len(rows) * (len(rows) - 1))
        with writing(db):
            self._drop_other_width(db, rows.shape[1])
            set_meta(db, "model", self.model)
            set_meta(db, "unrelated", json.dumps(min(float(unrelated), 0.95)))
        return f"The embedding model changed from {before} to {self.model}." if before else None

    def waiting(self, db: Connection) -> list[int]:
        """Return the sections without vectors: pages first, then the newest snapshots."""
        state = f"{self.model} {get_meta(db, 'sections')}"
        if get_meta(db, "embedded") == state:
            return []
        rows = db.execute(
            f"SELECT id FROM {UNEMBEDDED} ORDER BY number > 0, time DESC", (self.model,)
        ).fetchall()
        if not rows:
            set_meta(db, "embedded", state)
        return [section_id for (section_id,) in rows]

    def embed(self, db: Connection, ids: list[int], passages: int = _PASSAGES_A_COMMIT) -> int:
        """Embed the first sections, to about that many passages. Returns how many it took."""
        texts: dict[bytes, list[str]] = {}
        taken = 0
        while taken < len(ids) and sum(map(len, texts.values())) < passages:
            for _, section in store.load(db, [ids[taken]]).values():
                texts[store.digest_of(section)] = _passages(section)
            taken += 1
        if not texts:
            return taken
        rows = unit_rows(self.embedder.embed([t for own in texts.values() for t in own]))
        with writing(db):
            self._drop_other_width(db, rows.shape[1])
            # The model ran outside the lock, and what was erased meanwhile must not come back.
            present = {store.digest_of(s) for _, s in store.load(db, ids[:taken]).values()}
            for digest, own in texts.items():
                if digest in present:
                    put(db, self.model, digest, rows[: len(own)])
                rows = rows[len(own) :]
            mark_changed(db, "vectors")
        return taken

    def embed_all(self, db: Connection, progress: Progress) -> int:
        done, before = 0, None
        while waiting := self.waiting(db):
            if waiting == before:
                raise MinneError(
                    f"{self.model} keeps changing the width of its vectors",
                    hint="check `minne config embedding_model`",
                )
            before, total = waiting, done + len(waiting)
            while waiting:
                progress(done, total)
                taken = self.embed(db, waiting)
                done, waiting = done + taken, waiting[taken:]
        return done

    def question(self, db: Connection, text: str, everywhere: set[str]) -> Vectors:
        """Embed a question, and also without any name that is all over the memory."""
        words = without_hidden_text(text).split()
        kept = [w for w in words if not (w[0].isupper() and _bare(w) in everywhere)]
        tells = any(_bare(word) not in STOP_WORDS for word in kept)
        wordings = (" ".join(each) or "?" for each in (kept if tells else words, words))
        asked = self._question(*dict.fromkeys(wordings))
        if get_meta(db, f"width {self.model}") != str(asked.shape[1]):
            with writing(db):
                self._drop_other_width(db, asked.shape[1])
        return asked

    def understands(self, text: str) -> bool:
        """Say whether the model knows most of the words. Gibberish is near something too."""
        words = [word for word in words_in(text) if word not in STOP_WORDS]
        return 2 * sum(map(self.embedder.knows, words)) > len(words)

    def compare(self, db: Connection, ids: Iterable[int], question: Vectors) -> dict[int, Likeness]:
        return likenesses(db, self.model, ids, question, float(get_meta(db, "unrelated") or 0))

    def _embed_question(self, *wordings: str) -> Vectors:
        return unit_rows(self.embedder.embed(wordings, question=True))

    def _drop_other_width(self, db: Connection, width: int) -> None:
        """Drop vectors of another width, as when a server changes its model."""
        if get_meta(db, f"width {self.model}") != str(width):
            for table in ("vectors", "signs"):
                db.execute(f"DELETE FROM {table} WHERE model = ?", (self.model,))
            set_meta(db, f"width {self.model}", str(width))
            set_meta(db, "embedded", "")
            mark_changed(db, "vectors")
            self._question.cache_clear()


def backlog_note(model: str, waiting: int) -> str:
    return f"Not embedded with {model} yet, so found by keyword only: {count(waiting, 'section')}."


def _passages(section: Section) -> list[str]:
    lines = lines_of(section.prose)
    texts = ["\n".join(lines[run.start : run.stop]) for run in passages_of(lines)]
    # A page's line seldom names its subject. A snapshot's window would be in its every passage.
    if section.kind != "sources":
        return [f"{section.label[:300]}\n{text}" for text in texts]
    return [text or section.title or "?" for text in texts]


def _bare(word: str) -> str:
    return " ".join(words_in(POSSESSIVE.sub("", word)))
