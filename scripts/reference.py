"""Write docs/commands.md and the pinned public surface from the code. Tests check both for drift.

Usage: .venv/bin/python scripts/reference.py
"""

import inspect
import re
from pathlib import Path

import click

import minne_git
from minne_git import plugins
from minne_git.cli.main import BY_TASK, EVERY_DAY, cli

ROOT = Path(__file__).parent.parent
_COMMON = ("dir", "json", "help")
_OPENING = """# Commands

<!-- Generated from the commands' help by scripts/reference.py. -->

Look up any command, here or with `--help`, as in `minne import --help`. Every command takes
`--dir DIR` to pick the memory, and `--json` to print [one JSON value](api.md#from-a-script).
"""


def commands(names, parent=None):
    """The context of each of these commands, and of each of theirs."""
    parent = parent or click.Context(cli, info_name="minne")
    for name in names:
        command = parent.command.get_command(parent, name)
        yield (context := click.Context(command, parent, info_name=name))
        if isinstance(command, click.Group):
            yield from commands(command.list_commands(context), context)


def reference():
    parts = [_OPENING]
    for task, names in {"Every day": EVERY_DAY, **BY_TASK}.items():
        parts += [f"## {task}\n", *map(_section, commands(names))]
    return "\n".join(parts)


def _section(context):
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    parts = [f"### `{usage.replace(' [OPTIONS]', '')}`\n"]
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        if paragraph.startswith("\b"):
            lines = (re.sub(r"^Examples?:", "", line).strip() for line in paragraph.split("\n")[1:])
            parts.append("```\n" + "\n".join(lines) + "\n```\n")
        else:
            parts.append(" ".join(paragraph.split()) + "\n")
    own = (p for p in command.params if isinstance(p, click.Option) and p.name not in _COMMON)
    options = (option.get_help_record(context) for option in own)
    if rows := [[cell.replace("|", "\\|") for cell in row] for row in options if row]:
        table = "".join(f"| `{flags}` | {about} |\n" for flags, about in rows)
        parts.append(f"| Option | |\n|---|---|\n{table}")
    return "\n".join(parts)


def surface():
    """One line for each public name and each command."""
    lines = [f"minne_git.{name}" for name in minne_git.__all__]
    lines += [f"minne_git.plugins.{name}" for name in plugins.__all__]
    for name, member in inspect.getmembers(minne_git.Memory):
        if not name.startswith("_"):
            lines.append(f"Memory.{name}{_signature(member) if callable(member) else ''}")
    for context in commands(cli.list_commands(None)):
        lines.append(" ".join([context.command_path, *map(_spelling, context.command.params)]))
    return "".join(f"{line}\n" for line in sorted(lines))


def _signature(method):
    signature = inspect.signature(method)
    given = (p for p in signature.parameters.values() if p.name != "self")
    return inspect.Signature([p.replace(annotation=p.empty) for p in given])


def _spelling(parameter):
    if isinstance(parameter, click.Argument):
        name = parameter.name.upper() + "..." * (parameter.nargs == -1)
        return name if parameter.required else f"[{name}]"
    choices = "|".join(map(str, getattr(parameter.type, "choices", ())))
    return "/".join(parameter.opts + parameter.secondary_opts) + f"={choices}" * (
        not parameter.is_flag
    )


GENERATED = {"docs/commands.md": reference, "tests/compatibility/surface.txt": surface}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make(), encoding="utf-8")
