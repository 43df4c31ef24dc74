"""Passages that a later claim has replaced. They say so, and stand below what replaced them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from minne_git.evidence.terms import terms
from minne_git.formats.citations import cited_in
from minne_git.formats.claims import Claim, quote_in
from minne_git.pages.wiki import Subject, Wiki, enders_of
from minne_git.recall.composed import claim_passage
from minne_git.recall.statements import plain
from minne_git.search.hits import Hit

SAME_WORDS = 0.8


def marked(hit: Hit, wiki: Wiki) -> Hit:
    """Mark a snapshot's passage if the wiki has quoted it, and struck that out since."""
    return replace(hit, superseded=True) if _replaced_claim(hit, wiki) else hit


def below_replacements(hits: Iterable[Hit], wiki: Wiki) -> Iterator[Hit]:
    """Put each superseded passage last, and the claim that stands instead in its place."""
    outdated = []
    for hit in hits:
        if not hit.superseded:
            yield hit
            continue
        outdated.append(hit)
        if found := _replaced_claim(hit, wiki):
            subject, old = found
            if (new := _last_in_chain(subject, old)) is not old:
                yield claim_passage(subject, new, wiki)
    yield from outdated


def _replaced_claim(hit: Hit, wiki: Wiki) -> tuple[Subject, Claim] | None:
    if not (hit.citation or hit.superseded):
        return None
    citations = {hit.citation} if hit.citation else set(cited_in(hit.text))
    # Its first line is what it was found for. The rest may well still hold.
    shown = terms(hit.snippet.partition("\n")[0]).keys()
    for subject in wiki.mentioning(*citations):
        for claim in subject.claims:
            if claim.is_replaced and not citations.isdisjoint(claim.citations):
                said = terms(plain(claim.words or quote_in(claim.text) or claim.text)).keys()
                if len(said & shown) >= SAME_WORDS * min(len(said), len(shown)) > 0:
                    return subject, claim
    return None


def _last_in_chain(subject: Subject, claim: Claim) -> Claim:
    enders = enders_of(subject.claims)
    while claim.id in enders:
        claim = enders.pop(claim.id)
    return claim
