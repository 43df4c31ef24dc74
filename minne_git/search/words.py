"""Text as the index sees it: lower-case words without accents, between spaces.

All folding is done here and SQLite only stems, so the index and the scorer agree on what a word is.
"""

import re
import sqlite3
import threading
import unicodedata
from functools import cache, lru_cache

TOKENIZER = "porter ascii"

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: a space does not tell where a word ends.
UNSPACED = re.compile(
    "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003134f]+"
)
_NOT_ASCII = re.compile("[^\x00-\x7f]+")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\ufe00-\ufe0f]")
_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h"}
)
_PLUS_PLUS = re.compile(r"\+\+(?<=[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)")
_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and chr(byte) != "\n")
_ASCII = bytes.maketrans(_SIGNS, b" " * len(_SIGNS)).lower()  # Signs to spaces, and lower case.
_stemming = threading.Lock()


def searchable(text: str) -> str:
    """Line breaks stay where they are."""
    if "+" in text:
        text = _PLUS_PLUS.sub("plusplus ", text)
    if "#" in text:
        text = _SHARP.sub("sharp", text)
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _folded(found[0]), text)
    return text.encode().translate(_ASCII).decode()


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """What the index stores for one word of searchable text."""
    with _stemming:
        stemmer = _stemmer()
        stemmer.execute("INSERT INTO word VALUES (?)", (word,))
        (found,) = stemmer.execute("SELECT term FROM stems").fetchone() or (word,)
        stemmer.rollback()
    return str(found)


@cache
def _stemmer() -> sqlite3.Connection:
    stemmer = sqlite3.connect(":memory:", check_same_thread=False)
    stemmer.executescript(
        f"CREATE VIRTUAL TABLE word USING fts5(text, content='', tokenize='{TOKENIZER}');"
        "CREATE VIRTUAL TABLE stems USING fts5vocab(word, row);"
    )
    return stemmer


@lru_cache(maxsize=16384)
def _folded(run: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", run).casefold())
    letters = unicodedata.normalize("NFC", bare).translate(_LETTERS)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters)
    return UNSPACED.sub(_pairs, kept)


def _pairs(found: re.Match[str]) -> str:
    """Every character starts a word of two, so that any stretch of the run can be found."""
    run = found[0]
    return f" {' '.join(run[start : start + 2] for start in range(len(run)))} "
