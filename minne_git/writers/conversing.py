"""Letting a model use tools until it has nothing more to call."""

from minne_git.errors import MinneError
from minne_git.models.chat import Message, Model, ToolResult
from minne_git.writers.tools import Toolbox


def last_words(
    model: Model, system: str, prompt: str, toolbox: Toolbox, *, turns: int, hint: str
) -> str:
    """Raises, with `hint`, if the model is cut short or needs more than so many turns."""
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
