"""A model writer's entries. Each cites what earned it, and feedback has a higher bar."""

import re
from collections.abc import Sequence
from typing import Any

from minne_git.formats.citations import Citation
from minne_git.formats.rules import parts_of
from minne_git.formats.snapshots import Snapshot
from minne_git.review.terms import terms
from minne_git.search.documents import concealed
from minne_git.text.folding import caseless
from minne_git.text.strings import one_line, shorten
from minne_git.writers.draft import Draft
from minne_git.writers.entry_draft import EntryDraft
from minne_git.writers.gate import Refused
from minne_git.writers.wishes import Wish

_CORRECTING = re.compile(
    r"\b(?:no|not|never|always|stop|instead|wrong|rather|should|must|avoid|from now on|next time)\b"
    r"|n['’]t\b"
)
_SPEAKER = re.compile(r"^(user|assistant): ", re.MULTILINE)


def propose_entry(
    draft: Draft,
    *,
    sources: Sequence[str],
    correction: str = "",
    update: str | None = None,
    new: bool = False,
    **wished: Any,
) -> str:
    entries, cited = EntryDraft(draft), [source.strip("` ") for source in sources]
    entry = entries.wished(Wish(sources=cited, **wished), update)
    citations = {c for c in map(Citation.parse, cited) if c and draft.has_read(c)}
    if not (snapshots := list(filter(None, map(draft.snapshot, citations)))):
        raise Refused("the entry cites no snapshot that you read", hint="list one in `sources`")
    if entry.type == "feedback" and not _is_earned(
        parts_of(entry.body).rule, correction, snapshots
    ):
        raise Refused(
            "feedback needs an explicit correction or a second occurrence",
            hint="quote the owner's correction exactly, cite two snapshots, or leave it out",
        )
    if not (update or new) and (similar := entries.similar(entry)):
        said = shorten(one_line(concealed(parts_of(similar[0].body).rule)), 300)
        return (
            f"Not written, because {similar[0].name} says: {said}\n"
            "To rewrite that entry, give its name as `update`. If this is another rule, set `new`."
        )
    return f"Wrote {entries.write(entry).path}."


def _is_earned(rule: str, correction: str, snapshots: list[Snapshot]) -> bool:
    wanted = terms(rule).keys()
    about = [s.text for s in snapshots if len(wanted & terms(s.text).keys()) >= min(len(wanted), 2)]
    is_repeated = len(set(map(one_line, about))) > 1
    return is_repeated or any(_corrects(correction, snapshot.text) for snapshot in snapshots)


def _corrects(correction: str, text: str) -> bool:
    """Whether the words are a correction, and somebody other than an assistant said them."""
    words = one_line(caseless(correction)).strip('"“”')
    first, *turns = _SPEAKER.split(caseless(text))
    said = [first, *(t for who, t in zip(turns[::2], turns[1::2], strict=True) if who == "user")]
    is_correction = len(words.split()) > 2 and _CORRECTING.search(words)
    return bool(is_correction) and any(words in one_line(turn) for turn in said)
