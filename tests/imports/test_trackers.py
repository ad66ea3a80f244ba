import time
from datetime import UTC, datetime

import pytest

from kanban_desktop.imports import (
    csv_reader,
    dates,
    described_criteria,
    import_operations,
    jira_markup,
    trello_reader,
)
from kanban_desktop.imports.drafts import CardDraft
from kanban_desktop.imports.source_files import SourceContent
from kanban_desktop.ops import columns, undo
from tests.helpers import add, read, titles
from tests.imports import exports
from tests.imports.exports import JIRA, JIRA_HEADINGS, JIRA_ROWS, LINEAR, PICTURE, issue, table, trello


def local(*parts):
    return round(datetime(*parts).timestamp() * 1000)


def utc(*parts):
    return round(datetime(*parts, tzinfo=UTC).timestamp() * 1000)


def cards_of(board, found):
    return [read(board, one) for one in found["tasks"]]


def column_titles(board):
    return [column.title for column in board.snapshot().columns]


def test_jira_keeps_parents_links_dates_and_comments(run, board, saved):
    found = run("import", saved(JIRA))
    pay, epic, refunds, invoices, fax = cards_of(board, found)
    assert (found["tracker"], found["warnings"]) == ("jira", [])
    assert (pay.parent, refunds.parent) == (epic.id, epic.id)
    assert (pay.depends_on, refunds.depends_on, invoices.depends_on) == ((), (pay.id,), (pay.id,))
    assert (pay.created_at, pay.updated_at) == (local(2025, 3, 2, 9, 5), local(2025, 3, 14, 12, 30))
    assert (pay.labels, pay.priority, pay.assignee.name) == (("money", "web"), 1, "Ada Quill")
    assert pay.description == f"## Why\nIt is **slow**: [wait.png]({PICTURE})"
    assert pay.criteria == "- [ ] Takes `visa`\n- [ ] Sends a receipt"
    written = datetime(2025, 3, 4, 13, 15).astimezone(UTC).strftime("%Y-%m-%dT%H:%M")
    assert pay.activity.startswith(
        f"### {written}:00.000Z - Comment by Bo Lind\n@Ada Quill first; then *more*\n"
    )
    for line in ("Comment by Ada Quill\nOk", "Sprint: Sprint 1, Sprint 2", "- Story Points: 3.0", "SHOP-5"):
        assert line in pay.activity
    assert "i0003b" not in pay.activity
    assert exports.ADA not in pay.activity
    assert "OPS-9" in invoices.activity
    places = [one["column_title"] for one in found["cards"]]
    assert places == ["Verify", "Backlog", "Ready", "Done", "Done"]
    assert (invoices.cancelled, fax.cancelled) == ("", "Won't Do in issues.csv")
    assert run("doctor", "--deep")["issues"] == []
    assert run("import", saved(JIRA, "Jira (1).csv"))["imported"] == 0


def test_jira_reads_the_same_after_a_spreadsheet_has_saved_it(run, saved):
    again = (
        "\ufeff" + table(JIRA_HEADINGS, *JIRA_ROWS, delimiter=";") + "Generated at noon by Bo using Jira 9\n"
    )
    clean = run("import", saved(JIRA), "--dry-run")
    assert run("import", saved(again), "--dry-run") == clean
    assert run("import", saved(JIRA + "Total,,50015\n"), "--dry-run") == clean
    assert (
        run("import", saved(JIRA.replace("(Blocks)", "（Blocks）")), "--dry-run")["cards"] == clean["cards"]
    )


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Parent id", "10001"),
        ("Parent", "10001.0"),
        ("Parent", "10,001"),
        ("Parent key", "SHOP-1"),
        ("Custom field (Epic Link)", "SHOP-1"),
        ("Custom field (Epic Link)", "Till"),
        ("Custom field (Parent Link)", "SHOP-1"),
    ],
)
def test_each_way_in_which_jira_names_a_parent_is_followed(run, saved, heading, value):
    headings = f"Summary,Issue key,Issue id,Custom field (Epic Name),{heading},Parent Link"
    rows = issue(2, "Part") | {heading: value}, issue(1, "Epic") | {"Custom field (Epic Name)": "Till"}
    found = run("import", saved(table(headings, *rows)), "--dry-run")
    assert found["cards"][0]["parent_id"] == found["tasks"][1]
    assert found["warnings"] == []


def test_an_export_in_parts_is_one_source_and_another_sites_is_not(run, board, saved):
    epic, part = issue(1, "Epic"), issue(2, "Part", Parent=10001, Parent_key="SHOP-1")
    [first] = run("import", saved(table(JIRA_HEADINGS, epic)))["tasks"]
    assert run("import", saved(table(JIRA_HEADINGS, part), "2.csv"))["cards"][0]["parent_id"] == first
    renamed = epic | {"Summary": "Renamed"}
    assert run("import", saved(table(JIRA_HEADINGS, part, renamed), "all.csv"))["imported"] == 0
    other = issue(1, "Elsewhere", Created="09/Jan/24 1:00 PM")
    assert run("import", saved(table(JIRA_HEADINGS, other), "other.csv"))["imported"] == 1


