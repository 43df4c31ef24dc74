"""Two folders with one machine's name, as after copying a memory or restoring a backup."""

from minne_git.callbacks import Notify
from minne_git.repo.devices import new_device_name
from minne_git.repo.ledger import REF, SIGNED, Ledger
from minne_git.repo.repository import DEVICE_KEY, Repository
from minne_git.repo.sources import CAPTURES
from minne_git.review.stack import open_stack


def rename_if_twin(repo: Repository, theirs: str, notify: Notify) -> None:
    """With one name they would number the same files, and overwrite each other's captures."""
    old, unseen = repo.device, repo.history(theirs, since=repo.ref(REF))
    if not any(commit.message.endswith(f"\n{SIGNED}: {old}\n") for commit in unseen):
        return
    with open_stack(repo) as stack:
        own = [record for record in stack.open if record.device == old]
    new, days = new_device_name(), repo.refs(f"{CAPTURES}{old}/")
    for day, tip in days.items():
        repo.set_ref(f"{CAPTURES}{new}/{day}", tip)
    repo.configure(DEVICE_KEY, new)
    ledger = Ledger(repo)
    ledger.add_device(new)
    for record in own:
        record.device = new
        record.store(ledger)
    ledger.save("Take a name of its own")
    for day in days:
        repo.set_ref(f"{CAPTURES}{old}/{day}", None)
    notify(
        f"Another copy of this memory is also called {old}, so this one is now {new}. If both "
        "captured from one app in the same hour, those citations differ between the two."
    )
