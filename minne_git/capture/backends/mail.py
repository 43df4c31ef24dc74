"""Mail (.eml, mbox and Maildir), without quoted replies or attachments."""

import email
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from pathlib import Path
from typing import BinaryIO

from minne_git.capture.backends._files import MB, advance, lines, open_utf8, require_size, resume
from minne_git.capture.backends.html import Html
from minne_git.capture.folders import is_maildir
from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.errors import MinneError
from minne_git.formats import snapshots
from minne_git.text.dates import first_time
from minne_git.text.encoding import decode_labelled
from minne_git.text.strings import one_line

# A mail's text comes before its attachments, so the rest of a larger one is never loaded.
_READ_BYTES = 5 * MB
# With a time in it, so that a sentence that begins with `From` is not taken for one.
_SEPARATOR = re.compile(rb"From (?:\S.{0,300}\d:\d\d.{0,40}|-? ?)\r?\n")
_ESCAPED = re.compile(rb">+From ")

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MAX_HEADER_CHARACTERS = 20_000

_WROTE = re.compile(
    r"\b(?:wrote|writes|skrev|schrieb|schreef|a écrit|escribió|ha scritto|escreveu|kirjoitti"
    r"|napisał|napsal|писал)\b.{0,200}:$|(?:写道|書きました)[:：]$",
    re.IGNORECASE,
)
_DATED = re.compile(r"(?:On|Am|Le|El|Den|Op|Il|Em|På) .*\d")
_ORIGINAL = re.compile(
    r"-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original"
    r"|Opprinnelig melding|Ursprungligt meddelande|Oprindelig meddelelse) ?-{2,}$",
    re.IGNORECASE,
)
_FROM = re.compile(r"\*?(?:From|Von|De|Fra|Från|Van|Da) ?:\*? ")
_SENT = re.compile(r"\*?(?:Sent|Date|Gesendet|Envoyé|Enviado(?: el)?|Sendt|Skickat|Verzonden) ?:")


@hookimpl
def minne_read_file(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    suffix = path.suffix.lower()
    if suffix == ".eml" or (path.parent.name in ("cur", "new") and is_maildir(path.parent.parent)):
        return _read_message(path)
    if suffix in (".mbox", ".mbx") or (not suffix and _starts_as_mbox(path)):
        return _read_mbox(path, cursor)
    return None


def _starts_as_mbox(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_SEPARATOR.match(file.read(400).replace(b"\r", b"\n")))


def _read_message(path: Path) -> Iterator[Item]:
    require_size(path, 200)
    with open_utf8(path) as file:
        yield mail_item(file.read(_READ_BYTES), path.resolve().as_uri())


def _read_mbox(path: Path, cursor: Cursor) -> Iterator[Item | Problem]:
    origin = path.resolve().as_uri()
    with open_utf8(path) as file:
        resume(file, cursor)
        for number, (start, data) in enumerate(_messages(file), cursor.get("message", 1)):
            # The cursor stays at the last message's start, because that one may still grow.
            advance(file, cursor, start)
            cursor["message"] = number
            try:
                yield mail_item(data, origin)
            except MinneError as error:
                yield Problem(f"{path} message {number}", str(error), error.hint)


def _messages(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    start: int | None = None
    held = bytearray()
    for line, _ in lines(file, _READ_BYTES):
        if line.startswith(b"From ") and _SEPARATOR.match(line):
            here = file.tell() - len(line)
            if start is not None:
                yield start, bytes(held)
            start, held = here, bytearray()
        elif start is None and line.strip():
            hint = "export it again, or name a single mail .eml"
            raise MinneError("it is not an mbox (it does not start with `From `)", hint=hint)
        elif len(held) < _READ_BYTES:
            held += line[1:] if _ESCAPED.match(line) else line
    if start is not None and held.strip():
        yield start, bytes(held)


def mail_item(data: bytes, origin: str) -> Item:
    """Make an item of one mail: its headers, a blank line, and its own words."""
    # The older policy, because the newer one parses every header and is several times slower.
    try:
        message = email.message_from_bytes(data.lstrip())
        headers = {name.lower(): str(value) for name, value in reversed([*message.raw_items()])}
        subject = _decoded(headers.get("subject", ""))
        # What is forwarded is the point of the mail, and is not to be found anywhere else.
        is_forward = snapshots.is_forward(subject)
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


def without_quotes(body: str) -> str:
    """Remove the message that a mail replies to. Answers between quoted lines stay."""
    lines = body.split("\n")
    kept: list[str] = []
    for number, line in enumerate(lines):
        # Outlook marks no lines: all that follows its header is the earlier message.
        follow = lines[number + 1 : number + 3]
        if _ORIGINAL.match(line.strip()) or (_FROM.match(line) and any(map(_SENT.match, follow))):
            break
        if not line.lstrip().startswith(">"):
            kept.append(line.rstrip())
        elif kept:
            _drop_attribution(kept)
    _drop_attribution(kept, dated_only=True)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip().rstrip("_").rstrip()


def _drop_attribution(kept: list[str], *, dated_only: bool = False) -> None:
    """Remove a last line such as `On Monday, Ada wrote:`, even if it is wrapped."""
    while kept and not kept[-1]:
        kept.pop()
    if kept and len(kept[-1]) < 400 and _WROTE.search(kept[-1]):
        is_wrapped = len(kept) > 1 and _DATED.match(kept[-2]) and not _DATED.match(kept[-1])
        if is_wrapped or not dated_only or _DATED.match(kept[-1]):
            del kept[-2 if is_wrapped else -1 :]
    kept.append("")
