"""A whole page as Obsidian's reading view shows it: callouts, tasks, tables and embeds."""

import re
from functools import cached_property
from typing import Any

from markupsafe import Markup, escape

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.pages import Resolver
from minne_git.markdown.anchors import Anchors
from minne_git.markdown.links import Link
from minne_git.recall.browse import is_picture, pictures
from minne_git.text.sentences import cut
from minne_git.web.excerpts import LANDING, Excerpts
from minne_git.web.markdown import Prose, Resolve, local_link
from minne_git.web.site import PageRequest
from minne_git.web.tables import tables

_MOST_EMBEDS, _LONGEST_EMBED = 20, 20_000
_LANDING = '<span id="landing"></span>'
_TASK = re.compile(r"\A((?:<p>)?)\[(.|&\w+;)\](?= |\Z)")
_CALLOUT = re.compile(r"\A<p>\[!([\w-]+)(?:\|[^\]\n]*)?\]([-+]?) *(.*?)(<br />\n|</p>\n)")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_SIZE = re.compile(r"(?:\A|\|)([0-9]{1,4})(?:x[0-9]{1,4})?\Z")
# Any other kind is blue, as `note` is.
_CALLOUT_COLOURS = {
    "teal": ("abstract", "summary", "tldr", "tip", "hint", "important"),
    "green": ("success", "check", "done"),
    "orange": ("question", "help", "faq", "warning", "caution", "attention"),
    "red": ("failure", "fail", "missing", "danger", "error", "bug"),
    "purple": ("example",),
    "grey": ("quote", "cite"),
}


class ReadingView(Prose):
    """Renders blocks. Without `resolve` the page is under review, so nothing is folded away."""

    def __init__(
        self, request: PageRequest, path: str = "", resolve: Resolve | None = None
    ) -> None:
        super().__init__(request.site.to, path, resolve)
        self._request = request
        self._embeds_left = _MOST_EMBEDS
        self._markdown.use(tables)

    def body(self, text: str) -> Markup:
        try:
            html = str(self._markdown(self._tamed(text)))
        except RecursionError:
            html = self.block_code(text)
        return self._finished(html.replace("<table>", '<table tabindex="0">'))

    def property_value(self, value: str) -> Markup:
        """Render a property's value, in which only a link or a citation is more than text."""
        if value in ("true", "false"):
            return Markup(_box(is_ticked=value == "true"))
        if Citation.parse(value):
            return self.line(f"`{value}`")
        is_link = re.fullmatch(r"\[\[[^\[\]]+\]\]|https?://\S+", value)
        return self.line(value) if is_link else escape(value)

    def text(self, text: str) -> str:
        return super().text(text).replace(LANDING, _LANDING)

    def softbreak(self) -> str:
        return self.linebreak()

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return super().heading(text, max(level, 2))

    def table_cell(self, text: str, align: str | None, head: bool) -> str:
        tag = "th" if head else "td"
        # A class, since the content security policy forbids inline styles.
        return f'<{tag} class="{align or "left"}">{text}</{tag}>\n'

    def list_item(self, text: str) -> str:
        if not (task := _TASK.match(text)):
            return super().list_item(text)
        state = " done" if task[2] in "xX" else ""
        box = _box(is_ticked=task[2] != " ")
        return f'<li class="task{state}">{task[1]}{box}{text[task.end() :].lstrip()}</li>\n'

    def block_quote(self, text: str) -> str:
        if not (found := _CALLOUT.match(text)):
            return super().block_quote(text)
        kind, fold, title, title_end = found.groups()
        colour = next((c for c, kinds in _CALLOUT_COLOURS.items() if kind.lower() in kinds), "blue")
        if not Markup(title).striptags() and "<img" not in title:
            title = kind.replace("-", " ").capitalize() + title
        content = ("" if title_end == "</p>\n" else "<p>") + text[found.end() :]
        if fold and self._resolve:
            opening = f'<details class="callout {colour}"{" open" if fold == "+" else ""}>'
            return f'{opening}<summary class="title">{title}</summary>{content}</details>\n'
        return f'<div class="callout {colour}"><p class="title">{title}</p>{content}</div>\n'

    def block_code(self, code: str, info: str | None = None) -> str:
        html = str(escape(code)).replace(LANDING, _LANDING)
        return f'<pre tabindex="0"><code>{html}</code></pre>\n'

    def block_html(self, html: str) -> str:
        shown = self.inline_html(html.strip())
        return f'<p class="markup">{shown}</p>\n' if shown else ""

    def inline_html(self, html: str) -> str:
        return self.linebreak() if _BREAK.fullmatch(html) else super().inline_html(html)

    def wikilink(self, link: Link, written: str) -> str:
        embedded = self._embedded(link) if written.startswith("!") else None
        return embedded or super().wikilink(link, written)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        link = local_link(url, Markup(text).striptags())
        return (link and self._embedded(link)) or super().image(text, url, title)

    def _embedded(self, link: Link) -> str | None:
        """Render a picture or a page of this memory, or return None if it cannot be shown."""
        if not self._resolve:
            return None
        if is_picture(link.target):
            return self._picture(link)
        path = self._resolve(link, self._path)
        if not path or not self._embeds_left:
            return None
        self._embeds_left -= 1
        try:
            text = self._request.memory.page_text(path)
        except MinneError:
            return None
        if not (span := Anchors(text).span(link.anchor)):
            return None
        start, end = span
        shown_end = start + len(next(cut(text[start:end], _LONGEST_EMBED)))
        inner = ReadingView(self._request, path, self._resolve)
        inner._embeds_left = 0  # Or two pages could embed each other without end.
        html = str(inner.body(Excerpts(text).part(start, shown_end)))
        html = re.sub('(id="|href="#)fn', rf"\1embed{self._embeds_left}-fn", html)
        more = " (only its start)" if shown_end < end else ""
        source = self._into_wiki(link, escape(link.shown))
        return f'<div class="embed"><p class="title">{source}{more}</p>{html}</div>'

    def _picture(self, link: Link) -> str | None:
        if not (path := self._pictures.file(link.target, self._path)):
            return None
        size = _SIZE.search(link.label)
        width = Markup(' width="{}"').format(size[1]) if size else ""
        words = _SIZE.sub("", link.label) or link.target
        tag = Markup('<img src="{}" alt="{}"{}>')
        return str(tag.format(self._to(f"picture/{path}"), words, width))

    @cached_property
    def _pictures(self) -> Resolver:
        return Resolver(dict.fromkeys(pictures(self._request.memory.root), b""), titles=False)


def _box(*, is_ticked: bool) -> str:
    state = 'checked aria-label="Ticked"' if is_ticked else 'aria-label="Not ticked"'
    return f'<input type="checkbox" disabled {state}>'
