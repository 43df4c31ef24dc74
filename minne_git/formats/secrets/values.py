"""Telling a secret value from a word, a placeholder or a piece of code in its place."""

import re

# A quoted value ends at its quote, and a bare one at a space. A quote that is followed by a space
# or a comma closes a string, as in `input("Password: ")`.
_QUOTED_OR = r"""(?P<quote>\\?["'`“‘])?(?P<secret>(?(quote)
    (?![\s,;)\]])(?:(?!(?P=quote))(?:[^\n“”‘’]|’\w)){1,5000}+(?=(?:(?P=quote)|[”’])(?!\w))
    |(?![A-Za-z_-]{1,40}:(?:\s|$))"""
VALUE = _QUOTED_OR + r"""[^\s"'`]++))"""
# A password may hold any punctuation, but a token ends before it.
TOKEN_VALUE = _QUOTED_OR + r"""[^\s"'`&<>,;]*[^\s"'`&<>,;.)\]}]))"""

_PLACEHOLDER = r"""(?ix)
      ▮ | https?:// | (?:your|my)[_-][a-z_-]+$
    | [-x*•●_.?#]+$ | [\w-]{0,12}(?:x{6}|\.{3}|…|\*{3})                     # Left out
    | <[^>]*(?:>|$) | [\[(][a-z\ _-]*(?:[\])]|$)                            # To be filled in
    | \$?\{ | \$\( | \$(?:[a-z_]+|(?-i:[A-Z_\d]+)|env:\w+)\W*$              # A variable
    | %(?:\(|\w+%|[sr](?:\W|$))
    | (?:none|null|nil|true|false|undefined|str|string|bytes|redacted|hidden|required|optional
        |empty|blank|unknown|missing|wrong|invalid|incorrect|correct|reset)\W*$
"""
_CODE = r"""(?x)
      [(@]?[A-Za-z_][\w.]*+(?:\([\w.,*=]*+[()\[]|\([A-Za-z_.,*=]*$)              # A call
    | [A-Za-z_][\w.]*+\[(?:[\w.:-]*+[\]),]|[A-Za-z_]*$)                          # An index
    | \(?[A-Za-z_]+(?:\??\.[A-Za-z_]+)+\W*$                                     # An attribute
    | (?:~|\.\.?)?/[a-z_.-]+(?:/|$) | /Users/ | [A-Z]:\\                        # A path
    # The name of a variable
    | (?:[A-Za-z]*_)*(?i:pass(?:word|wd|phrase)?|pwd?|token|secret|key)(?:_[A-Za-z]+)*[,;:)\]}]*$
    | (?:[a-z]+(?:[A-Z][a-z]+)*(?:Password|Token|Secret|Key)|SecretStr(?:ing)?)[,;:)\]}]*$
"""


def is_placeholder(value: str) -> bool:
    return bool(re.match(_PLACEHOLDER, value))


def is_literal(found: re.Match[str]) -> bool:
    """Say whether what VALUE matched is the value itself, and not something that stands for it."""
    value = found["secret"]
    bracket = ")" if found.string.startswith((")", "]"), found.end("secret")) else ""
    is_code = not found["quote"] and re.match(_CODE, value[:200] + bracket)
    return not (is_code or is_placeholder(value))


def is_generated(value: str) -> bool:
    """Say whether a value is unlike a word: it has a digit, a symbol or a capital inside it."""
    word = value.strip("*_").rstrip(".,;:!?)")
    return bool(re.search(r"[\d!@#$%^&*+]|[A-Za-z]{20}|[a-z][A-Z]", word))


def is_mixed(value: str) -> bool:
    """Say whether a value is one word of both letters and digits, which prose seldom has."""
    has_both = re.search(r"[^\W\d_]", value) and re.search(r"\d", value)
    is_a_term = re.fullmatch(r"[\d.,]+-?[a-z-]+\W*|(?i:sha|aes|argon|pbkdf|base|utf)-?\d.*", value)
    return len(value) >= 7 and " " not in value and bool(has_both) and not is_a_term


def is_random(value: str) -> bool:
    """Say whether a value is long, and changes between letters, digits and cases like a key."""
    if not re.fullmatch(r"[\w+/=.~-]{16,}", value):
        return False
    changes = re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))", value)
    return len(changes) >= max(3, len(value) // 7)
