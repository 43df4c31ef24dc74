"""English wording that marks a decision, a commitment or a time. Search lower-case text."""

import re

from minne_git.text.dates import MONTHS, WEEKDAYS

CALENDAR = frozenset(MONTHS + WEEKDAYS) - {"may"}  # It is mostly a verb.

DECISION = re.compile(
    r"\b(?:decid\w+|decision|agreed|agreement|consensus|approv(?:ed|es)|reject(?:ed|s)|resolved"
    r"|conclu\w+|voted|signed|chose|settled|confirmed|cancell?ed|postponed|no objections?|landed"
    r"|released|shipped|launched|elected|appointed|moved|accept(?:ed)?|adopted|carried|fixed)\b"
)
COMMITMENT = re.compile(
    r"\b(?:will|shall|\w+['’]ll|going to|plan(?:s|ned|ning)? to|volunteer(?:s|ed)|promis(?:es?|ed)"
    r"|deadline|due(?! to)|action|must|owes?|next steps?|responsible|takes? over)\b"
)
WHEN = re.compile(
    rf"\b(?:{'|'.join(sorted(CALENDAR))}|yesterday|tomorrow|tonight|ago|recently"
    r"|(?:last|next) (?:week|weekend|month|year|night|summer|winter|spring|autumn|fall))\b"
)
NUMBER = re.compile(r"\d")
