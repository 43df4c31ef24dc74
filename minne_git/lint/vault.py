"""Any Obsidian vault, or folder of linked markdown. It needs no frontmatter."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from minne_git.formats.pages import Files, Resolver, is_hidden
from minne_git.lint.files import check_names, conflict_markers, impossible, is_real_time, not_text
from minne_git.lint.findings import Finding, finding
from minne_git.lint.links import Exists, LinkRules
from minne_git.markdown import frontmatter
from minne_git.text.encoding import NotText, decode
from minne_git.text.strings import lazy_pattern

_DATED = lazy_pattern(
    r"(?im)^(?:\w*date\w*|created|modified|(?:last_)?updated|published|due): *[\"']?"
    r"((?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2})(?![0-9-])"
)


def check_vault(files: Files, exists: Exists, only: Iterable[str] | None = None) -> list[Finding]:
    paths = [path for path in sorted(files if only is None else only) if not is_hidden(path)]
    links, findings = LinkRules(Resolver(files, titles=False), exists), []
    for path in filter(is_note, paths):
        try:
            text = decode(files[path])
        except NotText as error:
            findings.append(not_text("file_unreadable", path, error))
            continue
        findings += [*conflict_markers(path, text), *_dates(path, text), *links.check(path, text)]
    for found in check_names(files):
        # `Why?.md` is a fine name in a vault that never sees Windows.
        is_mild = found.code == "name_unportable"
        findings.append(replace(found, severity="warning") if is_mild else found)
    return findings


def is_note(path: str) -> bool:
    # Excalidraw keeps a drawing's data, full of brackets, in a markdown file.
    return path.lower().endswith(".md") and not path.endswith(".excalidraw.md")


def _dates(path: str, text: str) -> Iterator[Finding]:
    for found in _DATED().finditer(frontmatter.split(text)[0]):
        if not is_real_time(found[1]):
            line = text.count("\n", 0, found.start()) + 1
            yield finding("date_impossible", path, line, impossible(found[1]))
