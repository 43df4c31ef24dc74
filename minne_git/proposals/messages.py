"""Commit messages. They are derived from the change, so they never say more than it does."""

import re
from itertools import groupby

from minne_git.formats.citations import Citation, parse_citations
from minne_git.formats.entries import A_PRIVATE_ENTRY, archived, is_entry, is_private, retired_by
from minne_git.formats.pages import is_page, read_page, verb_for
from minne_git.markdown.quoting import without_private
from minne_git.proposals.record import Record, changed_pages
from minne_git.proposals.story import TITLE_WIDTH, Story, inert, story_of, wrapped
from minne_git.repo.ledger import Ledger
from minne_git.repo.objects import Stored
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.text.strings import count, listing, one_line, printable, shorten

PROPOSAL, APPLIED, REVERTED = "Minne-Proposal", "Minne-Applied", "Minne-Reverted"
VIEWS, REWORDED, PART_OF = "Minne-Views", "Minne-Reworded", "Minne-Part-Of"
APPROVED_BY = "Minne-Approved-By"
_LISTED_FILES = 8
_PLAIN_REVERT = re.compile(r"(?m)^This reverts commit ([0-9a-f]{40})")
_DEEPEST_REVERT = 10


def proposal_message(record: Record, before: Tree, after: Tree) -> str:
    """Sum a proposal up. Its merge tells the claims, unless it is published as a pull request."""
    claims = story_of(before, after).description() if record.published else []
    by_file = groupby(sorted(parse_citations(record.reads)), key=lambda citation: citation.path)
    reads = [f"{path}#{','.join(str(c.number) for c in cited)}" for path, cited in by_file]
    return _message(
        _subject(before, after),
        [*claims, *_closing(record, before, after)],
        [*_origin(record), *([f"Minne-Read: {' '.join(reads)}"] if reads else ())],
    )


def merge_message(record: Record, before: Tree, after: Tree) -> str:
    return _message(
        _subject(before, after),
        [*story_of(before, after).summary(), *_closing(record, before, after)],
        [
            f"{APPLIED}: {record.id}",
            f"{APPROVED_BY}: {record.approved_by}",
            *([f"{PART_OF}: {record.part_of}"] if record.part_of else ()),
            *(f"{REWORDED}: {hashes}" for hashes in record.reworded),
        ],
    )


def revert_message(record: Record, before: Tree, after: Tree, undone: str) -> str:
    story = story_of(after, before)
    opening = f"This takes back {story.counts()}" if story.news else ""
    return _message(
        f'Revert "{undone}"',
        [wrapped(opening), *story.summary(), _other_files(before, after, story)],
        [f"{REVERTED}: {record.id}"],
    )


def trailers(message: str, key: str) -> list[str]:
    # A squash merge indents the messages that it quotes.
    return [found.rstrip() for found in re.findall(rf"(?m)^[ \t]*{key}: *(\S.*)", message)]


def proposal_in(repo: Repository, commit: str) -> str | None:
    """Return the proposal whose change a commit is, though a forge may have squashed it."""
    named = trailers(repo.commit(commit).message, PROPOSAL)
    return named[0] if named else Ledger(repo).squashed_in(commit)


def action_of(repo: Repository, commit: str) -> tuple[str, str | None]:
    """Return what a commit on main did (`applied`, `reverted` or `edited`), and to what."""
    applied, undone = "applied", "reverted"  # They change places behind each plain revert.
    for _ in range(_DEEPEST_REVERT):
        message, parents = repo.commit(commit).message, repo.commit(commit).parent_ids
        for key, action in ((APPLIED, applied), (PROPOSAL, applied), (REVERTED, undone)):
            if named := trailers(message, key):
                return action, named[0]
        if squashed := Ledger(repo).squashed_in(commit):
            return applied, squashed
        if (reverted := _PLAIN_REVERT.search(message)) and repo.has(reverted[1]):
            commit, applied, undone = reverted[1], undone, applied
        elif len(parents) == 2 and _is_of_one_change(repo, side := str(parents[1])):
            commit = side  # A forge or plain git has merged it.
        else:
            break
    return "edited", None


def _is_of_one_change(repo: Repository, commit: str) -> bool:
    """Say whether a commit is a proposal's own, or a plain revert. Another main's tip is not."""
    message = repo.commit(commit).message
    return bool(trailers(message, PROPOSAL) or _PLAIN_REVERT.search(message))


def is_by_minne(repo: Repository, commit: str) -> bool:
    """Say whether Minne made a commit. The owner is the author of those that it makes for them."""
    return repo.commit(commit).committer.email == repo.minne().email


