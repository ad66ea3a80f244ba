import io
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kanban_desktop.imports import csv_reader, drafts, import_operations
from kanban_desktop.imports.source_files import SourceContent
from kanban_desktop.ops import cards, undo
from tests.helpers import add, edit_file, file_of, read, titles, tracked_bytes

VIBE = (
    "Issue ID,Title,Description,Status,Priority,Project,Assignee(s),Creator,Created,Updated,"
    "Start Date,Due Date,Completed,Parent Issue\n"
    'SHOP-1,Café menu,"One, two;\nsay ""hi""",To do,urgent,'
    'Shop,"Ada, Bo",Cy,2026-01-02T03:04:05Z,,,2026-03-01,,\n'
    "SHOP-2,Receipts,,In review,low,Shop,,Cy,2026-01-02T03:04:06Z,,,,,SHOP-1\n"
    "SHOP-3,Fax orders,,Cancelled,,Shop,,Cy,2026-01-02T03:04:07Z,,,,,\n"
)
PLAIN = 'ID,Title,Description,Status\n1,Café,"a, b;\nc",Done\n2,Tea,,\n'


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_vibe_kanbans_export_is_previewed_and_then_imported_whole(run, board, saved):
    source = saved(zipped({"export/issues.csv": VIBE, "export/users.csv": "Name\nAda"}), "export.zip")
    before = tracked_bytes(board.folder.project)
    seen = run("import", source, "--dry-run")
    assert tracked_bytes(board.folder.project) == before
    assert "users.csv" in seen["warnings"][0]
    assert run("import", source) == seen | {"dry_run": False}
    menu, receipts, fax = (read(board, one) for one in seen["tasks"])
    assert (menu.title, menu.description, menu.priority) == ("Café menu", 'One, two;\nsay "hi"', 0)
    assert (menu.column, menu.assignee, menu.created_at) == ("col-ready", ("human", "Ada, Bo"), 1767323045000)
    assert all(one in menu.activity for one in ("SHOP-1", "Project: Shop", "Creator: Cy", "Date: 2026-03-01"))
    assert (receipts.column, receipts.parent, receipts.assignee) == ("col-verify", menu.id, None)
    assert fax.column == "col-done"
    assert fax.cancelled
    assert run("doctor", "--deep")["issues"] == []


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        'ID;Title;Description;Status\n1;Café;"a, b;\nc";Done\n;;;\n\n2;Tea',
        'ID\tTitle\tDescription\tStatus\n1\tCafé\t"a, b;\nc"\tDone\n2\tTea\t\t\t\t\n',
        'sep=;\r\n id ; TITLE ;description;Status;\n1; Café ; "a, b;\nc";done\n2;Tea\n',
        f"```csv\n{PLAIN}```\n",
        "Our tasks, March,,\n,,,\n" + PLAIN,
    ],
)
def test_a_table_gives_the_same_cards_however_it_was_saved(run, saved, text):
    expected = run("import", saved(PLAIN), "--dry-run")["cards"]
    assert [(one["title"], one["body"]) for one in expected] == [("Café", "a, b;\nc"), ("Tea", "")]
    assert run("import", saved(text, "other.txt"), "--dry-run")["cards"] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.encode("cp1252"), "not UTF-8 text (line 2). In a spreadsheet, save it as “CSV UTF-8”"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
        ("Title\nTea".encode("utf-16-le"), "UTF-16"),
        ('Title,Notes\nA,b\nC,"never closed\nD,e\n', "line 3: a quoted cell is not closed"),
        ("", "no row of headings"),
        ("Was,Wer\na,b\n", "Its headings are Was, Wer"),
        (zipped({"[Content_Types].xml": ""}), "a workbook"),
        (zipped({"a.csv": "", "b.csv": ""}), "no issues.csv"),
        (zipped({"issues.csv": PLAIN})[:-30], "damaged"),
        ("Title\n" + "x\n" * 100_001, "100,000 cards"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(run, board, saved, content, cause):
    assert cause in run("import", saved(content), code=1)["error"]["message"]
    assert not board.snapshot().files


@pytest.mark.parametrize("text", ["Title\nOne, two\n", 'Title\n"One, two"\n', "Title;;\nOne, two;;\n"])
def test_a_single_column_keeps_its_commas(run, saved, text):
    assert [one["title"] for one in run("import", saved(text))["cards"]] == ["One, two"]


def test_a_zip_is_refused_by_its_unpacked_size(run, saved):
    packed = bytearray(zipped({"issues.csv": PLAIN}))
    size_at = packed.rindex(b"PK\x01\x02") + 24
    packed[size_at : size_at + 4] = (201 * 1024 * 1024).to_bytes(4, "little")
    assert "200 MB" in run("import", saved(bytes(packed), "big.zip"), code=1)["error"]["message"]


def test_the_guess_can_be_corrected_and_a_table_can_be_piped(run, board, monkeypatch):
    def piped(*flags, code=0):
        data = b"Was;Name;Notes;Tags;Tags\nPay;Ada;later;a, b;c\n"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run("import", "-", *flags, code=code)

    assert piped("--dry-run")["cards"][0]["title"] == "Ada"
    assert "The headings are Was" in piped("--map", "title=Wo", code=1)["error"]["message"]
    assert "The fields are title" in piped("--map", "colour=Was", code=1)["error"]["message"]
    card = read(
        board, piped("--map", "title=was", "--map", "assignee=Name", "--map", "description=")["tasks"][0]
    )
    assert (card.title, card.assignee.name, card.description, card.labels) == ("Pay", "Ada", "", tuple("abc"))
    assert "Notes: later" in card.activity


def test_what_is_not_understood_is_a_warning_and_stays_in_activity(run, board, saved):
    rows = "1,A,Limbo,soon,01/02/2026,2\n2,B,,,,A\n3,C,,,,3;99\n3,D,,,,1,spare\n5,,,,,\n"
    found = run("import", saved("Id,Title,Status,Priority,Created,Depends on\n" + rows))
    a, b, c, d, _ = (read(board, one) for one in found["tasks"])
    assert (a.depends_on, b.depends_on, c.depends_on, d.depends_on) == ((b.id,), (), (), (a.id,))
    assert all(one in a.activity for one in ("Limbo", "soon", "01/02/2026"))
    assert "Depends on: 99" in c.activity
    warnings = " ".join(found["warnings"])
    assert all(
        one in warnings for one in ("Limbo", "soon", "01/02", "cycle", "“99”", "id “3”", "line 5", "title")
    )
    assert "spare" in d.activity
    assert run("doctor")["ok"]


def test_a_new_card_closes_no_cycle_through_cards_on_the_board(run, board, saved):
    run("import", saved("Id,Title,Depends on\n1,A,\n"))
    [late] = run("import", saved("Id,Title,Depends on\n1,A,\n2,B,1\n"))["tasks"]
    first = read(board, late).depends_on[0]
    run("import", "--undo")
    edit_file(file_of(board, first), "title: A\n", f"title: A\ndependsOn: [{late}]\n")
    assert "cycle" in run("import", saved("Id,Title,Depends on\n1,A,\n2,B,1\n"))["warnings"][0]
    assert read(board, late).depends_on == ()


@pytest.mark.parametrize(
    "rows",
    ["1,Top,,\n2,Part,1,1\n", "1,Top,,\n2,Mid,1,\n3,Other,,1\n4,Part,2,3\n"],
    ids=["directly", "through others"],
)
@pytest.mark.parametrize("is_parent_on_board", [False, True])
def test_no_child_comes_to_wait_for_its_parent(run, board, saved, rows, is_parent_on_board):
    heading = "Id,Title,Parent,Depends on\n"
    if is_parent_on_board:
        run("import", saved(heading + "".join(rows.splitlines(keepends=True)[:-1])))
    assert "cycle" in run("import", saved(heading + rows))["warnings"][0]
    [part] = [card for card in board.snapshot() if card.title == "Part"]
    assert part.parent
    assert not part.depends_on


def test_a_second_run_adds_only_new_rows_whatever_was_edited(run, board, saved):
    rows = "Id,Title\n1,A\n2,B\n3,C\n4,D\n"
    a, b, *_ = run("import", saved(rows))["tasks"]
    board.call(cards.edit, a, title="Mine now")
    board.call(cards.delete, [b])
    before = tracked_bytes(board.folder.project)
    assert run("import", saved(rows))["imported"] == 0
    assert tracked_bytes(board.folder.project) == before
    later = run("import", saved(rows.replace("C", "Reworded") + "5,E\n", "issues (1).csv"))
    assert (later["imported"], later["not_added"]) == (1, 4)
    assert "Reworded" in later["warnings"][0]
    assert "stays deleted" in later["warnings"][1]
    assert titles(board, "backlog") == ["Mine now", "C", "D", "E"]


def test_unrelated_files_of_one_name_and_numbering_do_not_collide(run, board, saved):
    for rows in ("1,Setup\n2,B\n3,C\n", "1,Setup\n2,Y\n3,Z\n", "1,Setup\n2,B\n3,C\n"):
        run("import", saved("Id,Title\n" + rows))
    assert titles(board, "backlog") == ["Setup", "B", "C", "Setup", "Y", "Z"]


def test_rows_without_ids_go_by_their_titles(run, board, saved):
    run("import", saved("Title,Notes\nA,x\nA,y\nB,z\n"))
    run("import", saved("Title,Notes\nNew,\nB,changed\nA,x\nA,y\n", "renamed.csv"))
    assert titles(board, "backlog") == ["A", "A", "B", "New"]


def test_undo_takes_imports_back_in_turn_and_they_can_be_made_again(run, board, saved):
    add(board, "Mine")
    run("import", first := saved("Title\nA\nB\n", "first.csv"))
    run("import", saved("Title,Long\nC," + "x" * 40_000, "second.csv"))
    assert run("import", "--undo", "--dry-run")["removed"] == 1
    assert len(board.snapshot().files) == 4
    assert [run("import", "--undo")["source"] for _ in range(2)] == ["second.csv", "first.csv"]
    assert titles(board, "backlog") == ["Mine"]
    assert "no import" in run("import", "--undo", code=2)["error"]["message"]
    board.call(cards.edit, run("import", first)["tasks"][0], description="Mine too")
    assert "ada has changed the description of “A”" in run("import", "--undo", code=3)["error"]["message"]
    assert titles(board, "backlog") == ["Mine", "A", "B"]
    assert run("rebuild")["drift"] == []


def test_one_card_that_cannot_be_saved_leaves_the_board_as_it_was(run, board, saved):
    before, labels = tracked_bytes(board.folder.project), ";".join(f"label{n}" for n in range(9000))
    assert (
        "“B” are over" in run("import", saved(f"Title,Labels\nA,\nB,{labels}\n"), code=1)["error"]["message"]
    )
    assert tracked_bytes(board.folder.project) == before


def test_a_long_chain_of_dependencies_is_followed_to_its_cycle(board):
    rows = "".join(f"{number},Step {number},{(number + 1) % 2000}\n" for number in range(2000))
    seen = board.call(
        import_operations.preview,
        csv_reader.read(SourceContent("a.csv", f"Id,Title,Depends on\n{rows}".encode()), {}),
    )
    assert sum(len(one.card.depends_on) for one in seen.new) == 1999
    assert len(seen.warnings) == 1


ODD = st.lists(
    st.sampled_from(
        [*"a \n\r\t\x1b\x85\u2028\ud800\"'#[],:@{}", "## Activity", "\n---\n", "<<<<<<< ", "null"]
    ),
    max_size=5,
).map("".join)


@settings(max_examples=40)
@given(st.lists(ODD, min_size=8, max_size=8))
def test_any_text_becomes_a_card_that_can_be_taken_back(board, texts):
    key, title, body, check, label, name, status, note = texts
    draft = drafts.CardDraft(
        key, title, body, [drafts.Criterion(check, True)], status, labels=[label], plan=note
    )
    draft.assignees, draft.notes, draft.extras = [name], [drafts.DraftNote(name, note)], [(label, body)]
    change = board.call(import_operations.add, drafts.ImportBatch("csv", name, [draft]))
    assert len(change.cards) == 1
    board.call(undo.undo, undo.steps_of(change))
