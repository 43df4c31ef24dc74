"""Markdown as inert HTML: no raw HTML, no image, and no link but to a page or the web."""

import re
from collections import Counter, deque
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import mistune
from markupsafe import Markup, escape
from mistune.core import BlockState, InlineState

from minne_git.formats.citations import INLINE, Citation
from minne_git.markdown.links import Link, find_links
from minne_git.web import wording
from minne_git.web.site import Addresses, heading_id

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME = re.compile(r"[^/#?]*:|//")
_WIKILINK = r"!?\[\[[^\[\]\n|]{1,500}(?:\|(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500})?\]\](?!\(http)"
_COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.DOTALL)
_PRIVATE = re.compile(r"</?private>", re.IGNORECASE)
_BULLET = re.compile(r"\A\s*[-*+] +")
_TASK = re.compile(r"\A((?:<p>)?)\[([ xX])\](?= )")
_CALLOUT = re.compile(r"\A<p>\[!(\w+)\][-+]? *(.*?)(?=\n|</p>)")
_SPACES = re.compile(r"[ \t]{200,}")  # They would take mistune quadratic time.

Resolve = Callable[[Link], str | None]


class Prose(mistune.HTMLRenderer):
    """Renders markdown.

    Without `resolve`, wikilinks are only labels, as pages may not exist yet.
    """

    def __init__(self, to: Addresses, path: str = "", resolve: Resolve | None = None) -> None:
        super().__init__(escape=True)
        self._to, self._path, self._resolve = to, path, resolve
        self._cited_on: dict[str, deque[int]] = {}
        self.mentions: Counter[str] = Counter()  # How often each page has been linked to.
        self._ids: Counter[str] = Counter()
        plugins = ["table", "strikethrough", "mark", "url", "footnotes"]
        self._markdown = mistune.create_markdown(renderer=self, plugins=plugins)
        inline = self._markdown.inline
        inline.register("wikilink", _WIKILINK, _wikilink, before="link", start_chars=("[", "!"))

    def body(self, text: str, first_line: int) -> Markup:
        for number, line in enumerate(text.split("\n"), first_line):
            for citation in INLINE.findall(line):
                self._cited_on.setdefault(citation, deque()).append(number)
        try:
            html = str(self._markdown(_SPACES.sub(" ", text)))
        except RecursionError:
            html = self.block_code(text)
        return Markup(html.replace("<table>", '<table tabindex="0">'))

    def line(self, text: str) -> Markup:
        """Render a claim as one line. Blocks are not read, since some would hide their text."""
        try:
            tokens = self._markdown.inline(_BULLET.sub("", _SPACES.sub(" ", text)).strip(), {})
            return Markup(self.render_tokens(tokens, BlockState()))
        except RecursionError:
            return escape(text)

    def render_token(self, token: dict[str, Any], state: BlockState) -> str:
        if token["type"] in ("table_cell", "table_head") and "attrs" in token:
            token["attrs"]["align"] = None  # An inline style, which the policy forbids.
        return super().render_token(token, state)

    def wikilink(self, link: Link, written: str) -> str:
        if written.startswith("!") and not (self._resolve and self._resolve(link)):
            return self._not_loaded(escape(link.target))
        return self._into_wiki(link, escape(link.shown))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        label = Markup(text) or escape(url)
        if title and not self._resolve:
            label += f" ({title})"
        if _WEB.match(url):
            anchor = '<a class="away" href="{0}" title="{0}" rel="noreferrer noopener">{1}</a>'
            return str(Markup(anchor).format(url, label))
        if _SCHEME.match(url):
            return str(Markup("{} ({})").format(label, unquote(url)))
        target, _, heading = unquote(url).partition("#")
        return self._into_wiki(Link(target, heading, "", 0), label)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self._not_loaded(Markup(self.link(text, url, title)))

    def codespan(self, text: str) -> str:
        citation = Citation.parse(text)
        if citation is None:
            return super().codespan(text)
        lines = self._cited_on.get(text)
        place = {"page": self._path, "line": lines.popleft()} if lines else {}
        app = citation.path.rpartition("/")[2][5:-3]
        anchor = Markup('<a class="cite" href="{}" title="{}">{} · {}</a>')
        address = self._to.snapshot(text, **place)
        return str(anchor.format(address, text, app, wording.day(citation.day)))

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        name = heading_id(Markup(text).striptags())
        self._ids[name] += 1
        unique = f"{name}.{self._ids[name]}" if self._ids[name] > 1 else name
        return super().heading(text, max(level, 2), id=unique)

    def list_item(self, text: str) -> str:
        return super().list_item(
            _TASK.sub(lambda box: box[1] + ("☐" if box[2] == " " else "☑"), text)
        )

    def block_quote(self, text: str) -> str:
        def titled(callout: re.Match[str]) -> str:
            return f"<p><strong>{callout[2] or callout[1].capitalize()}</strong><br>"

        return super().block_quote(_CALLOUT.sub(titled, text))

    def block_code(self, code: str, info: str | None = None) -> str:
        return f'<pre tabindex="0"><code>{escape(code)}</code></pre>\n'

    def block_html(self, html: str) -> str:
        shown = self.inline_html(html.strip())
        return f'<p class="markup">{shown}</p>\n' if shown else ""

    def inline_html(self, html: str) -> str:
        if self._resolve and _COMMENT.fullmatch(html):
            return ""
        marked = _PRIVATE.fullmatch(html)
        return f'<span class="private">{escape(html)}</span>' if marked else str(escape(html))

    def _into_wiki(self, link: Link, label: Markup) -> str:
        if not self._resolve:
            return str(Markup('<span class="name" title="{}">{}</span>').format(link.target, label))
        if path := self._resolve(link):
            self.mentions[path] += 1
            return str(
                Markup('<a href="{}">{}</a>').format(self._to.page(path, link.anchor), label)
            )
        return f'<span class="missing" title="There is no such page">{label}</span>'

    @staticmethod
    def _not_loaded(label: Markup) -> str:
        return f'<span class="image">Not loaded: {label}</span>'


def _wikilink(_: object, found: re.Match[str], state: InlineState) -> int | None:
    link = next(find_links(found[0]), None)
    if link is None:
        return None
    state.append_token({"type": "wikilink", "attrs": {"link": link, "written": found[0]}})
    return found.end()
