"""The end of a summary, `… Latest: “a quote”`, which is worked out again after every change."""

import re

from minne_git.formats.citations import cited_in
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, parse_lines
from minne_git.markdown.quoting import as_plain_text, unescaped, without_private
from minne_git.text.dates import MONTHS, WEEKDAYS
from minne_git.text.sentences import sentence_spans
from minne_git.text.strings import one_line, shorten

CALENDAR = frozenset(MONTHS + WEEKDAYS) - {"may"}  # It is mostly a verb.

DECISION = re.compile(
    r"\b(?:decid\w+|decision|agreed|agreement|consensus|approv(?:ed|es)|reject(?:ed|s)|resolved"
    r"|conclu\w+|voted|signed|chose|settled|confirmed|cancell?ed|postponed|no objections?|landed"
    r"|released|shipped|launched|elected|appointed|moved|accept(?:ed)?|adopted|carried|fixed)\b"
)
COMMITMENT = re.compile(
    r"\b(?:will|shall|\w+['’]ll|going to|plan(?:s|ned|ning)? to|volunteer(?:s|ed)|promis(?:es?|ed)"
    r"|deadline|due(?! to)|action|must|owes?|next steps?|responsible|takes? over)\b"
)
WHEN = re.compile(
    rf"\b(?:{'|'.join(sorted(CALENDAR))}|yesterday|tomorrow|tonight|ago|recently"
    r"|(?:last|next) (?:week|weekend|month|year|night|summer|winter|spring|autumn|fall))\b"
)
NUMBER = re.compile(r"\d")

_LONGEST_TAIL = 110
_TAIL = re.compile(r" Latest: “.*”$")
_QUOTE = re.compile(r"“(.*)”")
_WEB_LINK = re.compile(r"\[([^\[\]]*)\]\(http[^)]*\)|<?https?://\S+")


def plain_summary(title: str) -> str:
    """Return the summary for a page that has no better one."""
    return f"Notes on {as_plain_text(title)}."


def has_latest_quote(summary: str) -> bool:
    """Say whether the summary ends in the page's latest quote."""
    return bool(_TAIL.search(summary))


def without_latest_quote(summary: str) -> str:
    """Return the summary without its latest quote."""
    return _TAIL.sub("", summary)


def with_latest_quote(text: str) -> str:
    """Return the page with its summary ending in the best quote from its newest snapshot."""
    summary = frontmatter.values(text).get("summary")
    if not isinstance(summary, str):
        return text
    quotes = _newest_quotes(parse_lines(without_private(frontmatter.body(text))))
    best = max(reversed(quotes), key=_weight, default="")
    tail = f" Latest: “{as_plain_text(_opening(best))}”" if best else ""
    return frontmatter.update(text, {"summary": without_latest_quote(summary) + tail})


def _newest_quotes(outline: Block) -> list[str]:
    dated = [node for node in outline.walk() if node.kind == "heading" and node.date]
    for day in sorted(dated, key=lambda node: node.date or "", reverse=True):
        quoted = [(_source(n.text), words) for n in day.walk() if (words := _quote(n.text))]
        if quoted:
            # A citation shows the hour. Within one hour, lines stand in the order of capture.
            newest, _ = max(reversed(quoted), key=lambda pair: pair[0][:4])
            return [words for source, words in quoted if source == newest]
    return []


def _source(line: str) -> str:
    """Return the end of the line's citation, such as `1400-mail.md#3`."""
    return "".join(cited_in(line)[-1:]).rpartition("/")[2]


def _quote(line: str) -> str:
    found = _QUOTE.search(line)
    words = _WEB_LINK.sub(lambda link: link[1] or "", unescaped(found[1])) if found else ""
    return re.sub(r"^[-–—:] | [-–—]$", "", one_line(words))


def _opening(quote: str) -> str:
    """Return as many whole sentences as fit in a summary, or else as many words."""
    end = max((end for _, end in sentence_spans(quote) if end <= _LONGEST_TAIL), default=0)
    if end > 30 and len(quote) > _LONGEST_TAIL:
        return quote[:end]
    return shorten(quote, _LONGEST_TAIL)


def _weight(quote: str) -> int:
    """Score a quote by the part that the summary has room for."""
    shown = _opening(quote).lower()
    cues = {DECISION: 2, COMMITMENT: 1, WHEN: 1, NUMBER: 1}
    return sum(points for cue, points in cues.items() if cue.search(shown)) + (shown.count(" ") > 4)
