"""Invented folders, as each tool would have left them. Whatever is private holds HUSH."""

TOKEN = "q7Zp2Lm9" * 4

MINIMEM = {
    "config.json": '{"embedding": {"provider": "auto"}}',
    "index.db": b"SQLite format 3\0",
    "MEMORY.md": (
        "# Studio\n\n<private>The alarm word is HUSHone.</private>\n\n"
        "The studio shares two kilns. See [firing](memory/firing.md) and [[k-2]].\n\n"
        "Also [[never written]] and [a plan](plans/gone.md), built from `sources/main.c`.\n"
    ),
    "memory/firing.md": (
        "---\nid: k-1\ntype: observation\ndomain: [ceramics]\nentities:\n"
        "  - kiln\nconfidence: 0.8\n"
        "source:\n  origin: extracted\n  agentId: potter\n"
        "links:\n  - target: k-2\n    relation: depends-on\n    layer: semantic\n---\n\n"
        f"# Firing schedule\n\n<!-- type: decision -->\n"
        f"Bisque, then [[notes/glaze]]. KILN_TOKEN={TOKEN}\n"
    ),
    "memory/notes/glaze.md": "---\nid: k-2\n---\nCeladon needs reduction.\n<private>HUSHtwo\n",
    "memory/2026-03-01.md": (
        "# 2026-03-01\n\nOrdered stoneware clay.\n\n"
        "<!-- 2026-03-01T23:30:00.000Z session=abc source=codex -->\n"
        "Moved the wheel downstairs.\n\n"
        "### [2026-03-01 23:45]\nPaid the rent.\n<private>\n"
        "### 2026-03-01 23:50\nHUSHthree\n</private>\n"
    ),
}

TYPEME = {
    "profile.md": (
        "# Profile\n\n- Name: Signe Aas\n- Role: Potter\n- Tone: brief, no exclamation marks\n\n"
        "## Preferences\n\n- Answer in Norwegian when asked in it.\n"
    ),
    "stories/shelf.md": (
        "# Cracked shelf\n\n## Background\n\nKLN-42. The top shelf split while cooling.\n\n"
        "## Notes\n\n- A spare arrives in April.\n"
    ),
    "daily/2026-03-02.md": (
        "## 09:05 — Slack\napp: Slack\nwindow: #studio\n\n> Who has the spare key?\n\n"
        "## 10:42 — Safari\napp: Safari\nwindow: Bank (Private Browsing)\n\n> HUSHfour\n\n"
        "## 11:00 — Mail\napp: Mail\nwindow: Invoice\n\n"
        "> Kindly settle by Friday.\n\nPanel: drafted.\n"
    ),
    "shots/2026-03-02/a.png": b"\x89PNG",
    ".index/store": b"\0",
}


def record(title, body, **fields):
    fields = {"kind": "memory", "type": "fact", "title": title, "status": "active"} | fields
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{lines}---\n\n# {title}\n\n{body}\n"


MEMZOI = {
    ".memzoi/config.toml": "[workflow]\n",
    ".memzoi/index.md": "# Index\n",
    ".memzoi/records/decisions/use-celsius.md": record(
        "Store temperatures in Celsius",
        "Convert at the edge, unlike [[old-units]]. Compare [[door]].",
        type="decision",
        applies_to="\n  - src/kiln/**",
        supersedes="old-units",
        confidence="likely",
        origin="\n  origin_route: cli",
    ),
    ".memzoi/records/old-units.md": record("Use Fahrenheit", "Once so.", status="superseded"),
    ".memzoi/records/freeze.md": record(
        "Avoid releases",
        "Frozen for now.",
        type="warning",
        retention="\n  explicit_expires_at: 2020-01-01T00:00:00Z",
    ),
    ".memzoi/records/door.md": record("HUSHfive", "HUSHsix", type="risk", visibility="private"),
    ".memzoi/records/diet.md": record("HUSHseven", "HUSHeight", type="decision", scope="personal"),
    ".memzoi/proposals/pending/p.md": "---\nkind: proposal\nstatus: proposed\n---\nUndecided.\n",
}

CLAUDE_CODE = {
    "projects/-src-kiln-log/s.jsonl": (
        '{"type": "user", "sessionId": "s", "uuid": "u", "cwd": "/src/kiln-log", '
        '"timestamp": "2026-03-03T10:00:00Z", "message": {"content": "Rename the probe"}}\n'
    ),
    "projects/-src-kiln-log/memory/MEMORY.md": (
        "# Memory index\n\n## Habits\n\n- [Real databases](feedback_db.md) — mocks hid a bug\n"
        "- [Who I am](user_role.md) — background\n- [Debugging](debugging.md) — loose tips\n\n"
        "Builds need the vendored compiler.\n"
    ),
    "projects/-src-kiln-log/memory/feedback_db.md": (
        "---\nname: real-db\ndescription: Tests: never mock, see issue #3\ntype: feedback\n---\n"
        "Run tests against SQLite, as [[user_role]] prefers. **Why**: a migration broke.\n"
    ),
    "projects/-src-kiln-log/memory/user_role.md": (
        "---\nname: Role\ndescription: >\n  Potter who\n  programs\nmetadata:\n  type: user\n---\n"
        "Knows Python well.\n\n**How to apply:** Skip basics. <private>HUSHnine</private>\n"
    ),
    "projects/-src-kiln-log/memory/debugging.md": "Restart the thermocouple daemon first.\n",
}

ENTRIES = {
    ".claude/memory/feedback-short-commits.md": (
        "---\ntitle: Keep subjects short\ndescription: Fifty characters\n"
        "category: Feedback\n---\n\n"
        "Write short subjects, like [[reference-board]] and [[project-unwritten]].\n\n"
        "**Why:** Long ones wrapped.\n\n**How to apply:** Before committing.\n"
    ),
    ".claude/memory/reference-board.md": (
        "---\ntitle: The board is online\ndescription: Tickets\n"
        "category: Reference\n---\n\nOn Trello.\n"
    ),
    ".claude/memory/project-lease.md": (
        "---\ntitle: HUSHten\ndescription: HUSHeleven\ncategory: Project\n"
        "visibility: private\n---\n"
        "HUSHtwelve\n"
    ),
    ".claude/memory/archive/user-old-desk.md": (
        "---\ntitle: Sat upstairs\ndescription: Formerly\ncategory: User\n---\n\nUntil May.\n"
    ),
}
