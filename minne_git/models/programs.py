"""The owner's own Claude Code or Codex as the model. Minne runs it, and never reads its login."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any

from minne_git.errors import MinneError
from minne_git.models import chat
from minne_git.models.chat import OnText, Reply, Request, Unavailable, Usage
from minne_git.processes import apart, command_for, end_with_children
from minne_git.text.strings import one_line, shorten

PATIENCE = 900  # Seconds for one reply.
_SIGNED_OUT = re.compile(r"(?i)not logged in|/login|\b401\b|unauthorized|authenticat")
_OUT_OF_QUOTA = re.compile(r"(?i)\b429\b|hit your|limit reached")
_JOINER = "\u2060"
_SYSTEM_FILE, _SCHEMA_FILE = "system.md", "schema.json"


class Program(ABC):
    writer: str
    command: str
    sign_in: str

    def __init__(self, model: str, base_url: str) -> None:
        self.name = f"{self.writer} ({model})" if model else self.writer
        self._model, self._base_url = model, base_url

    @abstractmethod
    def _arguments(self, request: Request, files: Path) -> list[str]: ...

    @abstractmethod
    def _reply(self, printed: str) -> Reply | None:
        """Read what the program printed. Return None if that is neither a reply nor a failure."""

    def _environment(self) -> dict[str, str]:
        return dict(os.environ)

    def require_ready(self) -> None:
        if not shutil.which(self.command):
            raise Unavailable(
                f"the {self.writer} writer runs `{self.command}`, which is not on the PATH",
                hint="install it and sign in, or choose `--writer builtin`",
            )

    def body(self, request: Request) -> dict[str, Any]:
        # Claude Code would attach any file that a note names after an `@`.
        prompt = re.sub(r"(?<!\w)@", f"{_JOINER}@{_JOINER}", request.prompt)
        return {
            "command": [self.command, *self._arguments(request, Path("FILES"))],
            "system": request.system,
            "messages": [{"role": "user", "content": prompt}],
        } | ({"schema": request.schema} if request.schema else {})

    def send(self, request: Request, on_text: OnText | None = None) -> Reply:
        self.require_ready()
        # Windows cannot delete a folder that a lingering child of the program is still in.
        with tempfile.TemporaryDirectory(prefix="minne-", ignore_cleanup_errors=True) as name:
            files = Path(name)
            (files / _SYSTEM_FILE).write_text(request.system, encoding="utf-8")
            (files / _SCHEMA_FILE).write_text(json.dumps(request.schema), encoding="utf-8")
            (empty := files / "empty").mkdir()
            prompt = self.body(request)["messages"][0]["content"]
            printed, complaints = self._run(self._arguments(request, files), prompt, empty)
        reply = self._reply(printed.replace(_JOINER, ""))
        if not reply:
            said = shorten(one_line(complaints[-1000:] or printed), 300) or "nothing"
            raise Unavailable(
                f"`{self.command}` gave no answer. It said: {said}",
                hint="update it, and check that it works by itself",
            )
        if on_text:
            on_text(reply.text)
        return reply

    def _run(self, arguments: list[str], prompt: str, folder: Path) -> tuple[str, str]:
        with subprocess.Popen(
            [*command_for(self.command), *arguments],
            cwd=folder,
            env=self._environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **apart(),
        ) as process:
            try:
                # As bytes, or Windows would change the prompt's line ends.
                printed, complaints = process.communicate(prompt.encode(errors="replace"), PATIENCE)
            except subprocess.TimeoutExpired:
                raise Unavailable(
                    f"`{self.command}` did not answer within {PATIENCE} seconds, and was stopped",
                    hint="check that it works by itself, then try again",
                ) from None
            finally:
                end_with_children(process)
        return printed.decode(errors="replace"), complaints.decode(errors="replace")

    def _failure(self, message: str) -> MinneError:
        said = f"`{self.command}` said: {shorten(one_line(message), 300)}"
        if _SIGNED_OUT.search(message):
            return Unavailable(said, hint=f"sign in with `{self.sign_in}`")
        if chat.is_out_of_money(message) or _OUT_OF_QUOTA.search(message):
            return Unavailable(said, hint="wait until your plan's quota is renewed")
        if re.search(r"(?i)too long|context window", message):
            return chat.TooLarge(said, hint="choose a model with a larger context")
        return Unavailable(said, hint="check that it works by itself, then try again")


def _objects(printed: str) -> list[dict[str, Any]]:
    """Return the JSON objects that were printed, one a line."""
    found = []
    for line in printed.split("\n"):
        with suppress(ValueError, TypeError):
            found.append(dict(json.loads(line)))
    return found


class ClaudeCode(Program):
    writer, command, sign_in = "claude-code", "claude", "claude auth login"

    def _arguments(self, request: Request, files: Path) -> list[str]:
        # Safe mode runs no hook, and no transcript is kept, so the run is never captured back.
        return [
            *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
            *("--no-session-persistence", "--output-format", "json"),
            *("--system-prompt-file", str(files / _SYSTEM_FILE)),
            *(("--json-schema", json.dumps(request.schema)) if request.schema else ()),
            *([f"--model={self._model}"] if self._model else ()),
        ]

    def _environment(self) -> dict[str, str]:
        server = {"ANTHROPIC_BASE_URL": self._base_url} if self._base_url else {}
        return os.environ | server | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}

    def _reply(self, printed: str) -> Reply | None:
        result = next((o for o in _objects(printed) if o.get("type") == "result"), None)
        if not result:
            return None
        if result.get("is_error"):
            raise self._failure(str(result.get("result") or result.get("subtype")))
        used, structured = result.get("usage") or {}, result.get("structured_output")
        written = used.get("input_tokens", 0) + used.get("cache_creation_input_tokens", 0)
        return Reply(
            json.dumps(structured) if structured else str(result.get("result") or ""),
            Usage(written, used.get("cache_read_input_tokens", 0), used.get("output_tokens", 0)),
        )


class Codex(Program):
    writer, command, sign_in = "codex", "codex", "codex login"
    # Codex has no one switch for its tools. A feature that a version does not know is ignored.
    _FEATURES = """apps browser_use code_mode_host computer_use goals hooks image_generation
        multi_agent plugins shell_tool sleep_tool tool_suggest unbounded_connection_retries
        unified_exec view_image"""

    def _arguments(self, request: Request, files: Path) -> list[str]:
        settings: dict[str, object] = {f"features.{name}": False for name in self._FEATURES.split()}
        settings |= {
            "agents.enabled": False,
            "analytics.enabled": False,
            "skills.include_instructions": False,
            "web_search": "disabled",
            "model_instructions_file": str(files / _SYSTEM_FILE),
        }
        if server := self._base_url or os.environ.get("OPENAI_BASE_URL"):
            settings["openai_base_url"] = server
        return [
            *("exec", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--json"),
            *("--skip-git-repo-check", "--sandbox", "read-only"),
            *(f"--config={key}={json.dumps(value)}" for key, value in settings.items()),
            *(("--output-schema", str(files / _SCHEMA_FILE)) if request.schema else ()),
            *([f"--model={self._model}"] if self._model else ()),
            "-",
        ]

    def _reply(self, printed: str) -> Reply | None:
        text = ""
        for event in _objects(printed):
            if event.get("type") == "turn.failed":
                raise self._failure(str(event.get("error", {}).get("message")))
            if event.get("item", {}).get("type") == "agent_message":
                text = str(event["item"].get("text"))
            if event.get("type") == "turn.completed":
                used = event.get("usage") or {}
                cached = used.get("cached_input_tokens", 0)
                fresh = used.get("input_tokens", 0) - cached
                return Reply(text, Usage(fresh, cached, used.get("output_tokens", 0)))
        return None
