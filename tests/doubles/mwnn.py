"""Reads and saves a card by MWNN Kanban's rules, which are stricter than ours. Not MWNN's own code."""

import json
import re

KEYS = ("id", "title", "column", "position", "assignee", "createdAt", "updatedAt", "dependsOn")
HEADINGS = ("## Description", "## Acceptance criteria", "## Activity")


def _scalar(raw):
    return json.loads(raw) if len(raw) > 1 and raw[0] == raw[-1] == '"' else raw


def read(text):
    lines = text.replace("\r\n", "\n").split("\n")
    assert lines[0] == "---"
    end = lines.index("---", 1)
    card = {}
    for line in filter(None, map(str.strip, lines[1:end])):
        key, colon, raw = line.partition(":")
        assert colon, line
        card[key] = _scalar(raw.strip())
    assert all(key in card for key in ("id", "title", "column", "position", "createdAt"))
    assert re.fullmatch(r"-?\d+(\.\d+)?", card["position"]) and card["createdAt"].isdigit()
    assert re.fullmatch(r"\{ kind: (ai|human)(, name: .+)? \}", card.get("assignee", "{ kind: ai }"))
    section = []
    for line in lines[end + 1 :]:
        if heading := next((heading for heading in HEADINGS if line.startswith(heading)), None):
            section = card[heading] = []
        else:
            section.append(line)
    return card | {heading: "\n".join(card.get(heading, [])).strip("\n").rstrip() for heading in HEADINGS}


def save(path):
    """As its every save does, this drops the keys that it does not know."""
    head, _, body = path.read_text(encoding="utf-8")[4:].partition("\n---\n")
    kept = [line for line in head.split("\n") if line.partition(":")[0] in KEYS]
    path.write_text("---\n" + "\n".join(kept) + "\n---\n" + body, encoding="utf-8")
