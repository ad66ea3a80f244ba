"""What an agent is told."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from kanban_desktop.bundled import resource_text
from kanban_desktop.model import criteria, plans, questions, rework, waivers
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, Event, in_force
from kanban_desktop.model.handoff import handoffs
from kanban_desktop.model.text import cut, some
from kanban_desktop.model.vocabulary import (
    Stage,
)
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.store import journal
from kanban_desktop.store.folder import BoardFolder

_ACTIVITY_SHOWN = 6000
_PLAN_SHOWN = 12_000
_COMMENTS_SHOWN = 20_000
_PARENT_SHOWN = 8000
_QUESTIONS_SHOWN = 5
_PART_OF = "It is part of this larger work, given as context. Other cards do the rest of it"


_FEEDBACK = {
    "overruled": "Some of the earlier work was undone. Do it again, if the card still needs it",
    "check_failed": "The app's checks on your work failed. Fix the cause, and weaken no check",
    "test_wanted": (
        "No test shows your change. Add one that fails without it and passes with it. If behaviour is "
        "meant to stay as it was, change nothing and say so. What the app found"
    ),
    "verifier_failed": "A verifier has failed your work",
    "sent_back": "A reviewer asks for changes",
    "pull_request_comment": "This was said on its pull request, and may ask for nothing",
    "replied": "A person has replied on the ticket",
    "conflict": "Your work could not be merged",
}


class PromptPaths(NamedTuple):
    board: BoardFolder
    folder: Path
    is_worktree: bool
    conflicts: Sequence[str]
    briefing: str = ""
    # Of the person's checkout, if that is above the project.
    checkout_top: Path | None = None
    # The project's own, for this stage.
    instructions: str = ""
    is_sandboxed: bool = False


def without_checkout(text: str, place: PromptPaths) -> str:
    """With each path into the person's checkout given from the project's folder, so that it leads into the
    agent's own. Such paths come with a pasted traceback, a check's output, or the last agent's handoff."""
    project = place.board.project
    top = place.checkout_top or project
    way_to = {os.fspath(top): Path(os.path.relpath(top, project)).as_posix(), os.fspath(project): "."}
    way_to |= {Path(folder).as_posix(): way for folder, way in way_to.items()}
    if place.is_worktree:
        # Worktrees may be kept inside the checkout.
        way_to[os.fspath(place.folder)] = os.fspath(place.folder)
    folders = "|".join(map(re.escape, sorted(way_to, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])({folders})(?![\w-]|\.\w)", lambda found: way_to[found[1]], text)


def quote(text: str) -> str:
    """An old marker that an agent copies from its prompt must not count as a new one."""
    return "\n".join(f"> {line}" for line in text.split("\n"))


def _answers(events: Sequence[Event]) -> str:
    """All of them, not only those since the last handoff: the next agent starts from nothing."""
    return "\n\n".join(
        "".join(f"Question: {question}\n" for question in event.data.get("questions", ()))
        + f"Answer from {who(event.actor)}: {event.data.get('text', '')}"
        for event in in_force(events)
        if event.type in (EventType.ANSWERED, EventType.REPLIED)
    )


def _ticket_comments(events: Sequence[Event]) -> str:
    """Activity has them too, but only its end is shown. Answers have a section of their own."""
    comments = (one for one in in_force(events) if one.type == EventType.NOTE and "reply" in one.data)
    text = "\n\n".join(f"From {who(one.actor)}: {one.data.get('text', '')}" for one in comments)
    return text[-_COMMENTS_SHOWN:]


def _plan(events: Sequence[Event]) -> str:
    plan = plans.attached(events)
    return cut(f"{plan.id}: {plan.title}\n\n{plan.body}", _PLAN_SHOWN) if plan else ""


def _larger_work(detail: CardDetail) -> str:
    """The outermost card first, so that it reads from the whole to the part."""
    return "\n\n".join(
        cut(f"{one.id}: {one.title}\n\n{one.description}".strip(), _PARENT_SHOWN)
        for one in reversed(detail.ancestors)
    )


def about_card(detail: CardDetail, board: BoardFolder) -> str:
    card = detail.card
    listed = enumerate(criteria.listed(card.criteria), 1)
    checks = [f"{number}. [{'x' if item.done else ' '}] {item.text}" for number, item in listed]
    latest = [
        f"From {who(event.actor)}:\n{handoff.as_text()}" for event, handoff in handoffs(detail.events)[-1:]
    ]
    parts = {
        "Title": card.title,
        "Its ticket": card.link.partition(":")[2],
        "Description": f"{detail.preamble}\n\n{card.description}".strip(),
        "Acceptance criteria": "\n".join([*checks, criteria.remarks(card.criteria)]).strip(),
        "A person has said": " ".join(waivers.WORDS[one] for one in sorted(waivers.given_in(detail.events))),
        _PART_OF: _larger_work(detail),
        "It builds on": "\n".join(f"{other.id}: {other.title}" for other in detail.needs),
        "The project's plan": _plan(journal.read(board.journal(BOARD)).events),
        "Plan": _plan(detail.events),
        "Comments on its ticket, of which a later one overrides an earlier": _ticket_comments(detail.events),
        "Latest handoff": "".join(latest),
        "Answers to earlier questions": _answers(detail.events),
        "Recent Activity": card.activity[-_ACTIVITY_SHOWN:],
    }
    return "\n\n".join(f"{name}:\n{quote(text)}" for name, text in parts.items() if text)


def _came_back(detail: CardDetail, place: PromptPaths) -> str:
    parts = [
        f"{_FEEDBACK[event.type]}:\n{quote(str(event.data.get('text', '')))}"
        for event in rework.feedback(detail.events)
    ]
    if place.conflicts:
        files = some(place.conflicts, 100)
        parts.append(Template(resource_text("prompts/conflicts.md")).substitute(files=files).strip())
    return "\n\n".join(["# The work has come back", *parts]) if parts else ""


def _file(detail: CardDetail, place: PromptPaths, channel: str) -> str:
    """Only a chat writes to it. To any other agent the path would show the way to the checkout."""
    if not (file := place.board.cards / detail.summary.file).exists():
        return " and its file is on the board's server"
    if not place.is_worktree:
        return f" and its file is {file.relative_to(place.board.project).as_posix()}"
    return f" and its file is {file}" if channel == "chat" else ""


def _naming_board(prompt: str, place: PromptPaths) -> str:
    return Template(resource_text(f"prompts/{prompt}.md")).substitute(board=place.board.name).strip()


def _framed(stage: str, detail: CardDetail, place: PromptPaths, channel: str, *remarks: str) -> str:
    task = resource_text(f"prompts/{stage}.md").strip()
    where = "the current folder" if channel == "report" or not place.is_worktree else f"in {place.folder}"
    about = _naming_board("worktree" if place.is_worktree else "in-place", place)
    builds = stage == Stage.IMPLEMENTATION
    came_back = _came_back(detail, place) if builds else ""
    own = without_checkout(place.instructions.strip(), place)
    instructions = f"This project's own instructions for this stage:\n{quote(own)}" if own else ""
    return Template(resource_text("prompts/frame.md")).substitute(
        stage=stage,
        where=where,
        setting="\n\n".join(filter(None, (_naming_board(f"{channel}/setting", place), *remarks))),
        id=detail.card.id,
        file=_file(detail, place, channel),
        card=without_checkout(
            "\n\n".join(filter(None, (about_card(detail, place.board), place.briefing, came_back))), place
        ),
        task="\n\n".join(filter(None, (task, about if builds else "", instructions))),
        reporting=resource_text(f"prompts/{channel}/{stage}.md").strip(),
    )


def for_stage(stage: str, detail: CardDetail, place: PromptPaths, interruption: str = "") -> str:
    kept = "You go on from an earlier attempt, whose edits and ticks are still in place."
    tools = resource_text("prompts/tools.md").strip() if stage == Stage.IMPLEMENTATION else ""
    sequel = f"{kept}\n{quote(interruption)}" if interruption else ""
    sandbox = resource_text("prompts/sandbox.md").strip() if place.is_sandboxed else ""
    return _framed(stage, detail, place, "report", tools, sandbox, sequel)


def for_chat(stage: str, detail: CardDetail, place: PromptPaths, model: str, thinking: str) -> str:
    wished = ", ".join(
        filter(None, (model and f"the model {model}", thinking and f"thinking level {thinking}"))
    )
    return _framed(stage, detail, place, "chat", wished and f"This stage is meant to run with {wished}.")


def for_question(question: str, detail: CardDetail, place: PromptPaths, work: Mapping[str, str]) -> str:
    """`work` has the app's findings, by heading. It is all there, since a conversation may fail to resume."""
    report = questions.last_report(detail.events)
    earlier = questions.answered_in(detail.events)[-_QUESTIONS_SHOWN:]
    parts = {
        "The summary of the work": cut(str(report.data.get("text", "")), _ACTIVITY_SHOWN) if report else "",
        "Earlier questions about the work": "\n\n".join(
            cut(one.as_text(), _ACTIVITY_SHOWN) for one in earlier
        ),
        **work,
    }
    about = (f"{name}:\n{quote(text)}" for name, text in parts.items() if text)
    prompt = Template(resource_text("prompts/question.md")).substitute(
        id=detail.card.id,
        card="\n\n".join([about_card(detail, place.board), *about]),
        question=quote(question),
    )
    return without_checkout(prompt, place)


def for_note(note: Event) -> str:
    return f"A note on the card, from {who(note.actor)}:\n{quote(str(note.data.get('text', '')))}"


def for_notes(notes: str) -> str:
    return Template(resource_text("prompts/notes.md")).substitute(notes=notes)


def after_interrupt(notes: str) -> str:
    return Template(resource_text("prompts/interrupted.md")).substitute(notes=notes or "They left no note.")


def for_repair(schema: str, errors: Sequence[str]) -> str:
    numbered = "\n".join(f"{number}. {error}" for number, error in enumerate(errors, 1))
    return Template(resource_text("prompts/repair.md")).substitute(errors=numbered, schema=schema)
