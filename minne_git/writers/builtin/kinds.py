"""Whether a sentence decides, promises or reports something, and who owes what it promises."""

import re
from collections.abc import Callable
from typing import NamedTuple

from minne_git.formats.claims import Kind
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import is_name
from minne_git.writers.builtin.turns import Sentence

WHEN = re.compile(
    rf"\b(?:{'|'.join(sorted(words.CALENDAR))}|yesterday|tomorrow|tonight|ago|recently"
    r"|(?:last|next) (?:week|weekend|month|year|night|summer|winter|spring|autumn|fall))\b"
)
DECIDED = re.compile(
    r"\b(?:decided|decision (?:is|was)|agreed|agreement (?:to|that|on|was)|approved|rejected"
    r"|consensus(?= (?:is|was|to|that|on|for|from|seems)\b|\W*:|\W*$)|(?:general|rough) consensus"
    r"|declined|resolved (?:to|that)|voted(?= (?:to|for|against|in|down|\d))"
    r"|chose|(?:was|were|been) chosen|opted|settled (?:on|for)|concluded that"
    r"|cancell?ed(?! \w+s\b)|postponed|no (?:objections?|opposition)"
    r"|(?<!ly )adopted|elected|appointed"
    r"|(?:go|going|went|stick|sticking|continue|proceed) with|going for|go ahead"
    r"|(?:was|were|been|is|are) accepted|abandon(?:ed|ing)|ruled out|(?:gave|giving) up on"
    r"|(?:motion|vote|proposal)(?: \w+)? (?:carried|carries|passed|passes|failed)"
    r"|we (?:accept|decide|agree|choose|conclude)|the plan is|from now on|going forward"
    r"|best (?:option|choice)|(?:we|i)(?:'d| would) rather|so (?:we|i) just"
    r"|(?:everyone|everybody|all|team|group) (?:\w+ )?(?:happy|fine|okay|in favou?r|aligned)"
    r"|(?:^|(?<=\bi )|(?<=we ))switch(?:ed|ing)? (?:\w+ ){0,3}to"
    r"|(?<=\w )after all(?=\W|$)(?! \w)"
    r"|(?:i|we) (?:\w+ )?(?:dropped|picked|ditched|scrapped))\b"
    r"|^ok(?:ay)?,? \w+(?: \w+)? it is\b"
    r"|^\W*(?:decision|conclusion|resolution|resolved|outcome|verdict)\**:"
)
# What a group will or will not do is its decision, as nobody in particular owes it.
_WILL = re.compile(
    r"\b(?:we(?:'ll| will| shall| won't|(?:'re| are) (?:not )?going to)"
    r"|(?:won't|will not) be(?= part| \w+ed\b)) "
    r"(?!need|have|see|be able|probably|likely)"
)
_UNDECIDED = re.compile(
    r"(?:\b(?:no|not|never|if|once|until|unless|whether|be|needs?|without|lack of|reach|get|could"
    r"|can|might|may|should|would|to)|n't)(?: \w+){0,2} "
    r"(?:decided|decision|agreed|agreement|consensus|approved|adopted|elected|go|switch)\b"
    r"|(?:\bnot|n't)(?: \w+){0,4} (?:decision|agreement|consensus)\b|^(?:if|unless|assuming)\b"
)
HEDGE = re.compile(
    r"\b(?:maybe|might|may(?! \d)(?<!\d may)|could|would|perhaps|wonder\w*|think|guess|feels?"
    r"|suppose|not sure|seems?|ideally|possibly|imo|i'd|we'd)\b|^(?:if|unless|what if|in case)\b"
)
_STATUS = re.compile(
    r"\b(?:released|shipped|launched|landed|fixed|merged|finished|completed|blocked|delayed|started"
    r"|published|deployed|now|still|remains?|stays?|in progress|underway|confirmed|signed|removed"
    r"|waiting|on leave|granted|valid until|takes? over|no longer|ready|opened|closed|moves|moved"
    r"|soon|upcoming|ongoing|working on|done|(?:is|are) (?:out|live|complete|available|up|down)"
    r"|(?:has|have) been \w+ed|(?:was|were) \w+ed|releases? \S*\d|\d\.\d\S* release)\b"
)
_I = r"(?:(?:i|we)(?:'ve| have)? )?(?:(?:also|then|just|finally|today|so|now),? )*"
_OPENING_VERB = re.compile(rf"(?:(?:today|yesterday|also|then|so|finally),? )?{_I}([a-z]+)")
_REPORTS_TALK = frozenset(
    ["discuss", "talk", "ask", "say", "think", "mention", "note", "wonder", "look"]
)

