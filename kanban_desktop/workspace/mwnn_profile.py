"""A check profile's JSON to and from a form that MWNN Kanban's validator accepts.

What it would refuse goes under the key `kanban`, which it ignores, so the profile reads back as it was.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from itertools import count
from typing import Any

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

_OURS = "kanban"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_FOCUSED_TEST = re.compile(r"dist-test/test/[A-Za-z0-9_./-]+\.test\.js")
# It wants a default check or a criterion. A default check would pass every criterion there, unasked.
_PLACEHOLDER = {
    "text": "(No check is a default, so a person judges the criteria)",
    "checks": [],
    "human": True,
}


def _is_blank(text: str) -> bool:
    """JavaScript counts U+FEFF as a space."""
    return not text.replace("\ufeff", "").strip()


def _takes_focused_tests(values: Mapping[str, Any]) -> bool:
    files = values["focusedTests"]
    are_compiled = all(_FOCUSED_TEST.fullmatch(file) and ".." not in file.split("/") for file in files)
    return bool(files) and are_compiled and "commands" not in values


def _ids_for(names: list[str]) -> dict[str, str]:
    """For each name that is no id."""
    found: dict[str, str] = {}
    for name in (name for name in names if not _ID.fullmatch(name)):
        letters = "".join(
            one for one in unicodedata.normalize("NFKD", name) if not unicodedata.combining(one)
        )
        stem = "-".join(re.findall(r"[A-Za-z0-9]+", letters)) or "check"
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        found[name] = next(one for one in numbered if one not in names and one not in found.values())
    return found


def _renamed(values: Mapping[str, Any], new: Mapping[str, str]) -> dict[str, Any]:
    def each(names: list[str]) -> list[str]:
        return [new.get(name, name) for name in names]

    found = dict(values)
    if "commands" in found:
        found["commands"] = [one | {"id": new.get(one["id"], one["id"])} for one in found["commands"]]
    if "defaultChecks" in found:
        found["defaultChecks"] = each(found["defaultChecks"])
    found["criteria"] = [one | {"checks": each(one.get("checks", []))} for one in found.get("criteria", ())]
    return found


def for_file(values: Mapping[str, Any]) -> dict[str, Any]:
    ids = _ids_for([one["id"] for one in values.get("commands", ())])
    found, ours = _renamed(values, ids), dict[str, Any]()
    if ids:
        ours["names"] = {check_id: name for name, check_id in ids.items()}
    if "focusedTests" in found and not _takes_focused_tests(found):
        ours["focusedTests"] = found.pop("focusedTests")
    if found.get("commands") == []:
        ours["commands"] = found.pop("commands")
    if not found["criteria"] and "defaultChecks" not in found:
        found["criteria"] = [_PLACEHOLDER]
    return found | {_OURS: ours} if ours else found


def from_file(values: Mapping[str, Any]) -> dict[str, Any]:
    """`values` has been validated, but for our key. What was edited outside that key wins over it."""
    found = dict(values)
    ours = found.pop(_OURS) if isinstance(found.get(_OURS), dict) else {}
    names = ours.get("names", {})
    if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
        raise UsageError(Message("`kanban.names` must give a name for each id"))
    found = _renamed(found, names if "commands" in found else {})
    found["criteria"] = [one for one in found["criteria"] if one != _PLACEHOLDER]
    names_a_check = "defaultChecks" in found or any(one["checks"] for one in found["criteria"])
    if ours.get("commands") == [] and not names_a_check:
        found.setdefault("commands", [])
    if "focusedTests" in ours:
        found.setdefault("focusedTests", ours["focusedTests"])
    return found


def refuse_if_unfit(values: Mapping[str, Any]) -> None:
    for command in values.get("commands", ()):
        name = quoted(command["id"])
        if _is_blank(command["command"]):
            raise UsageError(Message("The check {name} names no program.", name=name))
        if _is_blank(command.get("cwd", ".")):
            raise UsageError(Message("The folder of the check {name} is only spaces.", name=name))
    if any(_is_blank(one["text"]) for one in values.get("criteria", ())):
        raise UsageError(Message("A criterion in the check profile has no text."))
    try:
        json.dumps(values, allow_nan=False)
    except ValueError:
        raise UsageError(Message("The check profile has a number that JSON does not allow.")) from None


def is_refused(written: Mapping[str, Any]) -> bool:
    """`written` is the JSON of a file that this app can read."""
    commands, criteria = written.get("commands", ()), written.get("criteria")
    try:
        refuse_if_unfit({**written, "commands": commands or ()})
    except UsageError:
        return True
    return (
        written.get("version") != 1
        or commands in (None, [])
        or not all(_ID.fullmatch(one["id"]) for one in commands)
        or written.get("defaultChecks") == []
        or criteria is None
        or not (criteria or "defaultChecks" in written)
        or not all("checks" in one for one in criteria)
        or ("focusedTests" in written and not _takes_focused_tests(written))
    )
