"""Running a model's tool calls on the draft, and telling it in words how they went."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.pages import INDEX, LOG, SCHEMA
from minne_git.formats.secrets import mask
from minne_git.markdown.quoting import without_private
from minne_git.models.chat import Tool
from minne_git.review.checking import check_change
from minne_git.review.claims import changes_to
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, shorten
from minne_git.writers import revising
from minne_git.writers.draft import Draft, Written
from minne_git.writers.earning import propose_entry
from minne_git.writers.gate import Refused, Shrinks, refusal_for_a_model
from minne_git.writers.tool_schemas import TOOLS, checked_arguments

MAX_RESULT_CHARACTERS = 40_000


@dataclass(frozen=True)
class Result:
    text: str
    is_error: bool = False


class Toolbox:
    def __init__(self, draft: Draft, tools: Sequence[Tool] = TOOLS) -> None:
        self.tools = tools
        self.draft = draft
        self._logged = False
        self._shrunk: dict[str | None, str] = {}
        self._refusal: str | None = None

    def call(self, name: str, arguments: object) -> Result:
        try:
            return Result(self.run(name, arguments))
        except MinneError as error:
            if name not in ("list_index", "search_memory", "read_page"):
                self._refusal = str(error)
            return Result(refusal_for_a_model(error), True)

    def run(self, name: str, arguments: object) -> str:
        """As `call`, but a refusal is raised."""
        checked = checked_arguments(self.tools, name, arguments)
        tool: Callable[..., str] = getattr(self, f"_{name}")
        return shown(tool(**checked))

    def unfinished(self) -> str | None:
        """Why the batch cannot count as read, if it cannot."""
        if self._shrunk:
            return next(iter(self._shrunk.values()))
        if self.draft.files.changes:
            return None
        if self._refusal:
            return f"every write was refused, the last because {self._refusal}"
        return None if self._logged else "it neither wrote a page nor logged that none was needed"

    def _list_index(self) -> str:
        return page_list(self.draft)

    def _search_memory(self, query: str, scope: str = "all", limit: int = 10) -> str:
        texts: dict[str, str] = {}
        if scope != "sources":
            pages = self.draft.pages.items()
            texts |= {
                path: f"{p.title}\n{p.summary}\n{without_private(p.body)}" for path, p in pages
            }
        if scope != "wiki":
            texts |= {str(snapshot.citation): snapshot.text for snapshot in self.draft.batch}
        words = re.findall(r"(\w+)(\*?)", caseless(query))[:30]
        patterns = [re.compile(rf"\b{word}" + ("" if star else r"\b")) for word, star in words]
        hits = [
            f"{name}: {shorten(next(filter(patterns[0].search, folded.splitlines())), 200)}"
            for name, text in texts.items()
            if patterns and (folded := caseless(text)) and all(p.search(folded) for p in patterns)
        ]
        return "\n".join(hits[: min(max(limit, 1), 25)]) or "Nothing matches."

    def _read_page(self, path: str) -> str:
        citation = Citation.parse(path)
        if citation and (snapshot := self.draft.snapshot(citation)):
            return snapshot.text
        found = path if path in (INDEX, LOG, SCHEMA) else self.draft.find(path)
        if not found or found not in self.draft.files:
            raise Refused(f"there is no page or snapshot `{path}`", hint="call list_index")
        return self.draft.files.text(found)

    def _write_page(self, **arguments: Any) -> str:
        try:
            return self._report(self.draft.write_page(**arguments))
        except Shrinks as error:
            self._shrunk[self.draft.find(arguments.get("path") or arguments["title"])] = str(error)
            raise

    def _add_claims(self, page: str, claims: list[str], section: list[str] | None = None) -> str:
        return self._report(self.draft.add_claims(page, {tuple(section or ())[:4]: claims}))

    def _replace_claim(self, page: str, old: str, new: str) -> str:
        return self._report(revising.replace_claim(self.draft, page, old, new))

    def _condense_claims(self, page: str, old: list[str], new: str) -> str:
        return self._report(revising.condense_claims(self.draft, page, old, new))

    def _propose_entry(self, **arguments: Any) -> str:
        return propose_entry(self.draft, **arguments)

    def _append_log(self, message: str, **_: str) -> str:
        self.draft.note, self._logged = message, True
        return "Logged."

    def _report(self, written: Written) -> str:
        self._shrunk.pop(written.path, None)
        flags = self._flags(written.path)
        return "\n".join([f"Wrote {written.path}.", *map(str, written.warnings), *flags])

    def _flags(self, path: str) -> Iterator[str]:
        """What the owner's review would flag, while there is still time to mend it."""
        files = self.draft.files
        for change in changes_to(path, files.base.get(path), files.get(path)):
            for flag in check_change(change, files.base, files, self.draft.fetch).flags:
                claim = shorten(one_line(change.text), 120)
                yield f"Flagged, because {flag.message}. Mend it with replace_claim: {claim}"


def page_list(draft: Draft, limit: int = MAX_RESULT_CHARACTERS - 100) -> str:
    """One line a page. If they do not all fit, those that the batch names come first."""
    text = caseless(" ".join(f"{snapshot.window} {snapshot.text}" for snapshot in draft.batch))
    words = set(re.findall(r"\w+", text))

    def relevance(path: str) -> tuple[float, bool, str]:
        page = draft.pages[path]
        names = (re.findall(r"\w+", caseless(name)) or [""] for name in (page.title, *page.aliases))
        named = max(len(words.intersection(name)) / len(name) for name in names)
        return -named * (page.type != "daily"), page.type == "daily", path

    rows = []
    for path in sorted(draft.pages, key=relevance):
        page = draft.pages[path]
        names = " / ".join([page.title, *page.aliases])
        rows.append(f"{path} ({page.type}) {names}: {shorten(without_private(page.summary), 160)}")
        limit -= len(rows[-1]) + 1
        if limit < 0:
            rows[-1] = f"…and {len(draft.pages) - len(rows) + 1} more; search_memory finds them."
            break
    return "\n".join(rows) or "The wiki has no pages yet."


def shown(text: str, limit: int = MAX_RESULT_CHARACTERS) -> str:
    """Text from the memory as a model may see it. Pages written by hand were never masked."""
    text = mask(without_private(text))[0]
    return text if len(text) <= limit else text[:limit] + "\n[The rest is cut off.]"