_ADVERBS = r"(?:(?:also|then|now|just|first|still|probably|definitely) )*"
_OWN_PROMISE = re.compile(
    rf"\bi(?:'ll| will| shall| promise to|(?:'m| am) (?:going|planning) to| plan to| intend to"
    rf"| (?:\w+ )?(?:need|have) to| must| should) {_ADVERBS}(?P<verb>\w+)"
)
_UNSAID_I = re.compile(
    rf"(?:^|[.;,] |\bbut |\band )(?P<form>will|plan(?:s|ning)? to|going to|needs? to|to|owes)"
    rf" {_ADVERBS}(?P<verb>\w+)"
)
_TAKES_ON = re.compile(
    r"(?P<name>@?[^\W\d][\w'’.-]*(?: [A-Z][\w'’-]*)?)(?: (?:and|&) @?\w+)?,?(?: [-=]>(?= will))? "
    r"(?P<form>will|to|[-=]>|shall|needs to|is (?:going |planning )?to"
    rf"|(?:volunteer|agree|offer|plan|promise)\w* to) {_ADVERBS}(?P<verb>[a-z-]+)"
)
_TASK_LABEL = re.compile(
    r"\W*(?:action(?: items?)?|ai|to-? ?do|note to self|next(?: steps?)?|follow[ -]up)\W*[:(]"
    r"|\W*(?:todo|remember to|don't forget to)\b"
)
_NAME = r"[A-Z][\w-]*(?: [A-Z][\w-]+)?"
_OWNER = re.compile(
    rf"(?:^|: )({_NAME})(?=:|,| [-–—])|[(\[]({_NAME})[)\],]|[-–—] ({_NAME})$"
    r"|(?:^|[:(\[] ?)(@[\w-]+)|[-–—] (@[\w-]+)$"
)
_NO_TASK = frozenset(
    [
        "be",
        "have",
        "need",
        "say",
        "admit",
        "see",
        "think",
        "know",
        "want",
        "miss",
        "remember",
        "become",
    ]
)


class Judged(NamedTuple):
    kind: Kind
    owner: str | None = None  # The name of whoever owes an action, as it is written.


def judge(sentence: Sentence, is_person: Callable[[str], bool]) -> Judged:
    """Return a sentence's kind. `is_person` says whether a name is somebody's."""
    plain, turn = sentence.plain, sentence.turn
    listed = turn.listed_as if not sentence.start else None
    speaker = turn.speaker or turn.presenter
    is_hedged = bool(HEDGE.search(plain))
    if listed == "status":
        return Judged("status")
    if taker := _taker(sentence.text, is_person):
        return Judged("action", taker)
    if listed == "action" or _TASK_LABEL.match(plain):
        return Judged("action", _owner(sentence.text, is_person, speaker))
    is_promise = _is_own_promise(sentence)
    is_decided = DECIDED.search(plain) and not _UNDECIDED.search(plain)
    if listed == "decision" or (is_decided and not (is_promise and speaker)):
        return Judged("decision")
    if is_promise:
        return Judged("action", speaker)
    if not is_hedged and _WILL.search(plain):
        return Judged("decision")
    is_status = not is_hedged and (_STATUS.search(plain) or _opens_with_a_deed(plain))
    return Judged("status" if is_status else "fact")


def _taker(text: str, is_person: Callable[[str], bool]) -> str | None:
    """Return who takes something on, as in `Ada will ask` or `Action: Ada to ask`."""
    if not re.search(r" (?:to|will|shall|[-=]>) ", text):
        return None
    for found in _TAKES_ON.finditer(text.replace("*", "")):
        # In `we asked Ada to wait`, she has promised nothing.
        opens_clause = re.search(r"(?:^|[.:;,(>-] ?|\band )$", found.string[: found.start()])
        is_bare = found["form"] in ("to", "->", "=>")
        is_work = opens_clause and _is_verb(found["verb"]) if is_bare else found["verb"] != "not"
        if is_work and found["verb"] not in _NO_TASK:
            names = (found["name"], found["name"].rpartition(" ")[2])
            if name := next(filter(is_person, names), None):
                return name
            is_a_thing = found.string[: found.start()].lower().endswith("the ")
            is_full_name = " " in found["name"] and is_name(found["name"]) and not is_a_thing
            if is_full_name and not is_bare and _is_verb(found["verb"]):
                return found["name"]
    return None


def _owner(text: str, is_person: Callable[[str], bool], speaker: str | None) -> str | None:
    """Return who owes a task: whoever it names at its start or in brackets, or else its speaker.

    A handle in the middle of it counts only if there is no speaker.
    """
    names = (found[found.lastindex or 0] for found in _OWNER.finditer(text))
    handles = iter(re.findall(r"@[\w-]+", text))
    return next(filter(is_person, names), None) or speaker or next(handles, None)


def _is_own_promise(sentence: Sentence) -> bool:
    plain = sentence.plain
    found = _OWN_PROMISE.search(plain) or _UNSAID_I.search(plain)
    if (
        not found
        or found["verb"] in _NO_TASK
        or HEDGE.search(plain[: found.start()].rpartition("...")[2])
    ):
        return False
    if found.re is _OWN_PROMISE:
        return found["verb"] not in ("never", "always", "not")
    if found["form"] == "to":  # `To test it, we ran it twice` promises nothing.
        is_whole = found.start() == 0 and "," not in sentence.plain
        return (
            is_whole
            and bool(sentence.turn.speaker or sentence.turn.presenter)
            and _is_verb(found["verb"])
        )
    is_said_of_self = found.start() == 0 or not found[0].startswith("and")
    return is_said_of_self and (found["form"] == "owes" or _is_verb(found["verb"]))


def _is_verb(word: str) -> bool:
    return word.removeprefix("re-") in words.VERBS


def _opens_with_a_deed(plain: str) -> bool:
    """Say whether it starts like `Removed the simulator` or `Today I wrote the parser`."""
    found = _OPENING_VERB.match(plain)
    return bool(found and words.is_past(found[1]) and words.verb_of(found[1]) not in _REPORTS_TALK)
