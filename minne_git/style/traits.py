"""What can be counted in a message, and the lines of `## Register` that sum it up.

Every word that is kept comes from a fixed list.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_GREETINGS = (
    *("Good morning", "Good afternoon", "Good evening", "Morning", "Hello", "Hiya", "Hi", "Hey"),
    *("Dear", "Yo", "God morgon", "God morgen", "Hejsan", "Hej hej", "Hej", "Tjena", "Tja"),
    *("Hallå", "Kära", "Bästa", "Heisann", "Hei", "Kjære", "Kære", "Hallo", "Moin", "Liebe"),
    *("Lieber", "Sehr geehrte", "Sehr geehrter", "Guten Tag", "Bonjour", "Salut", "Hola", "Hoi"),
)
_SIGN_OFFS = (
    *("Best regards", "Kind regards", "Warm regards", "Best wishes", "All the best", "Regards"),
    *("Yours sincerely", "Sincerely", "Best", "Cheers", "Many thanks", "Thank you", "Thanks"),
    *("Take care", "Talk soon", "Warmly", "Love", "Med vänliga hälsningar", "Med vänlig hälsning"),
    *("Vänliga hälsningar", "Hälsningar", "Vänligen", "Mvh", "Kram", "Ha det bra", "Tack"),
    *("Med vennlig hilsen", "Vennlig hilsen", "Med venlig hilsen", "Beste hilsen", "Hilsen"),
    *("Klem", "Takk", "Mit freundlichen Grüßen", "Viele Grüße", "Liebe Grüße", "Cordialement"),
    *("Saludos", "Un saludo", "Groeten"),
)
_COMMON_WORDS = {
    "English": "the and is are you to of that it for with have this will not can be was what i we",
    "Swedish": "och är jag inte att det på för med har vi kan ska till som du vad från också tack",
    "Norwegian": "og er jeg ikke å det på for med har vi kan skal til som du hva meg deg noe takk",
    "Danish": "og er jeg ikke at det på for med har vi kan skal til som du hvad mig dig noget tak",
    "German": "und ist ich nicht das der die mit für wir ein eine auf zu auch bitte danke sie es",
    "French": "et est je pas le la les des une pour avec nous vous que dans merci sur ce à tu",
    "Spanish": "y es el la los las una para con que por gracias pero muy está del lo yo como",
    "Dutch": "en is ik niet het een van voor met wij dat op ook zijn je bedankt maar naar heb",
}
_LANGUAGES = {name: frozenset(words.split()) for name, words in _COMMON_WORDS.items()}
_LEAST_SCORE = 2
_PICTURE = "[\u2600-\u27bf\u2b50\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]?"
_EMOJI = re.compile(
    rf"{_PICTURE}(?:\u200d{_PICTURE})*|[\U0001f1e6-\U0001f1ff]{{2}}"
    r"|(?<![\w:]):(?:\+1|[a-z][a-z_]{1,25}):(?![\w:])"  # As a Slack export spells them.
)


_LENGTHS = (
    (60, "very short (up to 60 characters)"),
    (200, "short (60 to 200 characters)"),
    (600, "medium (200 to 600 characters)"),
    (float("inf"), "long (over 600 characters)"),
)
_ONE_LANGUAGE = 0.8


@dataclass(frozen=True)
class Traits:
    length: int
    greeting: str = ""
    sign_off: str = ""
    emoji: tuple[str, ...] = ()
    language: str = ""


def traits_of(message: str) -> Traits:
    lines = [line.strip() for line in message.split("\n") if line.strip()] or [""]
    # The first line is never a sign-off, or every `Thanks!` would count as one.
    closings = (_sign_off(line) for line in reversed(lines[1:][-5:]))
    return Traits(
        length=len(message.strip()),
        greeting=_opening(lines[0], _GREETINGS),
        sign_off=next(filter(None, closings), ""),
        emoji=tuple(dict.fromkeys(_EMOJI.findall(message)))[:5],
        language=_language(message),
    )


def _opening(line: str, phrases: tuple[str, ...]) -> str:
    start = line[:40].lower()
    fitting = (phrase for phrase in phrases if start.startswith(phrase.lower()))
    return next((p for p in fitting if not re.match(r"[\w-]", start[len(p) :])), "")


def _sign_off(line: str) -> str:
    """Return the line's sign-off. At most a name may follow it, unlike in `Thanks for it`."""
    phrase = _opening(line, _SIGN_OFFS)
    rest = re.findall(r"\w+", line[len(phrase) :])
    return phrase if len(rest) < 3 and not any(word[0].islower() for word in rest) else ""


def _language(message: str) -> str:
    words = re.findall(r"\w+", message[:5000].lower())
    scores = Counter({name: sum(w in common for w in words) for name, common in _LANGUAGES.items()})
    (best, score), (_, second) = scores.most_common(2)
    return best if score >= _LEAST_SCORE and score > second else ""


def register_lines(messages: Sequence[Traits]) -> list[str]:
    """Sum the messages up in bands, so that the lines change only when a habit does."""
    mean = sum(message.length for message in messages) / len(messages)
    said = {
        "Greeting": _formula([message.greeting for message in messages]),
        "Sign-off": _formula([message.sign_off for message in messages]),
        "Typical length": next(band for limit, band in _LENGTHS if mean <= limit),
        "Emoji": _emoji(messages),
        "Language": _main_language([message.language for message in messages if message.language]),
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


def _main_language(known: list[str]) -> str:
    main = _commonest(known, 2)
    is_alone = main and known.count(main[0]) >= _ONE_LANGUAGE * len(known)
    return main[0] if is_alone else " and ".join(sorted(main))


def _commonest(values: Iterable[str], limit: int) -> list[str]:
    return [value for value, _ in Counter(sorted(values)).most_common(limit)]
