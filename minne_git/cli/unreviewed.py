"""A page that was just proposed is the first thing that a newcomer looks for."""

from collections.abc import Iterator
from contextlib import contextmanager

from minne_git.errors import MinneError
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import stem
from minne_git.memory import Memory


@contextmanager
def pointing_to_review(memory: Memory, name: str) -> Iterator[None]:
    """If `name` is refused because only a proposal has that page, say so."""
    try:
        yield
    except MinneError as error:
        for proposal in memory.proposals():
            for path in proposal.pages:
                is_named = name_key(stem(path)) == name_key(stem(name))
                if is_named and not (memory.root / path).exists():
                    raise MinneError(
                        f"{path} is proposed, and not in the wiki yet",
                        hint=f"run `minne review`, or read `minne proposals show {proposal.id}`",
                    ) from error
        raise
