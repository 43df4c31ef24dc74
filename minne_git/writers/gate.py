"""The checks that every writer's every write passes before it lands in the draft."""

import re
from collections.abc import Callable

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, cited_in
from minne_git.formats.pages import Page, Resolver, is_page, read_page
from minne_git.formats.slugs import is_portable
from minne_git.lint.citations import HasSource
from minne_git.lint.findings import Finding, introduced
from minne_git.lint.wiki import lint_page
from minne_git.markdown.document import text_lines
from minne_git.text.strings import count

MAX_PAGE_BYTES = 2_000_000
_MAY_LOSE_LINES = 2
# Escapes and code spans are matched only to step over them.
_ACTIVE = re.compile(
    r"\\.|(?<!`)`[^`\n]+`(?!`)|(!\[(?!\[)[^\n]{0,200}|<(?:img|script|iframe|embed|object|video|audio"
    r"|source|link|style|svg|meta|form|\w+\s[^<>]{0,500}=)[^>\n]{0,200})",
    re.IGNORECASE,
)


class Refused(MinneError):
    """The write did not happen. A model is told why, and may try again."""


class Shrinks(Refused):
    """The new body lacks much of the old one, as when a reply was cut off."""


def refusal_for_a_model(error: MinneError) -> str:
    return f"Refused: {error}" + (f"\nNext: {error.hint}" if error.hint else "")


def check_path(path: str) -> None:
    parts = path.split("/")
    if not is_page(path) or len(parts) > 4 or not all(map(is_portable, parts)):
        raise Refused(f"{path!r} is not a page's path", hint="leave `path` out")


def check_write(
    path: str,
    old: bytes | None,
    new: bytes,
    resolver: Resolver,
    has_source: HasSource,
    may_cite: Callable[[Citation], bool],
) -> list[Finding]:
    """Return the page's warnings, or raise if the write would make the page worse."""
    if len(new) > MAX_PAGE_BYTES:
        raise Refused("the page would be larger than 2 MB", hint="start another page")
    before = lint_page(path, old, resolver, has_source) if old else []
    after = lint_page(path, new, resolver, has_source)
    if errors := introduced(before, after):
        raise Refused("\n".join(map(str, errors)), hint="mend this and write the page again")
    was, now = read_page(old), read_page(new)
    check_inert(_text(was), _text(now))
    for written in _citations(now) - _citations(was):
        citation = Citation.parse(written)
        if not citation or not may_cite(citation):
            raise Refused(
                f"{written} is not a snapshot that you read", hint="cite one that you did"
            )
    return [found for found in after if found.code != "citation_missing"]


def check_inert(old: str, new: str) -> None:
    """An injected model could leak a page in the address of an image."""
    was, now = ({found[1] for found in _ACTIVE.finditer(text) if found[1]} for text in (old, new))
    if active := now - was:
        raise Refused(
            f"`{min(active)}` would load or run something when the page is opened",
            hint="write plain text and links, with no images or HTML",
        )


def _text(page: Page | None) -> str:
    return f"{page.title}\n{page.summary}\n{page.body}" if page else ""


def _citations(page: Page | None) -> set[str]:
    return {*page.sources, *cited_in(page.body)} if page else set()


def check_not_shrunk(path: str, old_body: str, new_body: str) -> None:
    before, after = len(text_lines(old_body)), len(text_lines(new_body))
    if before - after > _MAY_LOSE_LINES:
        raise Shrinks(
            f"that body would cut {path} from {count(before, 'line')} to {after}",
            hint="use add_claims or replace_claim, which leave the rest of the page alone",
        )
