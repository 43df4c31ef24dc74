"""What a question in English needs beyond stemming."""

import re

POSSESSIVE = re.compile(r"['’]s\b")

_STOP_WORDS = """
    a about after all also am an and any are as at be been before being both but by can could d
    did do does doing done during each for from had has have having he her hers him his how i if in
    into is it its kind likely ll m many me might much my of on or our re s she should so some t
    than that the their them then there these they this those to type us ve was we were what when
    where which while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# A question says "did she buy" where its answer says "bought", and no stemmer joins those.
_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go goes went gone, grow grew grown, hear heard, hide hid hidden, hold held,
    keep kept, know knew known, lead led, leave left, lend lent, lose lost, make made, mean meant,
    meet met, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold,
    send sent, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent,
    stand stood, steal stole stolen, swim swam, take took taken, teach taught, tell told,
    think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
    win won, write wrote written, child children, foot feet, man men, person people, tooth teeth,
    woman women
"""
FORMS = {word: tuple(group.split()) for group in _IRREGULAR.split(",") for word in group.split()}
