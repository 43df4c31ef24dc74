"""The lines of `## Register`. They give bands and not counts, so they change with a habit only."""

from collections import Counter
from collections.abc import Iterable, Sequence

from minne_git.writers.style.traits import Traits

_LENGTHS = (
    (60, "very short (up to 60 characters)"),
    (200, "short (60 to 200 characters)"),
    (600, "medium (200 to 600 characters)"),
    (float("inf"), "long (over 600 characters)"),
)
_ONE_LANGUAGE = 0.8


def register_lines(messages: Sequence[Traits]) -> list[str]:
    mean = sum(message.length for message in messages) / len(messages)
    said = {
        "Greeting": _formula([message.greeting for message in messages]),
        "Sign-off": _formula([message.sign_off for message in messages]),
        "Typical length": next(band for limit, band in _LENGTHS if mean <= limit),
        "Emoji": _emoji(messages),
        "Language": _language([message.language for message in messages if message.language]),
    }
    return [f"- {label}: {text}" for label, text in said.items() if text]


def _formula(used: list[str]) -> str:
    if not any(used):
        return "none"
    usual = " or ".join(f"“{phrase}”" for phrase in _commonest(filter(None, used), 2))
    return f"usually {usual}" if 2 * used.count("") <= len(used) else f"seldom, and then {usual}"


def _emoji(messages: Sequence[Traits]) -> str:
    share = sum(bool(message.emoji) for message in messages) / len(messages)
    if share < 0.15:
        return "rare" if share else "none"
    favourites = _commonest((emoji for message in messages for emoji in message.emoji), 3)
    return f"{'occasional' if share < 0.5 else 'frequent'} ({' '.join(sorted(favourites))})"


def _language(known: list[str]) -> str:
    main = _commonest(known, 2)
    is_alone = main and known.count(main[0]) >= _ONE_LANGUAGE * len(known)
    return main[0] if is_alone else " and ".join(sorted(main))


def _commonest(values: Iterable[str], limit: int) -> list[str]:
    return [value for value, _ in Counter(sorted(values)).most_common(limit)]
