"""What an agent is told."""

from collections.abc import Sequence
from string import Template

from kanban_desktop.bundled import resource_text
from kanban_desktop.loop import reports
from kanban_desktop.model import criteria
from kanban_desktop.model.events import Event, in_force
from kanban_desktop.model.lease import handoffs
from kanban_desktop.model.story import who
from kanban_desktop.ops.queries import Detail

_ACTIVITY_SHOWN = 6000


def _quote(text: str) -> str:
    """An old marker that an agent copies from its prompt must not count as a new one."""
    return "\n".join(f"> {line}" for line in text.split("\n"))


def _answers(events: Sequence[Event]) -> str:
    """All of them, not only those since the last handoff: the next agent starts from nothing."""
    return "\n\n".join(
        "".join(f"Question: {question}\n" for question in event.data.get("questions", ()))
        + f"Answer from {who(event.actor)}: {event.data.get('text', '')}"
        for event in in_force(events)
        if event.type == "answered"
    )


def _card(detail: Detail) -> str:
    card = detail.card
    listed = enumerate(criteria.listed(card.criteria), 1)
    checks = [f"{number}. [{'x' if item.done else ' '}] {item.text}" for number, item in listed]
    latest = [
        f"From {who(event.actor)}:\n{handoff.as_text()}" for event, handoff in handoffs(detail.events)[-1:]
    ]
    parts = {
        "Title": card.title,
        "Description": f"{detail.preamble}\n\n{card.description}".strip(),
        "Acceptance criteria": "\n".join([*checks, criteria.remarks(card.criteria)]).strip(),
        "It builds on": "\n".join(f"{other.id}: {other.title}" for other in detail.needs),
        "Latest handoff": "".join(latest),
        "Answers to earlier questions": _answers(detail.events),
        "Recent Activity": card.activity[-_ACTIVITY_SHOWN:],
    }
    return "\n\n".join(f"{name}:\n{_quote(text)}" for name, text in parts.items() if text)


def _framed(stage: str, detail: Detail, channel: str, *remarks: str) -> str:
    return Template(resource_text("prompts/frame.md")).substitute(
        stage=stage,
        setting="\n\n".join(filter(None, (resource_text(f"prompts/{channel}/setting.md").strip(), *remarks))),
        id=detail.card.id,
        file=f".mwnn/cards/{detail.summary.file}",
        card=_card(detail),
        task=resource_text(f"prompts/{stage}.md").strip(),
        reporting=resource_text(f"prompts/{channel}/{stage}.md").strip(),
    )


def for_stage(stage: str, detail: Detail, interruption: str = "") -> str:
    kept = "You go on from an earlier attempt, whose edits and ticks are still in place."
    return _framed(stage, detail, "report", interruption and f"{kept}\n{_quote(interruption)}")


def for_chat(stage: str, detail: Detail, model: str, thinking: str) -> str:
    wished = ", ".join(
        filter(None, (model and f"the model {model}", thinking and f"thinking level {thinking}"))
    )
    return _framed(stage, detail, "chat", wished and f"This stage is meant to run with {wished}.")


def for_repair(stage: str, errors: Sequence[str]) -> str:
    numbered = "\n".join(f"{number}. {error}" for number, error in enumerate(errors, 1))
    return Template(resource_text("prompts/repair.md")).substitute(
        errors=numbered, schema=reports.schema(stage)
    )
