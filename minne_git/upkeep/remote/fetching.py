"""What a remote holds, and this machine's copies of its refs."""

import re
from dataclasses import dataclass

from minne_git.repo import ledger
from minne_git.repo.ledger import INCOMING_LEDGER
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, INCOMING
from minne_git.review.proposal import BRANCHES
from minne_git.upkeep.remote.transport import Remote

_CAPTURE = re.compile(rf"{CAPTURES}[\w-]+/\d{{4}}-\d\d-\d\d")


@dataclass(frozen=True)
class Offer:
    """The remote's refs that are a memory's, as they stood there."""

    remote: str
    main_ref: str
    refs: dict[str, str]

    def copy_of(self, name: str) -> str:
        """Where the ref is kept here. A forget rewrites the copy, and leaves `refs` as it was."""
        if name.startswith(CAPTURES):
            return INCOMING + name.removeprefix(CAPTURES)
        if name == ledger.REF:
            return INCOMING_LEDGER
        return f"refs/remotes/{self.remote}/{name.removeprefix('refs/heads/')}"

    def under(self, prefix: str) -> dict[str, str]:
        return {name: tip for name, tip in self.refs.items() if name.startswith(prefix)}


def fetch(repo: Repository, remote: Remote) -> Offer:
    """One connection if nothing has changed. The write lock is free meanwhile."""
    main = f"refs/heads/{repo.branch}"
    listed = {name: tip for name, tip in remote.refs()[0].items() if name == main or _is_ours(name)}
    offer = Offer(remote.name, main, listed)
    captures = [name for name, tip in offer.under(CAPTURES).items() if repo.ref(name) != tip]
    others = [name for name in listed if not name.startswith(CAPTURES)]
    kept = {offer.copy_of(name) for name in others}
    with repo.writing():
        for prefix in (offer.copy_of(BRANCHES), INCOMING):
            for name in (prefix + rest for rest in repo.refs(prefix)):
                if name not in kept:
                    repo.set_ref(name, None)
        for name in {offer.copy_of(main), INCOMING_LEDGER} - kept:
            repo.set_ref(name, None)
    if not captures and all(repo.ref(offer.copy_of(name)) == listed[name] for name in others):
        return offer
    # All of `others` together, so that main, the ledger and the proposals are of one moment.
    remote.fetch({name: offer.copy_of(name) for name in (*others, *captures)})
    fetched = {name: repo.ref(offer.copy_of(name)) or "" for name in (*others, *captures)}
    return Offer(remote.name, main, listed | fetched)


def _is_ours(name: str) -> bool:
    is_proposal = name.startswith(BRANCHES) and "/" not in name.removeprefix(BRANCHES)
    return is_proposal or name == ledger.REF or bool(_CAPTURE.fullmatch(name))
