"""How far a memory's index is behind. Finding out builds nothing and loads no model."""

import sqlite3
from dataclasses import dataclass, replace
from typing import Literal

from minne_git.repo.repository import Repository
from minne_git.search import embedders, freshness
from minne_git.search.database import (
    UNEMBEDDED,
    Connection,
    Database,
    OutdatedIndex,
    get_meta,
    is_damage,
)
from minne_git.settings import Settings


@dataclass(frozen=True)
class IndexState:
    state: Literal["missing", "busy", "outdated", "unusable", "built"] = "missing"
    sections: int = 0
    changed_files: int = 0  # Those that the next search will read first.
    unembedded: int = 0
    model: str | None = None  # The one that has embedded the rest.
    keyword_only: str | None = None  # Why nothing can be embedded, if that is so.

    @property
    def has_backlog(self) -> bool:
        """Whether there is anything to embed, and the means to do it."""
        if self.keyword_only or self.state == "busy":
            return False
        return self.state != "built" or bool(self.changed_files or self.unembedded)


def index_state(repo: Repository, settings: Settings) -> IndexState:
    choice = embedders.chosen(settings)
    found = IndexState(keyword_only=embedders.obstacle(choice))
    database = Database(settings.state_folder(create=False))
    if not database.file.exists():
        return found
    try:
        with database.peeking() as db:
            (sections,) = db.execute("SELECT count(*) FROM sections").fetchone()
            changed = len(freshness.find_changes(db, repo).files)
            found = replace(found, state="built", sections=sections, changed_files=changed)
            if found.keyword_only:
                return found
            # An index from before the choice was recorded is taken to follow it.
            is_chosen = get_meta(db, "choice") in ("", embedders.fingerprint(choice))
            model = get_meta(db, "model") if is_chosen else ""
            return replace(found, model=model or None, unembedded=_unembedded(db, model))
    except OutdatedIndex:
        return replace(found, state="outdated")
    except sqlite3.DatabaseError as error:
        return replace(found, state="unusable" if is_damage(error) else "busy")


def _unembedded(db: Connection, model: str) -> int:
    if get_meta(db, "embedded") == f"{model} {get_meta(db, 'sections')}":
        return 0
    return int(db.execute(f"SELECT count(*) FROM {UNEMBEDDED}", (model,)).fetchone()[0])