def test_a_parent_outside_the_export_is_named_by_its_key(run, saved):
    found = run("import", saved(table(JIRA_HEADINGS, issue(2, "Part", Parent=10001, Parent_key="SHOP-1"))))
    assert "“Part” → “SHOP-1”" in found["warnings"][0]


def test_a_link_whose_direction_is_the_sites_own_is_a_dependency_only_on_request(run, saved):
    heading = "Outward issue link (Dependency)"
    source = saved(table(f"Summary,Issue key,{heading}", issue(1, "A"), issue(2, "B") | {heading: "SHOP-1"}))
    assert heading in run("import", source, "--dry-run")["warnings"][0]
    found = run("import", source, "--map", f"depends_on={heading}")
    assert (found["cards"][1]["depends_on"], found["warnings"]) == (found["tasks"][:1], [])


def test_jira_is_read_in_the_exporters_language(run, board, saved):
    text = (
        "Resumen,Clave de incidencia,ID de la incidencia,Estado,Creada,"
        "Enlace de incidencia saliente (Blocks),Comentario,Principal,Categoría de estado\n"
        "Caja,TI-1,501,Desplegado,04/ago/25 11:30 PM,,,,Listo\n"
        "Pago,TI-2,502,Por hacer,05/dic/25 8:00 AM,TI-3,06/dic/25 9:00 AM;ada;Vale,501,Por hacer\n"
        "Recibo,TI-3,503,Programando,05/ene/26 8:00 AM,,,501,En curso\n"
    )
    found = run("import", saved(text))
    till, pay, receipt = cards_of(board, found)
    assert found["warnings"] == []
    assert [one["column_title"] for one in found["cards"]] == ["Done", "Ready", "In Progress"]
    assert (till.created_at, pay.parent, receipt.depends_on) == (
        local(2025, 8, 4, 23, 30),
        till.id,
        (pay.id,),
    )
    assert "Comment by ada\nVale" in pay.activity


@pytest.mark.parametrize(
    ("status", "category", "resolution", "column", "is_cancelled"),
    [
        ("Rejected", "To Do", "", "Backlog", False),
        ("Testing", "Done", "", "Done", False),
        ("Reopened", "", "Fixed", "Ready", False),
        ("Handed over", "", "Fixed", "Done", False),
        ("Closed", "", "Cannot Reproduce", "Done", True),
        ("Closed - Duplicate", "Done", "", "Done", True),
        ("Open", "", "Unresolved", "Backlog", False),
    ],
)
def test_category_and_resolution_place_a_card(
    run, board, saved, status, category, resolution, column, is_cancelled
):
    found = run("import", saved(table(JIRA_HEADINGS, issue(1, "A", status, category, Resolution=resolution))))
    assert (found["cards"][0]["column_title"], found["warnings"]) == (column, [])
    assert bool(cards_of(board, found)[0].cancelled) == is_cancelled


@pytest.mark.parametrize(
    ("wiki", "markdown"),
    [
        ("*a* _b_ -c- +d+ {{e_f}} {color:red}*g*{color}", "**a** *b* ~~c~~ d `e_f` **g**"),
        ("un{*}believ{*}able *_both_*", "un**believ**able ***both***"),
        (
            "snake_case_name, 2*3*4, a - b - c, well-known --force",
            "snake_case_name, 2*3*4, a - b - c, well-known --force",
        ),
        ("__init__.py in <div>", r"\_\_init\_\_.py in \<div>"),
        (r"C:\temp \\host\share \*star\* Hi! Oh! [1]", r"C:\temp \\host\share \*star\* Hi! Oh! [1]"),
        (
            "[Docs|https://a.example/_x_] [https://b.example|https://b.example|smart-link]",
            "[Docs](https://a.example/_x_) <https://b.example>",
        ),
        ("# a\n## b\n#* c\n# d\n\n## Heading", "1. a\n   1. b\n   - c\n2. d\n\n## Heading"),
        (
            "{code:python}\n# *x* [a|b]\n{code}{noformat}```{noformat}",
            "```python\n# *x* [a|b]\n```\n\n````\n```\n````",
        ),
        (
            "||A||B||\n|[x|https://a.example]|*2*|",
            "| A | B |\n| --- | --- |\n| [x](https://a.example) | **2** |",
        ),
        (
            "{panel:title=Note|bgColor=#fff}\nh3. Hm\n{panel}after\n----",
            "> **Note**\n> ### Hm\n\nafter\n\n---",
        ),
        ("**already** `a_b_` [c](https://a.example)", "**already** `a_b_` [c](https://a.example)"),
        ("*\xa0item", "- item"),
    ],
)
def test_wiki_markup_becomes_markdown(wiki, markdown):
    assert jira_markup.to_markdown(wiki, {}, {}) == markdown


