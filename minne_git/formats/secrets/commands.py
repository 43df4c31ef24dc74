"""Passwords that are known by their place in a command line, an SQL statement, a call or netrc."""

import re

from minne_git.formats.secrets.rules import Rule, matching
from minne_git.formats.secrets.values import VALUE, is_generated, is_literal

_GAP = r"(?:[ \t]|\\\n)++"


def _option(programs: str, before: str, value: str = VALUE) -> str:
    """Return the pattern of a value that follows `before` in a call of one of the programs."""
    name = rf"(?<![\w-])(?<!-name[ ])(?:{programs})(?:\.exe)?(?=\s)"
    # Stopping at the next call keeps the search linear.
    argument = rf"(?![|;&])(?:(?!{name})\S)++"
    return rf"(?x){name}(?:{_GAP}{argument}){{0,40}}?{_GAP}{before}{value}"


# The same letter means a port or a user to other programs.
_SHORT_OPTIONS = (
    _option(r"mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7za?|(?:un)?rar", "-p"),
    rf"(?x)\bsshpass[ ]-p[ ]?{VALUE}",
    _option(r"mongo[a-z]{0,8}|(?:docker|podman|az|oc|cf|registry)[ ]login", "-p[ ]"),
    _option("sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_[ps]ub", "-P[ ]"),
    _option("redis-cli|valkey-cli", "-a[ ]"),
    _option("ldap[a-z]{3,6}|add-generic-password", "-w[ ]"),
    _option("smbclient", r"-U[ ]?[^\s%]{1,100}%"),
    _option("htpasswd", r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3}[ ]\S++[ ]\S++[ ]"),
    _option(
        "curl|https?|xh",
        r"(?:-[a-zA-Z]{0,4}[uUa][ ]?|--(?:proxy-)?user[ =]|--auth[ =])",
        r"""(?P<quote>["'])?[^\s:"']{0,100}:(?!//)(?P<secret>(?(quote)[^\n"']|[^\s"'`])++)""",
    ),
)
_PIPED = (
    r"""\b(?:echo|printf) (?:-n )?(?P<quote>["'])?(?:\w{1,32}:)?+"""
    r"""(?P<secret>[^\s"'|]{4,200}+)["']?"""
    r" ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,200}--password-stdin)"
)
_IN_CODE = (
    rf"(?ix)ConvertTo-SecureString[ ](?:-String[ ])?(?=[\"']){VALUE}",
    rf"(?x)(?:\bauth=|BasicAuth|\.login)\([^\s,()]{{1,100}},[ ]?(?=[\"']){VALUE}",
)
_LONG_OPTION = (
    r"(?x)(?<![\w-])--?(?!no-|ask-)(?:[a-z]{1,20}-){0,3}"
    r"(?:(?:store|key)?pass(?:word|wd|phrase)?|pwd?|token|secret|(?:api|access|secret|auth)-?key)"
    rf"{_GAP}(?!-){VALUE}(?=(?P<last>[ ]*+(?:$|\n|\\|--?[a-z]))?)"
)
_SQL = rf"""(?ix)\b(?:password[ ]?(?:\(|=[ ]?N)?
    |identified[ ](?:with[ ]\w+[ ])?by[ ])(?=["']){VALUE}"""
_ORACLE = r"\bIDENTIFIED BY (?!PASSWORD\b|RANDOM\b)(?P<quote>)(?P<secret>[\w#$]{4,})"
_NETRC = (
    r"(?mx)(?:\bmachine\s++\S++|^default)\s++(?:(?:login|account|port)\s++\S++\s++){1,3}"
    rf"password[ \t]++{VALUE}"
)


def _is_argument(found: re.Match[str]) -> bool:
    # A usage line names an argument in capitals.
    return is_literal(found) and not re.fullmatch(r"[A-Z_]+\W*", found["secret"])


def _is_long_options_value(found: re.Match[str]) -> bool:
    """Tell `--password swordfish` from `the --password option is unsafe`."""
    value = found["secret"]
    ends_like_a_command = found["last"] is not None and value.isalpha() and len(value) >= 6
    is_meant = found["quote"] or is_generated(value) or ends_like_a_command
    return bool(is_meant) and len(value) >= 4 and _is_argument(found)


RULES = (
    Rule(
        "password",
        matching(*_SHORT_OPTIONS, check=_is_argument),
        (rb"-(?<=\s-)(?:[upawb]|[a-z]{1,4}[uab]|-(?:user|proxy|auth))",),
        margin=8,
    ),
    Rule("password", matching(_PIPED, check=_is_argument), (b"echo ", b"printf ")),
    Rule(
        "password or token",
        matching(_LONG_OPTION, check=_is_long_options_value),
        (rb"-(?:p[aw]|token|secret|key|[a-z]{3,6}(?:key|pass))",),
        margin=1,
    ),
    Rule("password", matching(_SQL, _ORACLE, check=is_literal), (b"password", b"identified ")),
    Rule(
        "password",
        matching(*_IN_CODE, check=is_literal),
        (b"securestr", rb"\((?:(?<=login.)|(?<=auth.)|(?<=auth=.))"),
    ),
    Rule("password", matching(_NETRC, check=is_literal), (rb"password[ \t]",), margin=4),
)