def reads_in(message: str) -> list[str]:
    files = " ".join(trailers(message, "Minne-Read")).split()
    pairs = (file.partition("#") for file in files)
    written = (f"{path}#{number}" for path, _, numbers in pairs for number in numbers.split(","))
    return [citation for citation in written if Citation.parse(citation)]


def _message(subject: str, paragraphs: list[str], trailer_lines: list[str]) -> str:
    return "\n\n".join(filter(None, [subject, *paragraphs, "\n".join(trailer_lines)])) + "\n"


def _origin(record: Record) -> list[str]:
    values = {
        PROPOSAL: record.id,
        "Minne-Pass": record.kind,
        "Minne-Writer": record.writer,
        "Minne-Tokens": record.tokens,
    }
    return [f"{key}: {value}" for key, value in values.items() if value]


def _closing(record: Record, before: Tree, after: Tree) -> list[str]:
    story = story_of(before, after)
    counts = one_line(f"{story.counts()} {_provenance(record)}")
    note = wrapped(f"Note: {story.note}") if story.note else ""
    return [_other_files(before, after, story), note, wrapped(counts)]


def _subject(before: Tree, after: Tree) -> str:
    def prominence(path: str) -> tuple[bool, int]:
        return "/daily/" not in path, abs(len(after.get(path, b"")) - len(before.get(path, b"")))

    if headline := story_of(before, after).headline():
        return headline
    paths = sorted(_changed(before, after), key=prominence, reverse=True)
    if len(paths) == 2 and (retired := retired_by(before, after, paths)):
        other = next(path for path in paths if path != retired[0])
        if not is_entry(other):
            rule, place = (_title(path, before, after) for path in (retired[0], other))
            return f"Promote {rule} to {place}"
    verbs = {_verb(path, before, after) for path in paths}
    verb = verbs.pop() if len(verbs) == 1 else "Update"
    titles = [_title(path, before, after) for path in paths]
    options = (f"{verb} {listing(titles, limit) or 'the index and log'}" for limit in (4, 3, 2))
    return next((s for s in options if len(s) <= 72), f"{verb} {listing(titles, 1)}")


def _provenance(record: Record) -> str:
    days = sorted({citation.split("/")[1] for citation in record.reads})
    if not days:
        return f"Written by {record.writer}."
    span = f"of {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
    return f"Read {count(len(record.reads), 'snapshot')} {span}. Written by {record.writer}."


def _other_files(before: Tree, after: Tree, story: Story) -> str:
    """List the changed files that have no new claim. Beside claims, pages are not worth it."""
    paths = [path for path in _changed(before, after) if not (story.news and is_page(path))]
    rows = [
        f"  {_verb(path, before, after).lower():<6}  "
        + (A_PRIVATE_ENTRY if _is_private(path, before, after) else printable(one_line(path)))
        for path in paths[:_LISTED_FILES]
    ]
    more = [f"  and {len(paths) - _LISTED_FILES:,} more"] if paths[_LISTED_FILES:] else []
    return "\n".join([*rows, *more])


def _changed(before: Tree, after: Tree) -> list[str]:
    """Return the changed paths. An entry that moves to or from the archive counts once."""
    paths = changed_pages(before, after)
    moved = retired_by(before, after, paths) + retired_by(after, before, paths)
    return [path for path in paths if path not in set(map(archived, moved))]


def _is_private(path: str, before: Tree, after: Tree) -> bool:
    """Say whether the path is a private entry, which no commit message may name."""
    return is_entry(path) and (is_private(before.get(path)) or is_private(after.get(path)))


def _verb(path: str, before: Tree, after: Tree) -> str:
    if retired_by(before, after, [path]):
        return "Retire"
    return verb_for(path, before, after, ("Add", "Update", "Remove"))


def _title(path: str, before: Tree, after: Tree) -> str:
    if _is_private(path, before, after):
        return A_PRIVATE_ENTRY
    page = read_page(after.get(path) or before.get(path))
    title = without_private(page.title) if page and page.title else path
    title = shorten(inert(title), TITLE_WIDTH)
    return f"“{title}”" if is_entry(path) else title  # An entry's is a sentence.


def drop_reflogs(repo: Repository) -> None:
    """Delete the reflogs of proposals. Their earlier versions may hold erased text."""
    logs = repo.git_dir / "logs" / "refs"
    for log in (*logs.glob("heads/proposal/*"), *logs.glob("remotes/*/proposal/*")):
        if log.is_file():
            log.unlink()


def is_a_proposal(found: Stored) -> bool:
    return found.is_commit and f"\n{PROPOSAL}: ".encode() in found.words
