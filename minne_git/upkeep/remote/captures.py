"""Other machines' captures: taking them in, and letting them expire on the remote."""

from minne_git.formats.citations import is_source
from minne_git.repo.disk import replace_file
from minne_git.repo.garbage import sweep
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, INCOMING
from minne_git.repo.unfinished import Unfinished
from minne_git.settings import Settings
from minne_git.upkeep.expiry import end_of, has_passed, window_of


def is_expired(repo: Repository, settings: Settings, name: str, tip: str) -> bool:
    """Nothing is while another commit is checked out, since its policy may be an older one."""
    if repo.checked_out != repo.branch:
        return False
    return has_passed(end_of(repo, name.rpartition("/")[2], [tip], window_of(settings)))


def land(repo: Repository, settings: Settings) -> int:
    """Return how many days of captures arrived or grew."""
    landing, refused = {}, []
    for rest, tip in repo.refs(INCOMING).items():
        name, here = CAPTURES + rest, repo.ref(CAPTURES + rest)
        if is_expired(repo, settings, name, tip):
            refused.append(tip)
        elif here != tip and not (here and rest.startswith(f"{repo.device}/")):
            landing[name] = [here, tip]
    if landing or refused:
        Unfinished(repo, "pull").note(landing=landing, refused=refused)
    finish_landing(repo)
    return len(landing)


def finish_landing(repo: Repository) -> None:
    """The ref goes first, or the files would be committed as this machine's own."""
    unfinished = Unfinished(repo, "pull")
    plan = unfinished.read()
    for name, (old, new) in plan.get("landing", {}).items():
        if repo.ref(name) == old:
            repo.set_ref(name, new)
        before, after = repo.tree(old), repo.tree(new)
        folder = f"sources/{name.rpartition('/')[2]}/"
        for path in (p for p in after.differences(before) if is_source(p) and p.startswith(folder)):
            file = repo.root / path
            if file.exists() and file.read_bytes() != before.get(path):
                continue  # Somebody has edited it here.
            if path in after:
                replace_file(file, after[path])
            else:
                file.unlink(missing_ok=True)
    for rest in repo.refs(INCOMING):
        repo.set_ref(INCOMING + rest, None)
    if plan.get("refused"):
        sweep(repo, plan["refused"], lambda found: False)
    if "landing" in plan:
        unfinished.done()
