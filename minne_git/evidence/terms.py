"""The words of a text that carry its meaning, reduced so that their forms match."""

import re
from functools import lru_cache

from minne_git.text.folding import fold
from minne_git.text.words import FORMS, STOP_WORDS, stem, words_in

# How a summary tells of what somebody said. The source has the saying, and not these words.
_REPORTING = """
    according acknowledge admire advise affirm agree aim announce appreciate ask assure attend aware
    base believe cause cherish comment compliment confirm consider consist continue conversation
    currently demonstrate describe despite discuss effort emotion emphasize encourage engage enjoy
    enthusiasm enthusiastic essential explain express face feel find focus gratitude highlight
    importance include indicate individual inquire intend interest involve mention note offer
    oneself opportunity participate prepare previously provide pursue reassure receive recently
    recognize recommend refer reflect regard regularly relate remark report reveal role said say see
    seek sense serve share show showcase significant situation source specifically state suggest
    tell think told understand value various view willing
"""
# A search may turn on one of these, but a paraphrase freely adds and drops them.
_LINKING = """
    above again against along although among another around because between don down due either even
    ever every few further here herself himself however including itself just may more most must
    myself no nor not now off once one only onto other others out over own same shall someone
    something such themselves though through too toward towards under until up upon very well
    whether within without
"""
_IGNORED = STOP_WORDS | frozenset(_LINKING.split())
# Everyday words turn up in any text, so finding one there says less.
_EVERYDAY = """
    able activity always amazing awesome back bad best better big bring call change come cool
    create day different end enough experience family first friend fun get give go goal good great
    happy hard help high hope idea important keep kind know last learn let life like little live
    long look lot love make many mean meet moment need never new next nice old part people person
    place plan positive put real really right set small special start still stuff support sure
    take talk thing time today together try use want way week work world year
"""
# Everyday words for one thing, which no stemmer joins.
_BASE_FORMS = {"dad": "father", "mom": "mother", "mum": "mother", "kid": "child", "kids": "child"}
_BASE_FORMS |= dict.fromkeys(("pic", "pics", "picture", "pictures"), "photo")
_BASE_FORMS |= dict.fromkeys(("attendees", "attendance", "participants"), "present")
_STEM_LENGTH = 6  # The stemmer leaves `decision` and `decisive` apart; cutting joins most such.


@lru_cache(maxsize=256)
def terms(text: str) -> dict[str, str]:
    """Return each term of the text, with one of the words that it came from."""
    return {_term(word): word for word in telling_words(text)}


@lru_cache(maxsize=256)
def neighbours(text: str, reach: int) -> set[frozenset[str]]:
    """Return the pairs of terms that stand within `reach` of each other, in either order."""
    found = list(map(_term, telling_words(text)))
    return {frozenset((a, b)) for i, a in enumerate(found) for b in found[i + 1 : i + 1 + reach]}


@lru_cache(maxsize=20_000)
def weight(word: str) -> float:
    """Return how much it says to find this word in a source, from 0 to 1."""
    term = _term(word)
    if term in _terms_of(_REPORTING):
        return 0.15
    return 0.6 if term in _terms_of(_EVERYDAY) else 1.0


def is_ordinary(word: str) -> bool:
    """Say whether the word is too common to be taken for a name."""
    return fold(word) in _IGNORED or weight(fold(word)) < 1


def telling_words(text: str) -> list[str]:
    """Return the words that carry meaning, folded and not yet stemmed."""
    without_thousands_marks = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return [word for word in words_in(without_thousands_marks) if word not in _IGNORED]


@lru_cache(maxsize=20_000)
def _term(word: str) -> str:
    if not word.isalpha():
        return word
    base = FORMS[word][0] if word in FORMS else _BASE_FORMS.get(word, word)
    # The stemmer keeps the ending of an adverb, so that `monthly` becomes `monthli`.
    return re.sub(r"(?<=\w{4})li$", "", stem(base))[:_STEM_LENGTH]


@lru_cache
def _terms_of(words: str) -> frozenset[str]:
    return frozenset(map(_term, words.split()))
