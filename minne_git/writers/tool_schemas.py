"""The tools that a model is offered. None deletes, renames or approves."""

from collections.abc import Mapping, Sequence
from typing import Any

from minne_git.formats.entries import KINDS, TYPES
from minne_git.formats.pages import FOLDERS
from minne_git.models.chat import Tool
from minne_git.writers.gate import Refused

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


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
        "Create a page, or change its summary. `body` replaces the whole body, so give it for a "
        "new page only. `date` is for a daily page.",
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
        "Add list items to a page and leave the rest alone. Each claim ends with its citation in "
        'backticks. `section` is a chain of headings, such as ["Timeline", "2026-08-17"].',
        2,
        page=_TEXT,
        claims=_TEXTS,
        section=_TEXTS,
    ),
    _tool(
        "replace_claim",
        "Replace the one claim that holds the words `old`, when a fact has changed or to mend a "
        "flagged claim. An older claim stays on the page as dated history.",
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
