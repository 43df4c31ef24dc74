"""The words of a text that carry its meaning, reduced so that their forms match."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u9fff]+")
_GRAMMAR = """
    a about above after again against all along also although am among an and another any are
    around as at be because been before being between both but by can could d did do does doing
    don down due during each either even ever every few for from further had has have having he
    her here hers herself him himself his how however i if in including into is it its itself just
    ll m may me might more most much must my myself no nor not now of off on once one only onto or
    other others our out over own re s same shall she should so some someone something such t than
    that the their them themselves then there these they this those though through to too toward
    towards under until up upon us ve very was we well were what when where whether which while
    who whom whose why will with within without would you your
"""
# How a summary tells of what somebody said. The source has the saying, and not these words.
_REPORTING = """
    according acknowledge admire advise affirm agree aim announce appreciate ask assure attend
    aware base believe cause cherish comment compliment confirm consider consist continue
    conversation currently demonstrate describe despite discuss effort emotion emphasize encourage
    engage enjoy enthusiasm enthusiastic essential explain express face feel find focus gratitude
    highlight importance include indicate individual inquire intend interest involve mention note
    offer oneself opportunity participate prepare previously provide pursue reassure receive
    recently recognize recommend refer reflect regard regularly relate remark report reveal role
    said say see seek sense serve share show showcase significant situation source specifically
    state suggest tell think told understand value various view willing
"""
# Everyday words turn up in any text, so finding one there says less.
_EVERYDAY = """
    able activity always amazing awesome back bad best better big bring call change come cool
    create day different end enough experience family first friend fun get give go goal good great
    happy hard help high hope idea important keep kind know last learn let life like little live
    long look lot love make many mean meet moment need never new next nice old part people person
    place plan positive put real really right set small special start still stuff support sure
    take talk thing time today together try use want way week work world year
"""
_IRREGULAR = """
    ate:eat became:become began:begin bought:buy broke:break brought:bring built:build came:come
    caught:catch children:child chose:choose dad:father drew:draw drove:drive fell:fall felt:feel
    flew:fly found:find gave:give gone:go got:get grew:grow held:hold kept:keep kid:child
    kids:child knew:know led:lead left:leave lost:lose made:make met:meet mom:mother mum:mother
    paid:pay pic:photo pics:photo picture:photo pictures:photo ran:run sang:sing saw:see seen:see
    sent:send sold:sell spent:spend spoke:speak taken:take taught:teach thought:think took:take
    went:go won:win written:write wrote:write
"""
_BASE_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
_STEM_LENGTH = 6  # The stemmer leaves `decision` and `decisive` apart; cutting joins most such.


@lru_cache(maxsize=256)
def terms(text: str) -> dict[str, str]:
    """Each term, with one of the words that it came from."""
    return {_term(word): word for word in _words(text)}


@lru_cache(maxsize=256)
def neighbours(text: str, reach: int) -> set[frozenset[str]]:
    """Pairs of terms that stand within `reach` of each other, in either order."""
    found = list(map(_term, _words(text)))
    return {frozenset((a, b)) for i, a in enumerate(found) for b in found[i + 1 : i + 1 + reach]}


@lru_cache(maxsize=20_000)
def weight(word: str) -> float:
    term = _term(word)
    return 0.15 if term in _terms_of(_REPORTING) else 0.6 if term in _terms_of(_EVERYDAY) else 1.0


def is_ordinary(word: str) -> bool:
    return plain(word) in _GRAMMAR_WORDS or weight(plain(word)) < 1


def plain(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def _words(text: str) -> list[str]:
    joined = re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain(text))
    return [word for word in _WORD.findall(joined) if word not in _GRAMMAR_WORDS]


@lru_cache(maxsize=20_000)
def _term(word: str) -> str:
    if not word.isalpha():
        return word
    stem = snowballstemmer.stemmer("english").stemWord(_BASE_FORMS.get(word, word))
    return str(stem)[:_STEM_LENGTH]


@lru_cache
def _terms_of(words: str) -> frozenset[str]:
    return frozenset(map(_term, words.split()))
