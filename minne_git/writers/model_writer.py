"""A writer that lets a model use the tools until it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from minne_git.errors import MinneError
from minne_git.formats.snapshots import Snapshot
from minne_git.models.chat import Model
from minne_git.settings import number_from_environment
from minne_git.text.strings import one_line, shorten
from minne_git.writers.builtin.rules import Rule
from minne_git.writers.conversing import last_words
from minne_git.writers.draft import Draft
from minne_git.writers.prompts import FILING, batch_prompts, system_prompt
from minne_git.writers.tool_schemas import TOOLS
from minne_git.writers.tools import Toolbox

_UNREAD = "nothing of that batch was kept; run `minne sync` again, or add `--writer builtin`"


class ModelWriter:
    def __init__(self, model: Model, batch_size: int, rules: Sequence[Rule]) -> None:
        self.name = model.name
        self.batch_size = batch_size
        self._model, self._rules = model, rules

    def write(self, draft: Draft) -> None:
        for prompt in self._prompts(draft):
            converse(self._model, system_prompt(draft, FILING), prompt, Toolbox(draft))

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


def converse(model: Model, system: str, prompt: str, toolbox: Toolbox) -> None:
    """Return only if the model finished properly."""
    turns = number_from_environment("MINNE_SYNC_MAX_TURNS", 12)
    words = last_words(model, system, prompt, toolbox, turns=turns, hint=_UNREAD)
    if problem := toolbox.unfinished():
        said = f' It said: "{shorten(one_line(words), 200)}"' if words else ""
        raise MinneError(f"{model.name} did not finish: {problem}.{said}", hint=_UNREAD)
