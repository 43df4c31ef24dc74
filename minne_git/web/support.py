"""Which words of a page a citation stands for, and where its snapshot says them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from minne_git.errors import MinneError
from minne_git.evidence.flags import Flag, flag
from minne_git.evidence.judge import Evidence, judge
from minne_git.evidence.passages import Span, find_words
from minne_git.evidence.terms import terms
from minne_git.formats.citations import INLINE, cited_in, without_citations
from minne_git.formats.claims import parse_claim
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown import frontmatter
from minne_git.markdown.document import unwrapped
from minne_git.markdown.links import unlinked
from minne_git.markdown.scan import find_prose
from minne_git.memory import Memory
from minne_git.text.sentences import sentences_in
from minne_git.web.excerpts import FOOTNOTE

_LONGEST_CLAIM = 5000
_CITATIONS = re.compile(rf"(?:(?:\^\[|\()?{INLINE.pattern}[\s,;.)\]]*+)+")
_MARKS = re.compile(r"\[\^[^\s\[\]]+\]:?|\^\[(?=`)|(?<=`)\]|\s\^[A-Za-z0-9-]+$|^[>\s]+")
# As the subjects of a day or of a person are listed.
_POINTER = re.compile(r"- (\[\[[^\[\]]+\]\])(?: \(\d{4}-\d\d-\d\d\))?")
_ATTENDANCE = re.compile(r"- Present at .*: ([^:`]+) `sources/")


@dataclass(frozen=True)
class Support:
    claim: str
    span: Span | None  # In the snapshot's text. None if nothing there supports the claim.
    flags: tuple[Flag, ...] = ()


class CitingPage:
    def __init__(self, memory: Memory, text: str) -> None:
        self._memory, self._text = memory, text
        block, body = frontmatter.split(text)
        self._title = frontmatter.read_texts(text).get("title", "")
        self._blocks = [(p.start + len(block), p.end + len(block)) for p in find_prose(f"{body}\n")]

    def place_of(self, citation: str, words: str) -> int:
        """Return where the page has this citation for a claim that is most like `words`."""
        wanted = terms(words).keys()
        places = [found.start() for found in INLINE.finditer(self._text) if found[1] == citation]
        return max(places, key=lambda at: len(wanted & terms(self._claim(at)).keys()), default=0)

    def support(self, at: int, snapshot: Snapshot, *, may_follow: bool = True) -> Support | None:
        """Check the claim whose citation starts at `at`. Return None if there is no such claim."""
        if not self._text.startswith(f"`{snapshot.citation}`", at):
            return None
        claim = _MARKS.sub("", self._claim(at))[-_LONGEST_CLAIM:]
        sentences = sentences_in(without_citations(claim))
        if not terms(" ".join(sentences)):
            return None
        if pointer := _POINTER.fullmatch(without_citations(claim)):
            return self._followed(pointer[1], snapshot) if may_follow else None
        if attendance := _ATTENDANCE.match(claim):
            return _attendance(claim, unlinked(attendance[1]).split(","), snapshot)
        found = self._judged(claim, snapshot)
        if not found.span and len(sentences) > 1 and not parse_claim(claim):
            # In a paragraph, a citation may be meant for the last sentence alone.
            return self._judged(f"{sentences[-1]} `{snapshot.citation}`", snapshot)
        return found

    def _followed(self, link: str, snapshot: Snapshot) -> Support | None:
        """Check the claim on another page that a line only points to."""
        try:
            text = self._memory.page_text(self._memory.graph().find(link))
        except MinneError:
            return None
        other = CitingPage(self._memory, text)
        at = other.place_of(str(snapshot.citation), self._title)
        return other.support(at, snapshot, may_follow=False)

    def _claim(self, at: int) -> str:
        """Return the words that the citation at `at` stands for, with their citations."""
        for note in FOOTNOTE.finditer(self._text) if "[^" in self._text else ():
            if note.start() <= at < note.end():
                mark = re.search(rf"(?i)\[\^{re.escape(note[1])}\](?!:)", self._text)
                if not mark or "“" in note[0]:
                    return note[0]
                line, place = self._line_at(mark.start())
                sentence = "".join(sentences_in(re.sub(r"\[\^\S+?\]", "", line[:place]))[-1:])
                return " ".join([sentence, *(f"`{name}`" for name in cited_in(note[0]))])
        line, place = self._line_at(at)
        ends = [group.end() for group in _CITATIONS.finditer(line)]
        if len(ends) < 2:
            return line
        start = max((end for end in ends if end <= place), default=0)
        return line[start : min((end for end in ends if end > place), default=len(line))].strip()

    def _line_at(self, at: int) -> tuple[str, int]:
        """Return the line at this place, whole if it was wrapped, and the place within it."""
        start, end = next((b for b in self._blocks if b[0] <= at < b[1]), (at, at))
        text, place = unwrapped(self._text[start:end]), at - start
        line_start = text.rfind("\n", 0, place) + 1
        line = text[line_start:].partition("\n")[0]
        if terms(without_citations(line)):
            return line, place - line_start
        return text.replace("\n", " "), place

    def _judged(self, claim: str, snapshot: Snapshot) -> Support:
        snapshots = [snapshot]
        for citation in cited_in(claim):
            with suppress(MinneError):  # It may have expired.
                if citation != str(snapshot.citation):
                    snapshots.append(self._memory.snapshot(citation))
        verdict = judge(claim, snapshots, subject=self._title)
        own = next((e for e in verdict.evidence if e.citation == str(snapshot.citation)), None)
        if own is None:  # Only the others have its very words.
            verdict = judge(claim, [snapshot], subject=self._title)
            own = verdict.evidence[0]
        if verdict.is_anchored or is_about(claim, own, verdict.flags):
            return Support(claim, (own.start, own.start + len(own.passage)), verdict.flags)
        return Support(claim, None, (flag("unsupported"),))


def is_about(claim: str, evidence: Evidence, flags: Iterable[Flag]) -> bool:
    """Say whether a passage is about its claim, and not just the closest that the source has."""
    codes = {found.code for found in flags}
    wanted = {term for term in terms(without_citations(claim)) if not term.isdecimal()}
    shared = wanted & terms(evidence.passage).keys()
    if evidence.verbatim or "unsupported" not in codes:
        return evidence.verbatim or bool(shared) or not wanted
    # A short claim with a wrong number is flagged as unsupported too.
    return bool(codes & {"number", "date", "name"}) and 2 * len(shared) > len(wanted)


def _attendance(claim: str, names: list[str], snapshot: Snapshot) -> Support:
    """Find the people who are said to be present. A meeting lists them before they speak."""
    spans = [span for name in names for span in find_words(name.strip(), snapshot.text)]
    if not spans:
        return Support(claim, None, (flag("unsupported"),))
    return Support(claim, (min(start for start, _ in spans), max(end for _, end in spans)))
