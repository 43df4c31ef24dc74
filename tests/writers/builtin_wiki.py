"""Running the built-in writer over invented captures, and reading what it wrote."""

import re
from datetime import datetime

from minne_git.formats.citations import Citation
from minne_git.formats.pages import pages_in
from minne_git.formats.snapshots import Snapshot
from minne_git.formats.views import Bare
from minne_git.pages.draft import Draft
from minne_git.writers.builtin.rules import parse_rules
from minne_git.writers.builtin.writer import BuiltinWriter


class Wiki:
    """The real writer, draft and gate over files in memory. Each `read` is one pass."""

    def __init__(self, files=None, rules=()):
        self.files = {path: text.encode() for path, text in (files or {}).items()}
        self.snapshots = {}
        self.looks_back = True
        self._rules = parse_rules({"filing": list(rules)})

    def read(self, *captures):
        earlier = list(self.snapshots.values())
        batch = [self._store(**({"text": c} if isinstance(c, str) else c)) for c in captures]
        draft = Draft(
            dict(self.files),
            batch,
            has_source=lambda path: True,
            fetch=self.snapshots.get,
            earlier=lambda: earlier if self.looks_back else [],
            declined=list,
        )
        BuiltinWriter(48, self._rules).write(draft)
        self.files.update(draft.finish("sync"))
        return self

    def _store(self, text, app="Note", window="", day="2026-05-04", hour=9, url=None, to=None):
        path = f"sources/{day}/{hour:02}00-{app.lower().replace(' ', '-')}.md"
        citation = Citation(path, 1 + sum(known.path == path for known in self.snapshots))
        time = datetime.fromisoformat(f"{day}T{hour:02}:00Z")
        self.snapshots[citation] = Snapshot(citation, time, app, window, text, url, page=to)
        return self.snapshots[citation]

    @property
    def pages(self):
        return {page.title: page for page in pages_in(self.files).values()}

    def titles(self, *types):
        return {title for title, page in self.pages.items() if page.type in types}

    def quotes(self, title=None):
        pages = pages_in(Bare(self.files)).values()
        bodies = [page.body for page in pages if title in (None, page.title)]
        return re.findall(r"“(.*)”", "".join(bodies))


def said(text, app="Chat", **fields):
    return {"text": text, "app": app, **fields}


def minutes(day, text, title="Committee"):
    return said(text, "Notes", window=f"{title} {day}", day=day, url=f"file:///{day}.md")


def mail(sender, subject, body, **fields):
    text = f"From: {sender}\nTo: Per Olsen <per@example.org>\nSubject: {subject}\n\n{body}"
    return said(text, "Mail", window=subject, url="file:///inbox.mbox", **fields)
