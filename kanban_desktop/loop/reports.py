"""What an agent must say at the end of each stage, checked strictly."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from kanban_desktop.model import activity, criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import block, printable
from kanban_desktop.model.vocabulary import (
    Stage,
    VerifierVerdict,
)

_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL | re.IGNORECASE)
MAX_REPORT_CHARACTERS = 200_000


def _cleaned(text: str, info: ValidationInfo) -> str:
    if not (text := block(printable(text)).strip()):
        raise ValueError("must not be empty")
    return str(info.context["redact"](text)) if info.context else text


Text = Annotated[str, AfterValidator(_cleaned)]
Few = Annotated[list[Text], Field(max_length=5)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class DefinitionReport(_Strict):
    description: Text
    acceptance_criteria: Annotated[list[Text], Field(min_length=1)]


class TriageReport(_Strict):
    assignee: Literal["ai", "human"]
    reason: Text


class ReportLink(_Strict):
    title: Text
    url: Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(_cleaned)]


class CriterionTests(_Strict):
    criterion: Annotated[int, Field(ge=1)]
    tests: Annotated[list[Text], Field(max_length=20)]


def _past_the_last(numbers: Iterable[int], info: ValidationInfo) -> str:
    if info.context and max(numbers, default=0) > info.context["criteria"]:
        return f"the card has {info.context['criteria']} criteria, numbered from 1"
    return ""


class ImplementationReport(_Strict):
    decision: Literal["completed", "blocked", "uncertain"]
    completed_steps: Annotated[list[Text], Field(min_length=1, max_length=5)]
    solution_summary: Text = ""
    evidence: Few = []
    blocker_resolve_requests: Few = []
    clarification_questions: Few = []
    links: Annotated[list[ReportLink], Field(max_length=5)] = []
    # None if the agent did not say.
    criteria_met: list[Annotated[int, Field(ge=1)]] | None = None
    criteria_tests: list[CriterionTests] = []
    next_steps: Few = []

    @model_validator(mode="after")
    def _fits_the_decision(self, info: ValidationInfo) -> Self:
        needed_by = {
            "solution_summary": "completed",
            "evidence": "completed",
            "blocker_resolve_requests": "blocked",
            "clarification_questions": "uncertain",
        }
        errors = [
            f"{name}: {'is required' if decision == self.decision else 'must be left out'} "
            f"when decision is {self.decision}"
            for name, decision in needed_by.items()
            if bool(getattr(self, name)) != (decision == self.decision)
        ]
        numbers = {
            "criteria_met": self.criteria_met or (),
            "criteria_tests": [one.criterion for one in self.criteria_tests],
        }
        errors += [
            f"{name}: {why}" for name, given in numbers.items() if (why := _past_the_last(given, info))
        ]
        if errors:
            raise ValueError("\n".join(errors))
        return self

    def account(self) -> str:
        lists = {
            Message("Steps"): self.completed_steps,
            Message("Evidence, by the agent's account"): self.evidence,
            Message("Next"): self.next_steps,
            Message("Links"): [f"{link.title}: {link.url}" for link in self.links],
        }
        parts = [
            joined(":\n", [name, joined("\n", ("- " + item for item in items))])
            for name, items in lists.items()
            if items
        ]
        return joined("\n\n", [self.solution_summary, *parts])


# Not the enum, so that the schema which an agent is given lists the words in place.
Verdict = Literal["pass", "fail", "human"]


class CriterionVerdict(_Strict):
    """The reason comes first, so that a model thinks before it decides."""

    criterion: Annotated[int, Field(ge=1)]
    reason: Text
    verdict: Verdict

    @property
    def is_met(self) -> bool:
        return VerifierVerdict(self.verdict) is VerifierVerdict.PASS


class Shortcuts(_Strict):
    """Special-cased answers and stubs."""

    reason: Text
    found: bool


class VerificationReport(_Strict):
    criteria: list[CriterionVerdict] = []
    shortcuts: Shortcuts | None = None
    reason: Text
    verdict: Verdict

    @model_validator(mode="after")
    def _covers_the_criteria(self, info: ValidationInfo) -> Self:
        numbers = {one.criterion for one in self.criteria}
        if why := _past_the_last(numbers, info):
            raise ValueError(f"criteria: {why}")
        if numbers and info.context and len(numbers) < info.context["criteria"]:
            raise ValueError(f"criteria: give one entry for each of the {info.context['criteria']} criteria")
        return self

    @property
    def outcome(self) -> VerifierVerdict:
        """The worst of all that it says."""
        verdicts = {VerifierVerdict(one.verdict) for one in self.criteria} | {VerifierVerdict(self.verdict)}
        if VerifierVerdict.FAIL in verdicts or (self.shortcuts and self.shortcuts.found):
            return VerifierVerdict.FAIL
        return VerifierVerdict.HUMAN if VerifierVerdict.HUMAN in verdicts else VerifierVerdict.PASS

    def account(self) -> str:
        against: list[str] = [
            Message("Criterion {criterion}: {reason}", criterion=one.criterion, reason=one.reason)
            for one in self.criteria
            if not one.is_met
        ]
        if self.shortcuts and self.shortcuts.found:
            against.append(self.shortcuts.reason)
        says_pass = VerifierVerdict(self.verdict) is VerifierVerdict.PASS
        return joined("\n\n", [*against, self.reason] if says_pass else [self.reason, *against])


Report = DefinitionReport | TriageReport | ImplementationReport | VerificationReport
_OF_STAGE: dict[str, type[Report]] = {
    Stage.DEFINITION: DefinitionReport,
    Stage.TRIAGE: TriageReport,
    Stage.IMPLEMENTATION: ImplementationReport,
    Stage.VERIFICATION: VerificationReport,
}


class ReportError(Exception):
    def __init__(self, errors: list[str]) -> None:
        super().__init__("; ".join(errors))
        self.errors = errors


def restored(stage: str, values: dict[str, Any]) -> Report:
    """From `model_dump`. It was checked when it arrived."""
    lists: dict[str, type[_Strict]] = {
        "links": ReportLink,
        "criteria_tests": CriterionTests,
        "criteria": CriterionVerdict,
    }
    parts: dict[str, Any] = {
        name: [part.model_construct(**one) for one in values[name]]
        for name, part in lists.items()
        if name in values
    }
    if values.get("shortcuts"):
        parts["shortcuts"] = Shortcuts.model_construct(**values["shortcuts"])
    return _OF_STAGE[stage].model_construct(**values | parts)


def schema(stage: str) -> str:
    return json.dumps(_OF_STAGE[stage].model_json_schema())


def _described(error: Any) -> list[str]:
    message = str(error["msg"]).removeprefix("Value error, ")
    if not error["loc"] and error["type"] == "value_error":
        return message.split("\n")
    return [f"{'.'.join(map(str, error['loc'])) or 'report'}: {message}"]


def parse(stage: str, answer: str, card: Card, redact: Callable[[str], str]) -> Report:
    if not (answer := answer.strip()):
        raise ReportError(["report: there was no final message"])
    if len(answer) > MAX_REPORT_CHARACTERS:
        raise ReportError([f"report: it is over the limit of {MAX_REPORT_CHARACTERS:,} characters"])
    fenced = _FENCED.fullmatch(answer)
    context = {"redact": redact, "criteria": len(criteria.listed(card.criteria))}
    try:
        return _OF_STAGE[stage].model_validate_json(
            printable(fenced[1] if fenced else answer), context=context
        )
    except ValidationError as invalid:
        raise ReportError(
            [redact(line) for error in invalid.errors() for line in _described(error)]
        ) from None


def left_on_card(stage: str, before: Card, after: Card) -> Report | None:
    """The report that the agent's own edits to the card amount to, as MWNN Kanban has it."""
    if stage == Stage.DEFINITION:
        # The card has it all already, so nothing is taken from the report.
        return (
            DefinitionReport.model_construct(description="", acceptance_criteria=[])
            if after.defined
            else None
        )
    if stage == Stage.TRIAGE:
        kind = after.assignee and after.assignee.kind
        return (
            TriageReport.model_construct(assignee=str(kind), reason=Message("Set on the card."))
            if kind
            else None
        )
    marker = activity.new_marker(
        before.activity, after.activity, "VERIFY" if stage == Stage.VERIFICATION else "STATUS"
    )
    if not marker:
        return None
    reason = printable(marker.reason).strip() or Message("The agent gave no reason in Activity.")
    if stage == Stage.VERIFICATION:
        report = VerificationReport.model_validate({"verdict": marker.word, "reason": reason})
        # Validation makes a plain str of a message.
        return report.model_copy(update={"reason": reason}) if isinstance(reason, Message) else report
    if marker.word == "done":
        summary = marker.reason or Message("Reported in Activity.")
        return ImplementationReport.model_construct(
            decision="completed", completed_steps=[], solution_summary=summary
        )
    return ImplementationReport.model_construct(
        decision="blocked", completed_steps=[Message("See Activity.")], blocker_resolve_requests=[reason]
    )
