"""Search by meaning: embedding what the index lacks, and comparing a question with it."""

import json
from collections.abc import Iterable
from functools import lru_cache

from minne_git.callbacks import Progress
from minne_git.errors import MinneError
from minne_git.models.embedding import Embedder
from minne_git.search import indexing, vectors
from minne_git.search.database import Connection, fact, mark_changed, set_fact, writing
from minne_git.search.documents import Section, concealed
from minne_git.search.passages import lines_of, passages_of
from minne_git.search.ranking import Likeness
from minne_git.search.vectors import Scanner, Vectors
from minne_git.text.strings import count
from minne_git.text.words import POSSESSIVE, STOP_WORDS, words_in

_PASSAGES_A_COMMIT = 64
# Models differ in how alike they find texts that share nothing. These measure it.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Add two eggs and stir until smooth.",
    "Interest on the loan is due quarterly.",
    "A compiler turns source code into instructions.",
)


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
        before = fact(db, "model")
        if before == self.model:
            return None
        rows = vectors.unit_rows(self.embedder.embed(_UNRELATED))
        cosines = rows @ rows.T
        unrelated = (cosines.sum() - cosines.trace()) / (len(rows) * (len(rows) - 1))
        with writing(db):
            self._drop_other_width(db, rows.shape[1])
            set_fact(db, "model", self.model)
            set_fact(db, "unrelated", json.dumps(min(float(unrelated), 0.95)))
        return f"The embedding model changed from {before} to {self.model}." if before else None

    def waiting(self, db: Connection) -> list[int]:
        """Sections without vectors: pages first, then the newest snapshots."""
        state = f"{self.model} {fact(db, 'sections')}"
        if fact(db, "embedded") == state:
            return []
        rows = db.execute(
            "SELECT id FROM sections WHERE NOT EXISTS (SELECT 1 FROM signs "
            "WHERE model = ? AND signs.digest = sections.digest) ORDER BY number > 0, time DESC",
            (self.model,),
        ).fetchall()
        if not rows:
            set_fact(db, "embedded", state)
        return [section_id for (section_id,) in rows]

    def embed(self, db: Connection, ids: list[int], passages: int = _PASSAGES_A_COMMIT) -> int:
        """Embed the first sections, to about that many passages. Returns how many it took."""
        texts: dict[bytes, list[str]] = {}
        taken = 0
        while taken < len(ids) and sum(map(len, texts.values())) < passages:
            for _, section in indexing.load(db, [ids[taken]]).values():
                texts[indexing.digest_of(section)] = _passages(section)
            taken += 1
        if not texts:
            return taken
        rows = vectors.unit_rows(self.embedder.embed([t for own in texts.values() for t in own]))
        with writing(db):
            self._drop_other_width(db, rows.shape[1])
            # The model ran outside the lock, and what was erased meanwhile must not come back.
            present = {indexing.digest_of(s) for _, s in indexing.load(db, ids[:taken]).values()}
            for digest, own in texts.items():
                if digest in present:
                    vectors.put(db, self.model, digest, rows[: len(own)])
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
        """A name that is all over the memory drowns what is asked, so ask without it too."""
        words = concealed(text).split()
        kept = [w for w in words if not (w[0].isupper() and _bare(w) in everywhere)]
        tells = any(_bare(word) not in STOP_WORDS for word in kept)
        wordings = (" ".join(each) or "?" for each in (kept if tells else words, words))
        asked = self._question(*dict.fromkeys(wordings))
        if fact(db, f"width {self.model}") != str(asked.shape[1]):
            with writing(db):
                self._drop_other_width(db, asked.shape[1])
        return asked

    def understands(self, text: str) -> bool:
        """A model gives gibberish a vector too, and something is always near it."""
        words = [word for word in words_in(text) if word not in STOP_WORDS]
        return 2 * sum(map(self.embedder.knows, words)) > len(words)

    def compare(self, db: Connection, ids: Iterable[int], question: Vectors) -> dict[int, Likeness]:
        return vectors.likenesses(db, self.model, ids, question, float(fact(db, "unrelated") or 0))

    def _embed_question(self, *wordings: str) -> Vectors:
        return vectors.unit_rows(self.embedder.embed(wordings, question=True))

    def _drop_other_width(self, db: Connection, width: int) -> None:
        """A server may put another model behind the same name."""
        if fact(db, f"width {self.model}") != str(width):
            for table in ("vectors", "signs"):
                db.execute(f"DELETE FROM {table} WHERE model = ?", (self.model,))
            set_fact(db, f"width {self.model}", str(width))
            set_fact(db, "embedded", "")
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
