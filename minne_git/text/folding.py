"""Making two spellings of a word or a name compare equal."""

import unicodedata

from minne_git.text.strings import lazy_pattern

# Combining accents, the soft hyphen and variation selectors.
_ACCENTS = lazy_pattern("[\u0300-\u036f\u00ad\ufe00-\ufe0f]")
# Unicode does not take these apart into a letter and an accent.
_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h"}
)


def fold(text: str) -> str:
    """Return the text in lower case and without accents: `Bjørn` becomes `bjorn`.

    The search index and the hashes of forgotten phrases depend on the result. Both have a
    version, which must be raised if it changes.
    """
    if text.isascii():
        return text.lower()
    return without_accents(unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)


def without_accents(text: str) -> str:
    """Drop accents, but keep case and letters such as `ø`. File names are spelled this way."""
    # Composing again keeps kana and Hangul readable.
    return unicodedata.normalize("NFC", _ACCENTS().sub("", unicodedata.normalize("NFKD", text)))


def caseless(name: str) -> str:
    """Return the form in which macOS and Obsidian compare file names. Accents count."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
