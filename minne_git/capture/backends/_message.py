"""One mail as an item: its headers, a blank line, and its own words."""

import email
import hashlib
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from minne_git.capture.backends._markup import Html
from minne_git.capture.backends._replies import without_quotes
from minne_git.capture.item import Item
from minne_git.errors import MinneError
from minne_git.formats import mail
from minne_git.text.dates import first_time
from minne_git.text.encoding import decode_labelled
from minne_git.text.strings import one_line

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MAX_HEADER_CHARACTERS = 20_000


def mail_item(data: bytes, origin: str) -> Item:
    # The older policy, because the newer one parses every header and is several times slower.
    try:
        message = email.message_from_bytes(data.lstrip())
        headers = {name.lower(): str(value) for name, value in reversed([*message.raw_items()])}
        subject = _decoded(headers.get("subject", ""))
        # What is forwarded is the point of the mail, and is not to be found anywhere else.
        is_forward = mail.is_forward(subject)
        body = _body(message, is_forward)
        fields = {name: _people(headers.get(name.lower(), "")) for name in ("From", "To", "Cc")}
    except RecursionError:
        raise MinneError("it is nested too deeply", hint="save it again") from None
    if not headers.keys() & {"from", "subject", "message-id", "date"}:
        raise MinneError("it is not a mail (it has no headers)", hint="export it again")
    if message.get_content_type() in _ENCRYPTED or body.startswith("-----BEGIN PGP MESSAGE"):
        raise MinneError("it is encrypted", hint="export a decrypted copy")
    lines = [f"{name}: {value}" for name, value in (fields | {"Subject": subject}).items() if value]
    words = body.strip() if is_forward else without_quotes(body)
    # Some mailers reuse an id, and a message may be read while it is still being written.
    identity = [headers.get(name, "") for name in ("message-id", "date", "from")]
    spelled = "".join("".join([*identity, subject, body]).replace(">", "").split())
    return Item(
        text="\n".join([*lines, "", words]).strip(),
        app="Mail",
        window=subject,
        url=origin,
        time=_time(headers.get("date", ""), headers.get("received", "").rpartition(";")[2]),
        id=hashlib.sha256(spelled.encode(errors="replace")).hexdigest(),
    )


def _body(part: Message, is_forward: bool) -> str:
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment" and kind != "message/rfc822":
        return ""
    if part.is_multipart():
        inside = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind == "multipart/alternative":
            inside.sort(key=lambda child: child.get_content_type() != "text/plain")
            return next(filter(str.strip, (_body(child, is_forward) for child in inside)), "")
        texts = [_body(child, is_forward) for child in inside]
        if kind == "message/rfc822" and inside:
            texts.insert(0, f"Forwarded from {_people(str(inside[0].get('From', '')))}:")
        return "\n\n".join(filter(None, texts))
    if kind not in ("text/plain", "text/html"):
        return ""
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    text = decode_labelled(data, part.get_content_charset())
    if kind == "text/html":
        return Html(text, without_quotes=not is_forward).text
    if str(part.get_param("format", "")).lower() == "flowed":
        gap = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        return re.sub(r"(?m)^(?!>|-- $)(.+) \n(?=[^>\n])", rf"\1{gap}", text)
    return text


def _decoded(header: str) -> str:
    raw = decode_labelled(header[:_MAX_HEADER_CHARACTERS].encode(errors="surrogateescape"), None)

    def decode(words: re.Match[str]) -> str:
        try:
            return "".join(
                decode_labelled(data, charset) for data, charset in decode_header(words[0])
            )
        except (HeaderParseError, ValueError, AttributeError):
            return words[0]

    word = r"=\?[^?\s]+\?[BbQq]\?[^?]*\?="
    return one_line(re.sub(rf"{word}(?: {word})*", decode, one_line(raw)))


def _people(header: str) -> str:
    people = []
    for name, address in getaddresses([one_line(header[:_MAX_HEADER_CHARACTERS])]):
        name, address = _decoded(name), _decoded(address)
        name = f'"{name}"' if "," in name else name
        people.append(f"{name} <{address}>" if name and address else name or address)
    return ", ".join(filter(None, people)) if "@" in "".join(people) else _decoded(header)


def _time(*written: str) -> datetime | None:
    for value in filter(str.strip, written):
        with suppress(ValueError, TypeError, OverflowError, IndexError):
            time = parsedate_to_datetime(value)
            if 1970 < time.year < 2200:
                # `-0000` is UTC from a sender who did not say where they were.
                return time.replace(tzinfo=UTC).astimezone() if "-0000" in value else time
        if other_spelling := first_time(value):
            return other_spelling
    return None
