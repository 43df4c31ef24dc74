"""Real YAML, refused with a line number at its first flaw. Every scalar stays a string."""

import yaml

from minne_git.formats.frontmatter import FrontmatterError

MAX_CHARACTERS = 1_000_000


def load_yaml(text: str, first_line: int = 1) -> tuple[dict[str, object], dict[str, int]]:
    """The top-level values, and the line of each key."""
    if len(text) > MAX_CHARACTERS:
        raise _invalid("it is larger than 1 MB", first_line)
    try:
        # The C loader is quicker, but deep nesting overflows its stack instead of raising.
        loader = yaml.BaseLoader(text)
        node = loader.get_single_node()
        if node is None:
            return {}, {}
        if not isinstance(node, yaml.MappingNode):
            raise _invalid("it should be `key: value` lines", first_line)
        values = loader.construct_mapping(node, deep=True)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        unseen = " (a no-break space is not a space to YAML)" * ("\u00a0" in text)
        raise _invalid(f"{error.problem}{unseen}", first_line + line) from None
    except yaml.YAMLError:
        raise _invalid("it holds a control character", first_line) from None
    except RecursionError:
        raise _invalid("it is nested too deeply", first_line) from None
    lines: dict[str, int] = {}
    for key, _ in node.value:
        if key.value in lines:
            raise _invalid(f"the key `{key.value}` appears twice", first_line + key.start_mark.line)
        lines[key.value] = first_line + key.start_mark.line
    return {str(key): value for key, value in values.items()}, lines


def _invalid(reason: str, line: int) -> FrontmatterError:
    error = FrontmatterError(f"this is not valid YAML: {reason}", line)
    error.hint = f"mend line {line}"
    return error