@pytest.mark.parametrize(
    ("text", "left", "found"),
    [
        ("- **Goal:** x\n- **Acceptance criteria:**\n  1. a\n- Owner", "- **Goal:** x\n- Owner", ["a"]),
        ("### Acceptance\xa0criteria (AC)\n-\xa0a\n  and b\n\nEnd", "\nEnd", ["a and b"]),
        ("Do:\n- [ ] a\n- b\n```\n- [ ] code\n```", "Do:\n- b\n```\n- [ ] code\n```", ["a"]),
        ("## 12. Acceptance\n* a\n## Definition of Done ✅\n* b", "", ["a", "b"]),
        ("### Acceptance criteria — by page\n* a\n\n**Success criteria:**\n* b", "", ["a", "b"]),
        ("Phases:\n- Acceptance\n  - by May", "Phases:\n- Acceptance\n  - by May", []),
        ("Acceptance criteria\nIt is fast.", "Acceptance criteria\nIt is fast.", []),
    ],
)
def test_criteria_are_taken_from_a_description(text, left, found):
    described_criteria.take(draft := CardDraft("", "", text))
    assert draft.description == left
    assert [one.text for one in draft.criteria] == found


@pytest.mark.parametrize(
    "text",
    [
        "13/Mar/25 9:05 PM",
        "13/Mar/2025 21:05",
        "13/Mar/25 9:05\u202fpm",
        "13/mars/25 9:05 PM",
        "13/Mär/25 21:05",
        "13/mar./25 9:05 p.\xa0m.",
        "13/三月/25 9:05 下午",
        "13/3月/25 下午9:05",
        "2025年3月13日 21:05",
        "13-Mar-25 21:05:00",
        "Mar 13, 2025, 9:05 PM",
        "Thursday, March 13th, 2025 at 9:05 PM",
        "13.03.2025 21:05",
        "3/13/25 9:05 PM",
        "2025/03/13 21:05",
        "2025-03-13 21:05",
        "2025-03-13 9:05 PM",
    ],
)
def test_a_date_is_read_in_each_usual_form(text):
    assert dates.DateReader([text], ()).iso(text) == datetime(2025, 3, 13, 21, 5).astimezone().isoformat()


