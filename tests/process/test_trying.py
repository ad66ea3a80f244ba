"""Which address is opened, and what each editor is told."""

from pathlib import Path

from kanban_desktop.process import editors
from kanban_desktop.process.served_address import AddressFinder


def chosen(lines, listening, after_s=10):
    finder = AddressFinder(4000)
    for line in lines:
        finder.read(line)
    return finder.choose(listening, 0) or finder.choose(listening, after_s)


def test_only_an_address_on_this_machine_that_the_program_listens_on_is_opened():
    own = {5173: "127.0.0.1"}
    assert chosen(["Local: https://localhost:5173/app/."], own) == "https://localhost:5173/app/"
    assert chosen(["on http://0.0.0.0:5173"], own) == "http://127.0.0.1:5173/"
    assert chosen(["proxy to http://localhost:8000/"], own) == "http://127.0.0.1:5173/"
    assert chosen(["http://localhost:5173@example.invalid/x"], own) == "http://127.0.0.1:5173/"
    assert chosen(["http://localhost:5173/"], {}) == ""
    assert chosen([], {5173: "192.0.2.1", 9229: "127.0.0.1"}) == ""
    assert chosen([], own, after_s=2) == ""
    assert chosen(["http://localhost:5173/"], own | {4000: "::1"}) == "http://[::1]:4000/"


def test_each_editor_is_told_the_line_in_its_own_way():
    def told(*editor, file=Path("/w/{line}.py")):
        return " ".join(editors.words_for(editor, Path("/w"), file, 7))

    assert told("code", "-n") == "code -n /w --goto /w/{line}.py:7"
    assert told("/opt/zed") == "/opt/zed /w /w/{line}.py:7"
    assert told("pycharm64.exe") == "pycharm64.exe /w --line 7 /w/{line}.py"
    assert told("other") == "other /w/{line}.py"
    assert told("kitty", "vim", "+{line}", "{file}") == "kitty vim +7 /w/{line}.py"
    assert told("code", file=None) == "code /w"
