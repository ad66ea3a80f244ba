"""Reads and saves a board by MWNN Kanban's rules, which are stricter than ours. Not MWNN's own code."""

import json
import math
import re

CLIS = ("copilot", "codex", "claude-code", "cursor")
KEYS = (
    *("id", "title", "column", "position", "assignee"),
    *(f"{prefix}.{cli}" for prefix in ("preferredModel", "thinkingLevel") for cli in CLIS),
    *("createdAt", "updatedAt", "dependsOn"),
)
HEADINGS = ("## Description", "## Acceptance criteria", "## Activity")
BUILT_IN_CHECKS = ("compile-tests", "compile", "focused-tests", "tests", "lint", "diff")
# JavaScript's, which are not quite Python's.
SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def _scalar(raw):
    raw = raw.strip(SPACES)
    return json.loads(raw) if raw[:1] == raw[-1:] == '"' else raw


def _written(value):
    """Single quotes are letters like any other."""
    is_plain = value and value == value.strip(SPACES) and not set(value) & set(':{}[]",#')
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _heading(line):
    words = line[2:].strip(SPACES)
    is_spaced = line.startswith("##") and line[2:3] in SPACES
    return f"## {words}" if is_spaced and f"## {words}" in HEADINGS else None


def _section(lines):
    filled = [number for number, line in enumerate(lines) if line.strip(SPACES)]
    return "\n".join(lines[filled[0] :]).rstrip(SPACES) if filled else ""


def read(text):
    lines = re.split(r"\r\n|\r|\n", text)
    assert lines[0] == "---"
    end = lines.index("---", 1)
    card = {}
    for line in filter(None, (line.strip(SPACES) for line in lines[1:end])):
        key, colon, raw = line.partition(":")
        assert colon, line
        card[key] = _scalar(raw)
    assert all(key in card for key in ("id", "title", "column", "position", "createdAt"))
    assert math.isfinite(float(card["position"])) and card["createdAt"].isdigit()
    assert re.fullmatch(r"\{ kind: (ai|human)(, name: .+)? \}", card.get("assignee", "{ kind: ai }"))
    section, sections = [], {}
    for line in lines[end + 1 :]:
        if heading := _heading(line):
            section = sections[heading] = []
        else:
            section.append(line)
    return card | {heading: _section(sections.get(heading, [])) for heading in HEADINGS}


def person(name):
    return f"{{ kind: human, name: {_written(name)} }}"


def text_of(card):
    """Every value is written anew, and the keys that it does not know are dropped."""
    values = {
        key: card[key] if key in ("assignee", "dependsOn") else _written(card[key])
        for key in KEYS
        if key in card
    }
    if named := re.fullmatch(r"(.*?, name: )(.+) \}", values.get("assignee", "")):
        values["assignee"] = f"{named[1]}{_written(_scalar(named[2]))} }}"
    sections = ("\n".join(filter(None, (heading, card.get(heading)))) for heading in HEADINGS)
    header = "".join(f"{key}: {value}\n" for key, value in values.items())
    return f"---\n{header}---\n\n" + "\n\n".join(sections) + "\n"


def save(path, **changes):
    """Any edit on the board saves every card. Only an edit of this one, or a move, raises its `updatedAt`."""
    card = read(path.read_bytes().decode())
    if changes:
        card["updatedAt"] = str(int(card.get("updatedAt", card["createdAt"])) + 1)
    path.write_bytes(text_of(card | changes).encode())


def save_columns(path):
    known = ("id", "title", "role", "wipLimit", "reverseWip")
    columns = [
        {key: one[key] for key in known if key in one} for one in json.loads(path.read_bytes())["columns"]
    ]
    path.write_text(json.dumps({"version": 2, "columns": columns}, indent=2) + "\n")


def _is_text(value):
    return isinstance(value, str) and bool(value.strip(SPACES))


def _check_commands(commands):
    assert isinstance(commands, list) and commands, "no commands"
    for one in commands:
        assert re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", one["id"]), "an id"
        assert _is_text(one["command"]), "a program"
        assert all(isinstance(word, str) for word in one.get("args") or ()), "an argument"
        folder = one.get("cwd", ".")
        assert _is_text(folder) and not re.match(r"([A-Za-z]:)?[/\\]", folder), "a folder"
        assert ".." not in re.split(r"[/\\]", folder), "a folder"
    assert len({one["id"] for one in commands}) == len(commands), "an id twice"


def _no_number(word):
    raise AssertionError(word)


def read_profile(project):
    """Raises AssertionError for one that it refuses. It looks here even if the board is in another folder."""
    text = (project / ".mwnn" / "verification.json").read_bytes().decode()
    assert not text.startswith("\ufeff"), "a BOM"
    profile = json.loads(text, parse_constant=_no_number)
    assert profile.get("version") == 1, "the version"
    known = BUILT_IN_CHECKS
    if "commands" in profile:
        _check_commands(profile["commands"])
        known = [one["id"] for one in profile["commands"]]
        assert "focusedTests" not in profile, "focusedTests beside commands"
    assert profile.get("defaultChecks") != [], "an empty defaultChecks"
    criteria = profile.get("criteria")
    assert isinstance(criteria, list), "no list of criteria"
    assert criteria or "defaultChecks" in profile, "no default check and no criteria"
    assert all(_is_text(one["text"]) and "checks" in one for one in criteria), "a criterion"
    assert len({one["text"] for one in criteria}) == len(criteria), "a criterion twice"
    named = [*profile.get("defaultChecks", ()), *(name for one in criteria for name in one["checks"])]
    assert set(named) <= set(known), "an unknown check"
    assert profile.get("focusedTests") != [], "an empty focusedTests"
    for file in profile.get("focusedTests", ()):
        assert re.fullmatch(r"dist-test/test/[\w./-]+\.test\.js", file, re.ASCII), "a focused test"
        assert ".." not in file.split("/"), "a focused test"
    return profile