@pytest.mark.parametrize(
    "text", ["31/Feb/25", "45719", "soon", "13/13/25", "1 2", "03/Mar/25 9:05 PST", "1/2/25 25:00"]
)
def test_what_is_no_date_stays_text(text):
    assert dates.DateReader([text], ()).iso(text) == text


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's zone")
def test_a_time_without_a_zone_is_on_this_machines_clock(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        found = dates.DateReader((), ()).iso("03/Mar/25 12:05 AM")
    time.tzset()
    assert found == "2025-03-03T00:05:00-05:00"


@pytest.mark.parametrize(
    ("others", "flags", "day"),
    [
        ("25/02/2025,", (), (2025, 2, 1)),
        ("02/25/2025,", (), (2025, 1, 2)),
        (",02/25/2025", (), (2025, 1, 2)),
        (",", ("--dates", "day-first"), (2025, 2, 1)),
        (",", ("--dates", "month-first"), (2025, 1, 2)),
    ],
)
def test_the_order_of_day_and_month_comes_from_the_file_or_the_flag(run, board, saved, others, flags, day):
    found = run("import", saved(f"Title,Created,Due\nA,01/02/2025,\nB,{others}\n"), *flags)
    assert (cards_of(board, found)[0].created_at, found["warnings"]) == (local(*day), [])


@pytest.mark.parametrize(
    "rows", ["01/02/2025,1.13.25", "01/02/2025,\nB,25/02/2025,\nC,02/25/2025,", "25/03/04,\nB,25/03/05,"]
)
def test_an_order_that_the_file_leaves_open_is_not_guessed(run, board, saved, rows):
    found = run("import", saved(f"Title,Created,Version\nA,{rows}\n"))
    [warning], written, card = found["warnings"], rows.split(",")[0], cards_of(board, found)[0]
    assert written in warning
    assert "--dates" in warning
    assert f"Created: {written}" in card.activity
    assert card.created_at > local(2025, 12, 31)


def test_linear_keeps_relations_dates_and_what_its_statuses_mean(run, board, saved):
    found = run("import", saved(LINEAR))
    button, votes, schema, cache, idea = cards_of(board, found)
    assert (found["tracker"], found["warnings"]) == ("linear", [])
    assert (button.title, button.description) == ("+1 button", "- why\n\n## Notes\n\nLater")
    assert button.criteria == "- [x] Counts\n- [ ] Undoes"
    assert (button.parent, button.depends_on) == (votes.id, (schema.id, cache.id))
    assert (button.created_at, button.labels) == (utc(2025, 3, 3, 8, 5), ("Feature", "area:ui"))
    assert "Due Date: 2025-04-01\n- Related to: WEB-5" in button.activity
    assert [one["column_title"] for one in found["cards"]] == ["In Progress", "Backlog", *["Done"] * 3]
    reasons = [card.cancelled for card in (schema, cache, idea)]
    assert reasons == ["", "Parked in issues.csv", "Archived in issues.csv"]
    assert run("import", saved(LINEAR), "--from", "linear")["imported"] == 0


def test_trello_keeps_lists_order_and_what_is_on_a_card(run, board, saved):
    found = run("import", saved(trello(), "board.json"))
    menu = cards_of(board, found)[0]
    assert column_titles(board) == ["Backlog", "Ready", "Waiting on client", "In Progress", "Verify", "Done"]
    assert titles(board, "ready") == ["Menu", "Sign"]
    assert titles(board, "Waiting on client") == ["Logo"]
    assert titles(board, "done") == ["Ticked off", "Lease"]
    assert (menu.labels, menu.assignee.name, menu.priority) == (("Print", "green"), "Ada Quill", 1)
    assert (menu.created_at, menu.updated_at) == (utc(2025, 3, 3, 9, 5), utc(2025, 3, 14, 12, 30))
    assert menu.criteria == "- [x] Draft\n- [ ] Proofread"
    assert menu.activity.startswith("### 2025-03-04T00:00:00.000Z - Comment by Bo Lind\nFirst\n")
    assert r"- [menu \[v2\].pdf](https://files.example/menu%20%282%29.pdf)" in menu.activity
    assert "Due: 2025-04-01T10:00:00.000Z" in menu.activity
    archived, comments = found["warnings"]
    assert "2 cards" in archived
    assert "1 older comment" in comments
    assert run("doctor", "--deep")["issues"] == []


def test_a_second_trello_import_adds_only_the_new_and_finds_a_renamed_column(run, board, saved):
    run("import", saved(trello(), "board.json"))
    board.call(columns.edit, "Waiting on client", "Theirs", "custom", None, None)
    found = run("import", saved(trello(exports.trello_card(10, "Photos", "wait")), "later.txt"), "--closed")
    places = {card.title: bool(card.cancelled) for card in cards_of(board, found)}
    assert places == {"Dropped": True, "Photos": False, "In a closed list": True}
    assert (titles(board, "Theirs"), found["added_columns"]) == (["Logo", "Photos"], [])


def test_taking_trello_back_removes_its_columns_unless_they_are_in_use(run, board, saved):
    before, source = column_titles(board), saved(trello(), "board.json")
    assert run("import", source, "--dry-run")["added_columns"] == ["Waiting on client"]
    run("import", source)
    run("import", "--undo")
    assert column_titles(board) == before
    batch = trello_reader.read(SourceContent("board.json", trello().encode()), archived=False)
    undone = board.call(undo.undo, undo.steps_of(board.call(import_operations.add, batch)))
    assert column_titles(board) == before
    board.call(undo.undo, undo.steps_of(undone))
    add(board, "Mine", "Waiting on client")
    run("import", "--undo")
    assert titles(board, "Waiting on client") == ["Mine"]


@pytest.mark.remote_too
def test_a_board_on_a_server_takes_the_same_imports(board):
    batches = (
        csv_reader.read(SourceContent("Jira.csv", JIRA.encode()), {}),
        csv_reader.read(SourceContent("Linear.csv", LINEAR.encode()), {}),
        trello_reader.read(SourceContent("board.json", trello().encode()), archived=True),
    )
    added = {card.title: card for batch in batches for card in board.call(import_operations.add, batch).cards}
    assert len(added) == 17
    assert added["Fax orders"].cancelled
    assert added["Refunds"].parent == added["Checkout"].id
    assert "Waiting on client" in column_titles(board)
    board.call(import_operations.take_back, board.call(import_operations.last))
    assert "Waiting on client" not in column_titles(board)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (trello()[:-40], "damaged or cut off"),
        ('{"id": "c1", "idList": "l1", "name": "One card"}', "`cards` is missing"),
        (trello({"idList": "todo", "labels": 5}), "`cards.8.labels`"),
        (trello().encode("utf-16"), "not UTF-8"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_trello_board_is_refused_with_the_cause(run, board, saved, content, cause):
    assert cause in run("import", saved(content, "board.json"), code=1)["error"]["message"]
    assert not board.snapshot().files
