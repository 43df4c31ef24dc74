"""Any server that speaks OpenAI's chat completions, such as Ollama or llama.cpp."""

import json
import os
from collections.abc import Sequence
from typing import Any

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion

from minne_git.models import chat
from minne_git.models.chat import Message, OnText, Reply, Tool, ToolCall, Unavailable, Usage

_KEY = "OPENAI_API_KEY"
_COMPLETE = ("stop", "tool_calls")
_CUT_SHORT = {
    "length": chat.TOO_LONG,
    "content_filter": chat.REFUSED,
    "None": "its reply broke off",
}


class OpenAICompatible:
    def __init__(self, model: str, base_url: str) -> None:
        self._key = os.environ.get(_KEY, "").strip()
        self.client = openai.OpenAI(
            api_key=self._key or "none", base_url=base_url or None, max_retries=chat.RETRIES
        )
        self.is_hosted = self.client.base_url.host == "api.openai.com"
        if self.is_hosted and not model:
            raise Unavailable(
                "the openai writer needs a server or a model",
                hint="for Ollama: `minne config base_url http://localhost:11434/v1`, "
                "then `minne config model NAME`",
            )
        self.model = model or "default"  # llama.cpp serves one model, whatever it is called.
        self.name = f"openai ({self.model})"

    def require_key(self) -> None:
        if self.is_hosted and not self._key:
            raise Unavailable(
                f"the openai writer needs a key, and {_KEY} is not set",
                hint="set that variable, or name a local server with `minne config base_url`",
            )

    def chat(self, system: str, tools: Sequence[Tool] = ()) -> "_Chat":
        return _Chat(self, system, tools)


class _Chat:
    def __init__(self, model: OpenAICompatible, system: str, tools: Sequence[Tool]) -> None:
        self._client = model.client
        # OpenAI has retired the name that other servers still go by.
        limit = "max_completion_tokens" if model.is_hosted else "max_tokens"
        self._fixed: dict[str, Any] = {"model": model.model, limit: chat.MAX_REPLY_TOKENS}
        if tools:
            self._fixed["tools"] = list(map(_function, tools))
        self._messages: list[dict[str, Any]] = [{"role": "system", "content": system}]

    def request(self, message: Message) -> dict[str, Any]:
        if isinstance(message, str):
            turn = [{"role": "user", "content": message}]
        else:
            turn = [{"role": "tool", "tool_call_id": r.call_id, "content": r.text} for r in message]
        return self._fixed | {"messages": self._messages + turn}

    def send(self, message: Message, on_text: OnText | None = None) -> Reply:
        request, host = self.request(message), self._client.base_url.host
        try:
            create = self._client.chat.completions.create
            reply = self._stream(request, on_text) if on_text else _reply(create(**request))
        except openai.APIStatusError as error:
            raise chat.status_error(error.status_code, error.message, _KEY) from None
        except openai.APIError as error:
            raise chat.no_answer(host, error.message) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            # The SDK does not validate, so a server that speaks something else fails in these ways.
            raise chat.no_answer(host, "it did not answer with a chat completion") from None
        turn: dict[str, Any] = {"role": "assistant", "content": reply.text}
        if reply.calls:
            turn["tool_calls"] = list(map(_echo, reply.calls))
        self._messages = [*request["messages"], turn]
        return reply

    def _stream(self, request: dict[str, Any], on_text: OnText) -> Reply:
        text, stop, usage = "", None, None
        options: dict[str, Any] = {"stream_options": {"include_usage": True}} | request
        with self._client.chat.completions.create(stream=True, **options) as chunks:
            for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices:
                    stop = choice.finish_reason or stop
                    text += choice.delta.content or ""
                    on_text(choice.delta.content or "")
        return Reply(text, (), _usage(usage), _cut_short(stop))


def _reply(answer: ChatCompletion) -> Reply:
    choice = answer.choices[0]
    calls = (
        ToolCall(call.id or f"call_{number}", call.function.name, _parsed(call.function.arguments))
        for number, call in enumerate(choice.message.tool_calls or ())
        if call.type != "custom"
    )
    cut_short = chat.REFUSED if choice.message.refusal else _cut_short(choice.finish_reason)
    return Reply(choice.message.content or "", tuple(calls), _usage(answer.usage), cut_short)


def _parsed(arguments: object) -> object:
    """Parse a call's arguments. What is not JSON stays text, which the tools refuse."""
    try:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def _cut_short(stop: str | None) -> str | None:
    return None if stop in _COMPLETE else _CUT_SHORT.get(str(stop), f"finish reason {stop}")


def _usage(used: CompletionUsage | None) -> Usage:
    if not used:
        return Usage()
    cached = (used.prompt_tokens_details.cached_tokens or 0) if used.prompt_tokens_details else 0
    return Usage((used.prompt_tokens or 0) - cached, cached, used.completion_tokens or 0)


def _function(tool: Tool) -> dict[str, Any]:
    about = {"name": tool["name"], "description": tool["description"]}
    return {"type": "function", "function": about | {"parameters": tool["input_schema"]}}


def _echo(call: ToolCall) -> dict[str, Any]:
    # Local servers fail on a history that holds malformed arguments.
    arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {})
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
