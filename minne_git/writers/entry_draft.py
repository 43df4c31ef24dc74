"""The entries of a draft, and the gate that every write of one passes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from minne_git.formats.citations import Citation, cited_in
from minne_git.formats.entries import Entry, entries_in, free_name
from minne_git.formats.rules import archived, name_in, parts_of
from minne_git.formats.slugs import name_key
from minne_git.lint.entries import check_entries
from minne_git.lint.findings import introduced
from minne_git.markdown.links import stem
from minne_git.review.terms import terms, weight
from minne_git.search.documents import concealed
from minne_git.text.folding import caseless
from minne_git.writers.draft import Draft
from minne_git.writers.gate import Refused, check_inert
from minne_git.writers.wishes import Wish, entry_for

_ALIKE = 0.6


class EntryDraft:
    """For anyone but the owner, private entries do not exist."""

    def __init__(self, draft: Draft, *, by_owner: bool = False) -> None:
        self._draft, self._files, self._by_owner = draft, draft.files, by_owner

    def find(self, name: str) -> Entry:
        """By name, path or title, or by the name without its type."""
        active, wanted = self.visible(), name_key(name_in(name))
        for at in range(3):
            found = [e for e in active if _spellings(e)[at] in (wanted, name_key(name))]
            if len(found) == 1:
                return found[0]
        if self._by_owner and archived(name_in(name)) in self._files:
            raise Refused(
                f"{name_in(name)} is retired already", hint="`minne revert` can undo that"
            )
        names = [entry.name for entry in active]
        close = [known for known in names if wanted and wanted in known]
        close += get_close_matches(wanted[:200], names)
        hint = f"did you mean {close[0]}?" if close else "`minne entries list` gives their names"
        raise Refused(f"there is no entry `{name[:200]}`", hint=hint)

    def wished(self, wish: Wish, update: str | None) -> Entry:
        old = self.find(update) if update else None
        if old and not self._by_owner and concealed(old.render()) != old.render():
            raise Refused(f"{old.name} has private parts, so only the owner can rewrite it")
        return entry_for(wish, old, by_owner=self._by_owner)

    def similar(self, entry: Entry) -> list[Entry]:
        """Those that may be the same rule, the likeliest first."""
        rivals = (e for e in self.visible() if not _for_other_projects(entry, e))
        scored = [(_likeness(entry, other), other) for other in rivals]
        return [e for score, e in sorted(scored, key=lambda pair: -pair[0]) if score >= _ALIKE][:3]

    def write(
        self, entry: Entry, *, supersedes: Sequence[str] = (), taken: Iterable[str] = ()
    ) -> Entry:
        """`taken` holds paths in use outside the draft."""
        if not entry.name:
            in_use = {caseless(stem(path)) for path in (*self._files, *taken)}
            entry = replace(entry, name=free_name(entry.type, entry.title, in_use))
        replaced = [old for old in map(self.find, supersedes) if old.name != entry.name]
        names = dict.fromkeys(
            [*entry.supersedes, *(old.name for old in replaced if not old.private)]
        )
        entry = replace(entry, supersedes=tuple(names))
        self._check(entry.path, text := entry.render(), entry.sources)
        self._files.put_text(entry.path, text)
        for old in replaced:
            self.retire(old)
        return entry

    def retire(self, entry: Entry) -> None:
        if (place := archived(entry.path)) in self._files:
            raise Refused(f"{place} exists already", hint="rename one of the two files")
        self._files.put(place, self._files[entry.path])
        self._files.put(entry.path, None)

    def visible(self) -> list[Entry]:
        hidden = () if self._by_owner else self._draft.private
        return [e for e in entries_in(self._files) if not e.retired and e.path not in hidden]

    def _check(self, path: str, text: str, sources: Sequence[str]) -> None:
        old = self._files.text(path) if path in self._files else ""
        before = list(check_entries(self._files, [path])) if old else []
        if errors := introduced(before, list(check_entries({path: text.encode()}, [path]))):
            raise Refused("; ".join(found.message for found in errors), hint="word it another way")
        check_inert(old, text)
        may_cite = self._draft.fetch if self._by_owner else self._draft.has_read
        for written in (c for c in (*sources, *cited_in(text)) if c not in old):
            if not (citation := Citation.parse(written)) or not may_cite(citation):
                raise Refused(
                    f"{written[:200]} is not a snapshot that you read", hint="leave it out"
                )


def _spellings(entry: Entry) -> list[str]:
    return [name_key(name) for name in (entry.name, entry.title, entry.name.partition("-")[2])]


def _for_other_projects(one: Entry, other: Entry) -> bool:
    return bool(one.project and other.project) and name_key(one.project) != name_key(other.project)


def _likeness(one: Entry, other: Entry) -> float:
    """How much of their words they share, by title or by rule. One may also contain the other."""
    pairs = ((one.title, other.title), (parts_of(one.body).rule, parts_of(other.body).rule))
    return max(_overlap(*pair) for pair in pairs)


def _overlap(one: str, other: str) -> float:
    left, right = ({t: weight(word) for t, word in terms(text).items()} for text in (one, other))
    shared = sum(min(left[term], right[term]) for term in left.keys() & right.keys())
    sizes = sum(left.values()), sum(right.values())
    if not shared:
        return float(caseless(one) == caseless(other))
    return max(2 * shared / sum(sizes), 0.7 * shared / min(sizes) if shared >= 2.5 else 0)
