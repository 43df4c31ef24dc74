from minne_git.formats.entries import Entry, compose


def entry(name, rule, **fields):
    kind = name.partition("-")[0]
    body = compose(rule, "It cracked.", "Each firing.") if kind in ("feedback", "project") else rule
    return Entry(kind, rule.partition("\n")[0].rstrip("."), f"On {name}", body, name, **fields)


def files(*entries):
    return {each.path: each.render() for each in entries}


def names(memory, status="active"):
    return [listed.name for listed in memory.entries(status)]
