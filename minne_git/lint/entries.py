"""Memory entries: one rule or fact a file, named `<type>-<slug>.md`.

Links are not checked, because a link to an entry that nobody has written yet is legal.
"""

import re
from collections.abc import Iterable, Iterator

from minne_git.formats.entries import (
    CATALOG,
    HOW,
    KINDS,
    NOT_ENTRIES,
    SHARED,
    TYPES,
    WHY,
    update_catalog,
)
from minne_git.formats.pages import Files, Overlay, folder_of, is_hidden
from minne_git.formats.slugs import is_slug_character
from minne_git.lint.fields import Fields, check_file
from minne_git.lint.files import check_names
from minne_git.lint.findings import Finding, finding
from minne_git.markdown import frontmatter
from minne_git.markdown.links import file_stem
from minne_git.markdown.scan import fenced
from minne_git.text.dates import UnclearDate, parse_time


def check_entries(files: Files, paths: Iterable[str], home: str = "entries/") -> Iterator[Finding]:
    """Check the entries that lie directly in `home`. An archive below it is left alone."""
    for path in paths:
        name = file_stem(path)
        is_entry = path.endswith(".md") and name.lower() not in NOT_ENTRIES and not is_hidden(name)
        if is_entry and folder_of(path) == home:
            yield from _check_name(path)
            yield from check_file(path, files[path], _check_entry)


def check_folder(files: Files, home: str) -> list[Finding]:
    paths = [path for path in sorted(files) if folder_of(path) == home]
    return [*check_entries(files, paths, home), *check_names(paths, home)]


def _check_name(path: str) -> Iterator[Finding]:
    kind, _, slug = (name := file_stem(path)).partition("-")
    if kind not in TYPES:
        message = f"`{name}` should start with {'-, '.join(TYPES)}-"
        yield finding("entry_name_invalid", path, None, message)
    elif slug != slug.lower() or not all(part and _is_word(part) for part in slug.split("-")):
        message = f"`{name}` should go on in lower-case words joined by hyphens"
        yield finding("entry_name_invalid", path, None, message)


def _is_word(part: str) -> bool:
    return all(map(is_slug_character, part))


def _check_entry(fields: Fields) -> Iterator[Finding]:
    name = file_stem(fields.path)
    prefix, category = name.partition("-")[0], fields.text("category")
    yield from fields.require("title", "description", "category")
    yield from _check_optional(fields)
    if category:
        yield from fields.one_of("category", [kind.capitalize() for kind in TYPES])
    if prefix in TYPES and category.lower() in TYPES and category.lower() != prefix:
        message = f"the name says {prefix}, and the category says {category}"
        yield fields.report("entry_category_mismatch", "category", message)
        return  # Which shape the body should have is not known.
    slug, title = name.partition("-")[2], fields.text("title")
    if title.lower() == name.lower() or ("-" in slug and title == slug):
        message = "the title repeats the file name; state the rule instead"
        yield fields.report("entry_title_is_slug", "title", message)
    if (kind := prefix if prefix in TYPES else category.lower()) in TYPES:
        yield from check_body(fields.path, fields.content, kind)


def _check_optional(fields: Fields) -> Iterator[Finding]:
    for key, choices in (("kind", KINDS), ("visibility", ("private", *SHARED))):
        if fields.text(key).lower() not in choices:
            yield from fields.one_of(key, choices, "entry_field_invalid")
    for key in filter(fields.text, ("expires", "expiry")):
        try:
            parse_time(fields.text(key))
        except UnclearDate as error:
            yield fields.report("entry_field_invalid", key, f"{error}, so the entry never expires")


def check_body(path: str, text: str, kind: str) -> Iterator[Finding]:
    block, body = frontmatter.split(text)
    first = block.count("\n") + 1
    prose = "\n".join("code" if hidden else line for line, hidden in fenced(body.split("\n")))
    marker = r"(?m)^[ \t]*+(?:[-*] )?(\*\*(?:Why|How to apply):\*\*)"
    rule, *rest = re.split(marker, prose)
    markers = rest[::2]
    line = first + rule.count("\n") if markers else None
    problems = [] if rule.strip() else ["the body should open with the rule or the fact"]
    if kind in ("user", "reference"):
        problems += [f"a {kind} entry is one sentence, with no {found} line" for found in markers]
    else:
        said = {found for found, words in zip(markers, rest[1::2], strict=True) if words.strip()}
        problems += [f"the {m} line is missing or empty" for m in (WHY, HOW) if m not in said]
        if len(said) == 2 and markers[0] != WHY:
            problems.append(f"{WHY} should come before {HOW}")
    yield from (finding("entry_body_invalid", path, line or first, p) for p in problems)


def check_catalog(files: Files) -> Iterator[Finding]:
    update_catalog(fresh := Overlay(files))
    if fresh.changes:
        message = "the entries were edited since it was generated; `minne lint --fix` does it again"
        yield finding("catalog_stale", CATALOG, None, message)
