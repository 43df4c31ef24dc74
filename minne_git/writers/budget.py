"""Token budgets. Every request to a model goes through here."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from minne_git import clock
from minne_git.models.chat import Chat, Message, Model, OnText, Reply, Tool, Unavailable, Usage
from minne_git.repo.disk import append_durably
from minne_git.settings import Settings

_CHARACTERS_PER_TOKEN = 3  # On the low side, so that a guess errs towards stopping.


def spent_today(settings: Settings) -> Usage:
    return spent_on(settings, _today())


def days_spent(settings: Settings) -> list[str]:
    return [file.name for file in _usage_folder(settings).glob("????-??-??")]


def spent_on(settings: Settings, day: str) -> Usage:
    total = Usage()
    with suppress(FileNotFoundError):
        for line in (_usage_folder(settings) / day).read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                total += Usage(*map(int, line.split()))
    return total


class Metered:
    """A model that stops before a request would take it over a budget."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.name = model.name
        self.require_key = model.require_key
        self.in_pass = Usage()
        self._model, self._settings = model, settings

    def chat(self, system: str, tools: Sequence[Tool] = ()) -> Chat:
        return _MeteredChat(self._model.chat(system, tools), self)

    def allow(self, tokens: int) -> None:
        spending = {"pass_tokens": self.in_pass, "day_tokens": spent_today(self._settings)}
        for key, spent in spending.items():
            budget = int(self._settings.text(key))
            if budget and spent.tokens + tokens > budget:
                raise Unavailable(
                    f"the budget {key} is {budget:,}; {spent.tokens:,} are spent, and the next "
                    f"request needs about {tokens:,}",
                    hint=f"try again later, or raise it with `minne config {key} N`",
                )

    def count(self, usage: Usage) -> None:
        self.in_pass += usage
        self._settings.state_folder()
        line = "{} {} {}\n".format(*astuple(usage))
        append_durably(_usage_folder(self._settings) / _today(), line.encode())


class _MeteredChat:
    def __init__(self, chat: Chat, meter: Metered) -> None:
        self._chat, self._meter = chat, meter

    def request(self, message: Message) -> dict[str, Any]:
        return self._chat.request(message)

    def send(self, message: Message, on_text: OnText | None = None) -> Reply:
        size = len(json.dumps(self.request(message), default=str, ensure_ascii=False).encode())
        guess = size // _CHARACTERS_PER_TOKEN
        self._meter.allow(guess)
        reply = self._chat.send(message, on_text)
        if not reply.usage.tokens:
            # A server that reports nothing must not get round the budgets.
            output = len(f"{reply.text}{reply.calls}") // _CHARACTERS_PER_TOKEN
            reply = replace(reply, usage=Usage(input=guess, output=output))
        self._meter.count(reply.usage)
        return reply


def _usage_folder(settings: Settings) -> Path:
    return settings.state_folder(create=False) / "usage"


def _today() -> str:
    return f"{clock.now():%Y-%m-%d}"
