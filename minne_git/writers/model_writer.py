"""A writer that lets a model use the tools until it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from minne_git.errors import MinneError
from minne_git.formats.snapshots import Snapshot
from minne_git.models.chat import Message, Model, ToolResult
from minne_git.pages.draft import Draft
from minne_git.settings import number_from_environment
from minne_git.text.strings import one_line, shorten
from minne_git.writers.builtin.rules import Rule
from minne_git.writers.prompts import FILING, batch_prompts, system_prompt
from minne_git.writers.tools import TOOLS, Toolbox

_UNREAD = "nothing of that batch was kept; run `minne sync` again, or add `--writer builtin`"


class ModelWriter:
    def __init__(self, model: Model, batch_size: int, rules: Sequence[Rule]) -> None:
        self.name = model.name
        self.batch_size = batch_size
        self._model, self._rules = model, rules

    def write(self, draft: Draft) -> None:
        for prompt in self._prompts(draft):
            run_until_done(self._model, system_prompt(draft, FILING), prompt, Toolbox(draft))

    def opening_requests(self, draft: Draft) -> list[dict[str, Any]]:
        chat = self._model.chat(system_prompt(draft, FILING), TOOLS)
        return list(map(chat.request, self._prompts(draft)))

    def _prompts(self, draft: Draft) -> Iterator[str]:
        characters = number_from_environment("MINNE_SYNC_SNAPSHOT_CHARS", 4000, minimum=200)
        draft.batch = list(map(self._filed, draft.batch))
        return batch_prompts(draft, characters, self.batch_size)

    def _filed(self, snapshot: Snapshot) -> Snapshot:
        """The owner's choice and rules come before the model's judgement."""
        ruled = (rule.page for rule in self._rules if rule.matches(snapshot, snapshot.text))
        return replace(snapshot, page=snapshot.page or next(ruled, None))


def run_until_done(model: Model, system: str, prompt: str, toolbox: Toolbox) -> None:
    """Run the tool loop, and raise MinneError unless the model finished properly."""
    turns = number_from_environment("MINNE_SYNC_MAX_TURNS", 12)
    words = run_tool_loop(model, system, prompt, toolbox, turns=turns, hint=_UNREAD)
    if problem := toolbox.unfinished():
        said = f' It said: "{shorten(one_line(words), 200)}"' if words else ""
        raise MinneError(f"{model.name} did not finish: {problem}.{said}", hint=_UNREAD)


def run_tool_loop(
    model: Model, system: str, prompt: str, toolbox: Toolbox, *, turns: int, hint: str
) -> str:
    """Run the model's tool calls until it makes no more, and return its last words.

    Raise MinneError, with `hint`, if it is cut short or needs more than `turns`.
    """
    chat = model.chat(system, toolbox.tools)
    message: Message = prompt
    for _ in range(turns):
        reply = chat.send(message)
        toolbox.draft.tokens += reply.usage.tokens
        if reply.cut_short:
            raise MinneError(f"{model.name} stopped early: {reply.cut_short}", hint=hint)
        if not reply.calls and not reply.paused:
            return reply.text
        results = ((call, toolbox.call(call.name, call.arguments)) for call in reply.calls)
        message = [ToolResult(call.id, result.text, result.is_error) for call, result in results]
    raise MinneError(f"{model.name} was not done after {turns} turns", hint=hint)
