"""What Minne needs of a model, whoever serves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from minne_git.errors import MinneError

MAX_REPLY_TOKENS = 8_000
RETRIES = 3  # Of 429, 5xx and lost connections, by the SDKs, with their backoff.
TOO_LONG = "its reply reached the length limit"
REFUSED = "it refused the request"

Tool = dict[str, Any]  # `name`, `description` and `input_schema`.
OnText = Callable[[str], None]


class Unavailable(MinneError):
    """The model cannot be used just now, whatever it is asked."""


@dataclass(frozen=True)
class Usage:
    input: int = 0
    cached: int = 0  # Input that the server read from its prompt cache.
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input, self.cached + other.cached, self.output + other.output
        )

    @property
    def tokens(self) -> int:
        """What budgets count. A cached token costs about a tenth of another."""
        return self.input + self.output + self.cached // 10


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]
    usage: Usage
    cut_short: str | None = None  # Why the reply is incomplete. Its calls must not be run.
    paused: bool = False  # Send an empty list of results to have it go on.


Message = str | Sequence[ToolResult]


class Chat(Protocol):
    def request(self, message: Message) -> dict[str, Any]:
        """Return exactly what `send` would send."""

    def send(self, message: Message, on_text: OnText | None = None) -> Reply:
        """Send a message. With `on_text`, stream the reply to it, and read no tool calls."""


class Model(Protocol):
    name: str

    def require_key(self) -> None: ...

    def chat(self, system: str, tools: Sequence[Tool] = ()) -> Chat: ...


def status_error(status: int, message: str, key_variable: str) -> MinneError:
    said = f"the model's server said: {message[:300]}"
    if status in (401, 403):
        return Unavailable("the server refused the key", hint=f"check {key_variable}")
    if status == 404:
        return Unavailable(said, hint="check `minne config model` and `minne config base_url`")
    if status in (402, 408, 429) or status > 500:
        return Unavailable(said, hint="try again later")
    return MinneError(said, hint="if the request is too long for it, lower MINNE_SYNC_BATCH_SIZE")


def no_answer(host: str, problem: object) -> MinneError:
    return Unavailable(
        f"no usable answer from {host}: {problem}",
        hint="check the network and `minne config base_url`, then try again",
    )
