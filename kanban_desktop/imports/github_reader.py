"""Reading a repository's issues through GitHub's `gh`, which has the person's sign-in."""

import asyncio
import json
import os
import re
import tempfile
from pathlib import Path
from time import monotonic
from typing import Any

from kanban_desktop.delivery.pull_requests import find_gh
from kanban_desktop.imports import source_files
from kanban_desktop.imports.drafts import CardDraft, DraftNote, ImportBatch, ImportKind, check_count
from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, printable, quoted, shortened
from kanban_desktop.process import environment, start
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.store.scan import MAX_CARDS

_FIELDS = (
    "number,title,body,state,stateReason,labels,assignees,author,milestone,comments,"
    "createdAt,updatedAt,closedAt,url"
)
_TIMEOUT_S = 30 * 60
_ADDRESS = re.compile(r"(?:https?://|git@)([\w.-]+)[/:](\w[\w.-]*/[\w.-]+?)(?:\.git)?(?:/issues)?/?")
_NAME = re.compile(r"(?:\w[\w.-]*/){1,2}[\w.-]+")
_BOX = re.compile(r"[-*+] +\[([ xX])\] +(\S.*)")
_WAITS = re.compile(r"\b(?:depends +on|blocked +by)[:* ]+((?:#\d+(?:[, ]|and)*)+)", re.IGNORECASE)


def _repository(source: str) -> str:
    if address := _ADDRESS.fullmatch(source):
        return f"{address[1]}/{address[2]}".removeprefix("www.").removeprefix("github.com/")
    if source and not _NAME.fullmatch(source):
        raise UsageError(
            Message(
                "{source} is not a repository's address, or a name such as owner/project.",
                source=quoted(source),
            )
        )
    return source


async def _output(arguments: list[str], project: Path, stop: asyncio.Event) -> bytes:
    if not (gh := await asyncio.to_thread(find_gh)):
        raise BoardError(
            Message("GitHub's `gh` was not found. Get it from cli.github.com, and run `gh auth login`.")
        )
    # Files, not pipes: their size can be watched without holding them in memory.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            plain = {"GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "NO_COLOR": "1"}
            process = start.begin(start.prepare([gh, *arguments], project, plain), output, errors)
        except OSError as error:
            raise BoardError(Message("gh could not run: {error}.", error=error)) from error
        deadline = monotonic() + _TIMEOUT_S
        try:
            while process.poll() is None:
                source_files.check_size(os.fstat(output.fileno()).st_size)
                if stop.is_set() or monotonic() > deadline:
                    raise BoardError(
                        Message("It was stopped.") if stop.is_set() else Message("gh took over 30 minutes.")
                    )
                await asyncio.sleep(0.05)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            stderr = Redactor(environment.of_person())(
                printable(errors.read(64 * 1024).decode("utf-8", "replace"))
            )
            raise BoardError(
                Message(
                    "gh could not list the issues: {output}",
                    output=shortened(stderr, 600) or Message("it gave no reason."),
                )
            )
        return (await asyncio.to_thread(source_files.from_stream, "gh", output)).data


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
        if not in_code and (box := _BOX.fullmatch(line.strip())):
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


def _batch(data: bytes, repository: str) -> ImportBatch:
    try:
        issues = json.loads(data)
        check_count(len(issues))
        drafts = [_draft(issue) for issue in sorted(issues, key=lambda issue: int(issue["number"]))]
        # GitHub's own spelling, whatever was typed.
        home = str(issues[0].get("url") or "").rpartition("/issues/")[0] if issues else ""
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise BoardError(
            Message("gh printed something other than a list of issues. Is it up to date?")
        ) from error
    name = home.partition("://")[2] or repository or "GitHub"
    return ImportBatch(ImportKind.GITHUB, name, drafts, f"github:{name.casefold()}")


async def read(source: str, project: Path, stop: asyncio.Event, *, closed: bool) -> ImportBatch:
    """With no source, `gh` takes the project's own repository."""
    repository = _repository(source.strip())
    arguments = ["issue", "list", "--state", "all" if closed else "open", "--limit", str(MAX_CARDS + 1)]
    arguments += [
        "--json",
        _FIELDS,
    ]
    if repository:
        arguments += ["--repo", repository]
    return await asyncio.to_thread(_batch, await _output(arguments, project, stop), repository)
