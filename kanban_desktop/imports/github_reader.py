"""Reading a repository's issues through GitHub's `gh`, which has the person's sign-in."""

import asyncio
import json
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kanban_desktop.delivery.gh import PAGE_INFO, UNEXPECTED, Gh, Json
from kanban_desktop.imports import source_files
from kanban_desktop.imports.drafts import CardDraft, DraftNote, ImportBatch, ImportKind, check_count
from kanban_desktop.model import spaces
from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, quoted

_COMMENTS = f"{PAGE_INFO} nodes {{ author {{ login }} body createdAt }}"
_ISSUES = f"""
query($owner: String!, $name: String!, $states: [IssueState!], $after: String) {{
  repository(owner: $owner, name: $name) {{
    issues(states: $states, first: 100, after: $after, orderBy: {{field: CREATED_AT, direction: ASC}}) {{
      {PAGE_INFO}
      nodes {{
        id number title body state stateReason createdAt updatedAt closedAt url
        author {{ login }}
        milestone {{ title }}
        labels(first: 100) {{ nodes {{ name }} }}
        assignees(first: 100) {{ nodes {{ login }} }}
        comments(first: 100) {{ {_COMMENTS} }}
      }}
    }}
  }}
}}"""
_LATER_COMMENTS = f"""
query($id: ID!, $after: String) {{
  node(id: $id) {{ ... on Issue {{ comments(first: 100, after: $after) {{ {_COMMENTS} }} }} }}
}}"""
_ADDRESS = re.compile(r"(?:https?://|git@)([\w.-]+)[/:](\w[\w.-]*/[\w.-]+?)(?:\.git)?(?:/issues)?/?")
_NAME = re.compile(r"(?:\w[\w.-]*/){1,2}[\w.-]+")
_BOX = re.compile(r"[-*+] +\[([ xX])\] +(\S.*)")
_WAITS = re.compile(r"\b(?:depends +on|blocked +by)[:* ]+((?:#\d+(?:[, ]|and)*)+)", re.IGNORECASE)


def _repository(source: str) -> str:
    if address := _ADDRESS.fullmatch(source):
        return f"{address[1]}/{address[2]}".removeprefix("www.")
    if source and not _NAME.fullmatch(source):
        raise UsageError(
            Message(
                "{source} is not a repository's address, or a name such as owner/project.",
                source=quoted(source),
            )
        )
    return source


def _issues(gh: Gh, owner: str, name: str, *, closed: bool) -> Iterator[Json]:
    """Each with all of its comments."""
    variables = {"owner": owner, "name": name, "states": ["OPEN", "CLOSED"] if closed else ["OPEN"]}
    size = 0
    for count, issue in enumerate(gh.nodes(_ISSUES, variables, "repository", "issues"), 1):
        page = issue["comments"]["pageInfo"]
        issue |= {key: _nodes(issue[key]) for key in ("labels", "assignees", "comments")}
        if page["hasNextPage"]:
            path = ("node", "comments")
            issue["comments"] += gh.nodes(
                _LATER_COMMENTS, {"id": issue["id"]}, *path, after=page["endCursor"]
            )
        check_count(count)
        source_files.check_size(size := size + len(json.dumps(issue, ensure_ascii=False)))
        yield issue


def _nodes(connection: Json | None) -> list[Json]:
    return list(filter(None, connection["nodes"])) if connection else []


def _login(user: Any) -> str:
    """A deleted account has none."""
    return str((user or {}).get("login") or "")


def _take_body(draft: CardDraft, body: str) -> None:
    """Its task list becomes the criteria."""
    kept, in_code = [], False
    for line in block(body).split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code:
            draft.needs += re.findall(r"#\d+", " ".join(_WAITS.findall(line)))
        if not in_code and (box := _BOX.fullmatch(spaces.plain_markdown(line).strip())):
            draft.criteria.append(Criterion(box[2], box[1] != " "))
        else:
            kept.append(line)
    draft.description = "\n".join(kept)


def _draft(issue: dict[str, Any]) -> CardDraft:
    def text(key: str, of: dict[str, Any] = issue) -> str:
        return str(of.get(key) or "")

    is_dropped = text("state").upper() == "CLOSED" and text("stateReason") in ("NOT_PLANNED", "DUPLICATE")
    extras = {
        "Address": text("url"),
        "Author": _login(issue.get("author")),
        "Milestone": text("title", issue.get("milestone") or {}),
        "Closed": text("closedAt"),
    }
    draft = CardDraft(
        key=f"#{int(issue['number'])}",
        title=text("title"),
        status=text("stateReason" if is_dropped else "state").replace("_", " ").capitalize(),
        labels=[text("name", label) for label in issue.get("labels") or ()],
        assignees=list(map(_login, issue.get("assignees") or ())),
        created=text("createdAt"),
        updated=text("updatedAt"),
        notes=[
            DraftNote(
                f"Comment from {_login(comment.get('author')) or 'someone'}",
                text("body", comment),
                text("createdAt", comment),
            )
            for comment in issue.get("comments") or ()
        ],
        extras=[(name, value) for name, value in extras.items() if value],
    )
    _take_body(draft, text("body"))
    return draft


def _batch(gh: Gh, repository: str, *, closed: bool) -> ImportBatch:
    repository = repository or _repository(gh.run("repo", "view", "--json=url", "--jq=.url"))
    try:
        *host, owner, name = repository.split("/")
        issues = list(_issues(gh.at("".join(host)), owner, name, closed=closed))
        drafts = [_draft(issue) for issue in sorted(issues, key=lambda issue: int(issue["number"]))]
        # GitHub's own spelling, whatever was typed.
        home = str(issues[0].get("url") or "").rpartition("/issues/")[0] if issues else ""
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise BoardError(UNEXPECTED) from error
    name = home.partition("://")[2] or repository
    return ImportBatch(ImportKind.GITHUB, name, drafts, f"github:{name.casefold()}")


async def read(source: str, project: Path, stop: asyncio.Event, *, closed: bool) -> ImportBatch:
    """With no source, `gh` takes the project's own repository."""
    repository, has_ended = _repository(source.strip()), threading.Event()
    gh = Gh(project, is_stopped=lambda: stop.is_set() or has_ended.is_set())
    try:
        return await asyncio.to_thread(_batch, gh, repository, closed=closed)
    finally:
        # Cancelling this task would not end the thread.
        has_ended.set()
