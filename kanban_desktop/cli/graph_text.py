"""What `kanban graph` prints."""

from collections.abc import Iterator
from itertools import groupby

from kanban_desktop.cli.reply_texts import Json, section
from kanban_desktop.model.card import short_id
from kanban_desktop.model.text import counted, some


def _named(task: Json) -> str:
    return f"{short_id(task['id'])}  {task['title']}"


def _line(task: Json) -> str:
    # The ids say what it waits for.
    state = task["column_title"] if task["state"] == "waiting" else task["state_text"] or task["column_title"]
    facts = [
        f"[{state}]",
        f"after {some([short_id(one) for one in task['depends_on']])}" if task["depends_on"] else "",
        f"blocks {task['blocks']:,}" if task["blocks"] else "",
        "outside the parent" if task["outside"] else "",
    ]
    return "  ".join(filter(None, (_named(task), *facts)))


def graph_lines(found: Json) -> Iterator[str]:
    tasks = {task["id"]: task for task in found["tasks"]}
    if not tasks:
        yield "It has no cards under it." if found["parent"] else "No open card waits for another."
        return
    layers = counted(found["tasks"][-1]["layer"] + 1, "layer", "layers")
    yield f"{counted(len(tasks), 'card', 'cards')} in {layers}."
    yield from section(
        "Running", (f"{_named(tasks[one])}  [{tasks[one]['state_text']}]" for one in found["running"])
    )
    yield from section(
        "Blocks the most",
        (
            f"{_named(tasks[one])}  blocks {counted(tasks[one]['blocks'], 'card', 'cards')}"
            for one in found["blockers"]
        ),
    )
    yield from section(
        "These wait for each other; remove one dependency",
        (some([short_id(one) for one in cycle]) for cycle in found["cycles"]),
    )
    for layer, of_layer in groupby(found["tasks"], key=lambda task: task["layer"]):
        yield from section(f"Layer {layer + 1}", map(_line, of_layer))
