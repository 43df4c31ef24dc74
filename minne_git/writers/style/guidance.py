"""The rules of `## Standing guidance`: steers that recur, and habits in how drafts are edited."""

from collections.abc import Iterator, Mapping

from minne_git.markdown.quoting import inert
from minne_git.text.strings import one_line, printable
from minne_git.writers.style.traits import traits_of

MAX_RULES, HABIT_FROM = 8, 3
_LONGEST_STEER = 200
_LENGTH_CHANGE = 0.2
_EDITED = "- From your edits: "
# Rules that begin alike contradict each other, so only the strongest of them stands.
_TOPICS = ("write it ", "open ", "close ", "write in ")


def steer_rule(steer: str) -> str | None:
    said = printable(one_line(steer.lower())).rstrip(" .!?,;:…")
    return f"- Repeated steer: “{inert(said)}”" if 0 < len(said) <= _LONGEST_STEER else None


def edit_rules(draft: str, edited: str) -> list[str]:
    return [_EDITED + habit for habit in _habits(draft, edited)]


def is_habit(rule: str, times: int, untouched: int) -> bool:
    return times >= HABIT_FROM and (times > untouched or not rule.startswith(_EDITED))


def strongest(rules: list[str], counts: Mapping[str, int], slots: int) -> list[str]:
    """In the order given, where the earlier also wins a tie."""
    by_topic: dict[str, str] = {}
    for rule in sorted(rules, key=lambda rule: -counts.get(rule, HABIT_FROM)):
        topic = next((t for t in _TOPICS if rule.startswith(_EDITED + t)), rule)
        by_topic.setdefault(topic, rule)
    chosen = list(by_topic.values())[: max(slots, 0)]
    return [rule for rule in rules if rule in chosen]


def _habits(draft: str, edited: str) -> Iterator[str]:
    was, now = traits_of(draft), traits_of(edited)
    if abs(now.length - was.length) > _LENGTH_CHANGE * was.length:
        yield "write it shorter" if now.length < was.length else "write it longer"
    if now.greeting != was.greeting:
        yield f"open with “{now.greeting}”" if now.greeting else "open without a greeting"
    if bool(now.sign_off) != bool(was.sign_off):
        yield "close with a sign-off" if now.sign_off else "close without a sign-off"
    if edited.count("!") < draft.count("!"):
        yield "use fewer exclamation marks"
    if was.language and now.language and was.language != now.language:
        yield f"write in {now.language}"
