from tests.helpers import edit, lose_sources, minne, minne_json, propose, read


def test_why_names_the_pass_writer_approval_and_source_until_it_expires(memory, fake_clock):
    memory.configure("approval", "auto")
    proposal = propose(memory, "Tuva Ekre now runs the kiln rota", app="Note", window="Studio")
    memory.apply_all(only_approved=True)
    last_line = read(memory, "wiki/tuva-ekre.md").count("\n")

    told = minne(memory, "why", f"Tuva Ekre:{last_line}").stdout

    assert f"by builtin on 2026-08-17, in the sync pass of proposal {proposal}" in told
    assert "by your `approval: auto` policy" in told
    assert "Note · Studio · 2026-08-17 14:31: Tuva Ekre now runs the kiln rota" in told
    lose_sources(memory)
    assert "#1 has expired" in minne(memory, "why", "tuva-ekre").stdout


def test_why_knows_the_owners_lines_and_explains_a_bad_place(memory):
    memory.apply(propose(memory, "Tuva Ekre now runs the kiln rota"))
    edit(memory, "wiki/tuva-ekre.md", "## Timeline", "## Timeline\n\nMine.")

    assert "by you and not committed yet" in minne(memory, "why", "tuva-ekre").stdout
    assert "did you mean wiki/tuva-ekre.md?" in minne(memory, "why", "tuva-ekr").stderr
    assert " lines\nnext:" in minne(memory, "why", "tuva-ekre:999").stderr


def test_log_tells_the_story_of_the_wiki_and_of_one_page(memory):
    tuva = propose(memory, "Tuva Ekre now runs the kiln rota")
    ada = propose(memory, "Ada Berg chairs the choir")
    memory.apply_all()
    edit(memory, "wiki/tuva-ekre.md", "## Timeline", "## Timeline\n\nMine.")
    memory.revert(ada)

    def story(*page):
        return [(event["action"], event["proposal"]) for event in minne_json(memory, "log", *page)]

    assert story()[:4] == [("reverted", ada), ("edited", None), ("applied", ada), ("applied", tuva)]
    assert story("Tuva Ekre") == [("edited", None), ("applied", tuva)]
    assert story("wiki/ada-berg.md") == [("reverted", ada), ("applied", ada)]
