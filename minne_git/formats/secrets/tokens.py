"""Secrets with a shape of their own: private keys, vendors' tokens, addresses and HTTP headers."""

import binascii
import re
from collections.abc import Iterator

from minne_git.formats.secrets.rules import Rule, Span, compiled, matching
from minne_git.formats.secrets.values import is_generated, is_placeholder, is_random

_PRIVATE_KEY = (
    r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # A key that was cut off has no last line, but its body is still a secret.
    r"|(?:(?:\s|\\n)++(?:[A-Za-z0-9+/=]{16,}|[A-Za-z-]+: [^\n]+))+(?:\s[A-Za-z0-9+/=]+$)?))"
)
_VENDOR_TOKEN = r"""(?ax)(?<![\w-])(?:bot(?=\d))?(?P<secret>
      sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}                          # OpenAI, Anthropic
    | (?:xai|pplx|nvapi|tvly)-[\w-]{30,} | (?:hf|gsk|r8)_[A-Za-z0-9]{30,}   # Other model hosts
    | [sr]k_(?:live|test)_\w{16,} | whsec_\w{24,}                   # Stripe
    | sq0(?:atp|csp)-[\w-]{22,}                                     # Square
    | shp(?:at|ca|pa|ss)_[0-9a-f]{32}                               # Shopify
    | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,}               # GitHub
    | gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w+)*              # GitLab
    | AT[AC]TT3[\w=-]{50,}                                          # Atlassian
    | xox[abcdeprs]-[\w%-]{10,} | xapp-\d-[\w-]{10,}                # Slack
    | \d{8,10}:AA[\w-]{30,}                                         # Telegram
    | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}                       # Discord
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b                                   # AWS
    | AIza[\w-]{35} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | 1//0[\w-]{40,}    # Google
    | [\w~.]{3}\dQ~[\w~.-]{31,34}                                   # Microsoft Entra
    | do[opr]_v1_[0-9a-f]{64} | dapi[0-9a-f]{32}                    # DigitalOcean, Databricks
    | hv[sbr]\.[\w-]{24,} | \w{14}\.atlasv1\.[\w=-]{60,}            # Vault, Terraform
    | dp\.(?:pt|st|sa|ct)\.[\w.-]{40,} | pul-[0-9a-f]{40}           # Doppler, Pulumi
    | dckr_[po]at_[\w-]{20,} | tskey-[\w-]{16,}                     # Docker, Tailscale
    | npm_[A-Za-z0-9]{30,} | pypi-[\w-]{50,} | rubygems_[0-9a-f]{48}
    | SG\.[\w-]{20,}\.[\w-]{20,} | xkeysib-[\w-]{64,}               # SendGrid, Brevo
    | [0-9a-f]{32}-us\d{1,2}\b | SK[0-9a-f]{32}\b                   # Mailchimp, Twilio
    | sbp_[0-9a-f]{40} | sb_secret_[\w-]{20,}                       # Supabase
    | pscale_(?:tkn|pw|oauth)_[\w-]{32,}                            # PlanetScale
    | sntry[su]_[\w+/=]{60,} | gl(?:sa|c)_[\w+/=]{32,}              # Sentry, Grafana
    | NRAK-[A-Z0-9]{27} | PMAK-[0-9a-f-]{59}                        # New Relic, Postman
    | pat[A-Za-z0-9]{14}\.[0-9a-f]{64} | figd_[\w-]{38,}            # Airtable, Figma
    | key-[0-9a-f]{32}\b | EAA[A-Za-z0-9]{100,}+(?![+/=])           # Mailgun, Meta
    | AGE-SECRET-KEY-1\w{50,}
    | eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*                          # A JSON web token
    )"""
# Most other vendors write a short prefix and base 62. The ids of their objects are shorter.
_OTHER_TOKEN = r"(?a)(?<![\w-])(?!pk_)(?P<secret>(?:[a-z]{2,10}_){1,2}[A-Za-z\d]{32,}+)(?![\w-])"
_VENDOR_CLUES = (
    rb"[-_.:/](?:[\w-]{16}|eyj|us0|atlasv)",
    rb"a(?:[ks]ia|iza|t[ac]tt|pi[0a-f]{32})",
    rb"sk[0a-f]{32}",
    rb"0q~",
    rb"eaa",
)
_IN_ADDRESSES = (
    r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,300})@(?=[\w\[])",
    r"://(?P<secret>(?=[^@]{0,300}\d)[\w-]{20,300})@",
    r"(?i)[?&#;](?:[\w-]{0,40}(?:token|secret|password|passcode|signature|credential|api[_-]?key)"
    r"|pwd?|passwd|(?:key|sig|auth|code|mtid|session(?:_?id)?)(?==[^\s&#]{16}))"
    r"=(?P<secret>[^\s&#\"'<>)\]]+)",
    r"teams\.(?:microsoft|live)\.com/meet/\d+\?p=(?P<secret>\w+)",
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)"
    r"/(?P<secret>[\w/-]{20,})",
)
_AUTHORIZATION = (
    r"(?i)\b(?:Bearer|Authorization[\"']?: *[\"']?(?:Basic|Token|Bot|Api-?Key)) +"
    r"(?P<secret>[\w.~+/-]{8,}=*)"
)
_ENCODED_LOGIN = r"(?i)(?:auth\\?[\"']? ?[:=]|basic) ?\\?[\"']?(?P<secret>[a-z\d+/]{8,}=*)"
_COOKIE_HEADER = r"(?i)cookie(?:[\"']?:| (?=[\"']))[ \"']*+([^\n\"']+)"
_COOKIE = r"(?<![\w.-])([\w.-]++)=([^\s;]{6,})"


def _is_filled_in(found: re.Match[str]) -> bool:
    return not is_placeholder(found["secret"])


def _is_token(found: re.Match[str]) -> bool:
    return _is_filled_in(found) and is_generated(found["secret"])


def _is_base_62(found: re.Match[str]) -> bool:
    body = found["secret"].rpartition("_")[2]
    return is_random(body) and not body.islower() and not body.isupper()


def _is_encoded_login(found: re.Match[str]) -> bool:
    """Say whether a value is `user:password` in base 64, as Docker and npm store it."""
    try:
        login = binascii.a2b_base64(found["secret"] + "==").decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


def _cookies(text: str, first: int, last: int) -> Iterator[Span]:
    """Find the cookies that may log somebody in, and leave such as `theme=dark`."""
    for header in compiled(_COOKIE_HEADER).finditer(text, first, last):
        for cookie in compiled(_COOKIE).finditer(text, *header.span(1)):
            name, value = cookie.groups()
            is_login = re.search("(?i)sess|sid|auth|token|remember", name) or is_random(value)
            if is_login and not is_placeholder(value):
                yield cookie.span(2)


RULES = (
    Rule("private key", matching(_PRIVATE_KEY), (b"-----begin",), margin=None),
    Rule("API key", matching(_VENDOR_TOKEN), _VENDOR_CLUES),
    Rule("API key", matching(_OTHER_TOKEN, check=_is_base_62), (rb"_[a-z0]{32}",)),
    Rule(
        "credential in a URL", matching(*_IN_ADDRESSES, check=_is_filled_in), (b"@", b"=", b"hooks")
    ),
    Rule("token", matching(_AUTHORIZATION, check=_is_token), (b"bearer", b"zation")),
    Rule("password", matching(_ENCODED_LOGIN, check=_is_encoded_login), (rb"auth\b", b"basic ")),
    Rule("cookie", _cookies, (b"cookie",)),
)
