"""The tools that a model is offered, and running its calls. None deletes, renames or approves."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from minne_git.entries.draft import propose_entry
from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.entries import KINDS, TYPES
from minne_git.formats.pages import FOLDERS, INDEX, LOG, SCHEMA, SUBJECT_TYPES
from minne_git.formats.secrets import mask
from minne_git.markdown.quoting import without_private
from minne_git.models.chat import Tool
from minne_git.pages import revisions
from minne_git.pages.composer import add_lines
from minne_git.pages.draft import Draft, Refused, Shrinks, Written, refusal_for_a_model
from minne_git.proposals.changes import changes_to
from minne_git.proposals.flags import check_change
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, shorten

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}

MAX_RESULT_CHARACTERS = 40_000


def _tool(name: str, description: str, required: int, **properties: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": list(properties)[:required]}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    _tool("list_index", "List every page with its type, aliases and summary.", 0),
    _tool(
        "search_memory",
        "Find pages and this batch's snapshots that hold all the words. `word*` matches a prefix.",
        1,
        query=_TEXT,
        scope={"type": "string", "enum": ["all", "wiki", "sources"]},
        limit={"type": "integer"},
    ),
    _tool("read_page", "Read a page by path or title, or a snapshot by citation.", 1, path=_TEXT),
    _tool(
        "write_page",
        "Create a page, or change its summary. An empty summary follows the claims. `body` "
        "replaces the whole body, and is seldom needed. `date` is for a daily page.",
        3,
        type={"type": "string", "enum": list(FOLDERS)},
        title=_TEXT,
        summary=_TEXT,
        sources=_TEXTS,
        body=_TEXT,
        date=_TEXT,
        path=_TEXT,
        aliases=_TEXTS,
    ),
    _tool(
        "add_claims",
        "Add claims to a page's Timeline. Each ends with its citation in backticks. Start a "
        "decision with `**Decided:**`, a status with `**Status:**` and an action with "
        "`[ ] Owner:`. `section` is a chain of headings, for what belongs elsewhere on the page.",
        2,
        page=_TEXT,
        claims=_TEXTS,
        section=_TEXTS,
    ),
    _tool(
        "replace_claim",
        "Replace the one claim that holds the words `old`: when a fact has changed, an action is "
        "done, or to mend a flagged claim. An older claim stays on the page, marked.",
        3,
        page=_TEXT,
        old=_TEXT,
        new=_TEXT,
    ),
    _tool(
        "propose_entry",
        "Propose one standing rule or fact for the owner's agents. `user` (who they are, what they "
        "prefer) and `reference` (where something is) are one sentence. `project` (a decision or "
        "constraint) and `feedback` (how an agent should work) need `why` and `how`. Feedback also "
        "needs the owner's `correction`, quoted exactly, or two snapshots with the same slip. "
        "`update` names the entry to rewrite, and `new` says that a similar one is another rule.",
        3,
        type={"type": "string", "enum": list(TYPES)},
        text=_TEXT,
        sources=_TEXTS,
        why=_TEXT,
        how=_TEXT,
        correction=_TEXT,
        kind={"type": "string", "enum": list(KINDS)},
        project=_TEXT,
        applies_to=_TEXTS,
        update=_TEXT,
        new={"type": "boolean"},
    ),
    _tool(
        "append_log",
        "Say in a sentence what you did, or that nothing was worth keeping. Call it once, last.",
        1,
        message=_TEXT,
        **{"pass": _TEXT},
    ),
]
TIDYING_TOOLS = [
    *(tool for tool in TOOLS if tool["name"] in ("read_page", "add_claims", "append_log")),
    _tool(
        "condense_claims",
        "Replace 2 to 20 claims, each named by some of its words, with one that says the same. "
        "It inherits their citations.",
        3,
        page=_TEXT,
        old=_TEXTS,
        new=_TEXT,
    ),
]


def checked_arguments(tools: Sequence[Tool], name: str, arguments: object) -> dict[str, Any]:
    schemas = {tool["name"]: tool["input_schema"] for tool in tools}
    if name not in schemas:
        raise Refused(f"there is no tool `{name}`", hint=f"use {', '.join(schemas)}")
    if not isinstance(arguments, Mapping):
        raise Refused("the arguments are not a JSON object")
    properties = schemas[name]["properties"]
    given = {key: value for key, value in arguments.items() if value is not None}
    if missing := [key for key in schemas[name]["required"] if key not in given]:
        raise Refused(f"`{missing[0]}` is required")
    for key, value in given.items():
        if key not in properties:
            raise Refused(f"`{name}` has no argument `{key}`", hint=f"use {', '.join(properties)}")
        if not _fits(value, properties[key]["type"]):
            raise Refused(f"`{key}` must be of type {properties[key]['type']}")
    return given


def _fits(value: object, kind: str) -> bool:
    if kind == "array":
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    return isinstance(value, {"integer": int, "boolean": bool}.get(kind, str))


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
        return for_model(tool(**checked))

    def unfinished(self) -> str | None:
        """Return why the batch cannot count as read, or None if it can."""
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
        is_new = not self.draft.find(arguments.get("path") or arguments["title"])
        with_views = is_new and arguments["type"] in SUBJECT_TYPES
        try:
            return self._report(self.draft.write_page(**arguments, with_views=with_views))
        except Shrinks as error:
            self._shrunk[self.draft.find(arguments.get("path") or arguments["title"])] = str(error)
            raise

    def _add_claims(self, page: str, claims: list[str], section: list[str] | None = None) -> str:
        return self._report(add_lines(self.draft, page, claims, (section or [])[:4]))

    def _replace_claim(self, page: str, old: str, new: str) -> str:
        return self._report(revisions.replace_claim(self.draft, page, old, new))

    def _condense_claims(self, page: str, old: list[str], new: str) -> str:
        return self._report(revisions.condense_claims(self.draft, page, old, new))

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
        """Yield what the owner's review would flag, while the model can still mend it."""
        files = self.draft.files
        for change in changes_to(path, files.base.get(path), files.get(path)):
            for flag in check_change(change, files.base, files, self.draft.fetch).flags:
                claim = shorten(one_line(change.text), 120)
                yield f"Flagged, because {flag.message}. Mend it with replace_claim: {claim}"


def page_list(draft: Draft, limit: int = MAX_RESULT_CHARACTERS - 100) -> str:
    """List the pages, one a line. If not all fit, those that the batch names come first."""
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


def for_model(text: str, limit: int = MAX_RESULT_CHARACTERS) -> str:
    """Mask and shorten text from the memory for a model. Hand-written pages were never masked."""
    text = mask(without_private(text))[0]
    return text if len(text) <= limit else text[:limit] + "\n[The rest is cut off.]"
