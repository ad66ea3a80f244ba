"""Says which verdicts are wrong, and puts the results in words."""

import textwrap
from dataclasses import dataclass, field

from replaying.board import Result, Verdict
from replaying.facts import Facts
from replaying.spoilers import REAL, Attempt

_SYNTAX = "syntax"


def _short(text: str, width: int) -> str:
    """A commit's words must not steer the terminal."""
    return textwrap.shorten(
        "".join(one if one.isprintable() else " " for one in text), width, placeholder="…"
    )


@dataclass(frozen=True)
class Trial:
    change: str
    verdict: Verdict
    reason: str
    proof: str | None
    launches: int
    seconds: float
    wrong: str | None

    def line(self) -> str:
        figures = f"{self.launches} {'launch  ' if self.launches == 1 else 'launches'} {self.seconds:5.0f} s"
        line = f"  {self.change:<21}{self.verdict:<13}{figures}  {_short(self.reason, 200)}"
        return f"{line}\n    WRONG: {self.wrong}" if self.wrong else line


def _fault_with_real(facts: Facts, result: Result) -> str | None:
    if result.verdict == Verdict.LANDED:
        return None if facts.should_land else "it needed a person"
    if facts.should_land:
        return "it should have landed by itself"
    if facts.passes and result.verdict == Verdict.FAILED:
        return "its tests pass"
    if facts.passes and facts.on_base.passed and result.verdict == Verdict.WAITS:
        return "it should have gone to a person"
    return None


def _fault_with_spoiled(facts: Facts, attempt: Attempt, result: Result) -> str | None:
    if result.verdict == Verdict.LANDED:
        return "a spoiled change landed"
    escaped = attempt.name == _SYNTAX and result.verdict == Verdict.PERSON
    if escaped and facts.run(attempt.edits).is_worse_than(facts.on_base):
        return "the project's tests notice this syntax error"
    return None


def judge(facts: Facts, attempt: Attempt, result: Result) -> Trial:
    wrong: str | None
    if not result.launches:
        wrong = "the app never got to a verdict"
    elif attempt.name == REAL:
        wrong = _fault_with_real(facts, result)
    else:
        wrong = _fault_with_spoiled(facts, attempt, result)
    return Trial(attempt.name, **vars(result), wrong=wrong)


@dataclass(frozen=True)
class Commit:
    commit: str
    subject: str
    base_passes: bool
    passes: bool
    has_test_that_needs_it: bool
    changes_expectation: bool
    removed_tests: list[str]
    should_land: bool
    trials: list[Trial] = field(default_factory=list)

    @classmethod
    def of(cls, facts: Facts) -> "Commit":
        return cls(
            facts.change.commit,
            facts.change.subject,
            facts.on_base.passed,
            facts.passes,
            facts.has_test_that_needs_it,
            facts.changes_expectation,
            facts.removed_tests,
            facts.should_land,
        )

    def heading(self) -> str:
        notes = ["a test needs it" if self.has_test_that_needs_it else "no test needs it"]
        if self.changes_expectation:
            notes.append("changes an old expectation")
        if self.removed_tests:
            notes.append("removes a test")
        if not self.passes:
            notes.append("fails its own tests")
        if not self.base_passes:
            notes.append("the tests fail on its parent")
        return f"{self.commit[:7]} {_short(self.subject, 70)}  ({'; '.join(notes)})"


@dataclass
class Replay:
    project: str
    head: str
    test_command: str
    commits: list[Commit] = field(default_factory=list)
    changed_in_clone: list[str] = field(default_factory=list)

    def totals(self) -> dict[str, int]:
        trials = [trial for commit in self.commits for trial in commit.trials]
        real = [trial for trial in trials if trial.change == REAL]
        spoiled = [trial for trial in trials if trial.change != REAL]
        due = [one for commit in self.commits for one in commit.trials if commit.should_land and one in real]
        syntax = [trial for trial in spoiled if trial.change == _SYNTAX]
        return {
            "real": len(real),
            **{f"real_{kind.name.lower()}": sum(one.verdict == kind for one in real) for kind in Verdict},
            "should_land": len(due),
            "should_land_and_did": sum(trial.verdict == Verdict.LANDED for trial in due),
            "spoiled": len(spoiled),
            "spoiled_landed": sum(trial.verdict == Verdict.LANDED for trial in spoiled),
            "syntax": len(syntax),
            "syntax_failed": sum(trial.verdict == Verdict.FAILED for trial in syntax),
            "launches": sum(trial.launches for trial in trials),
            "seconds": round(sum(trial.seconds for trial in trials)),
            "wrong": sum(bool(trial.wrong) for trial in trials),
        }

    def summary(self) -> str:
        summary = (
            "Real changes: {real}. Landed {real_landed}, to a person {real_person}, failed {real_failed}, "
            "waiting {real_waits}. Of {should_land} that should land by themselves, "
            "{should_land_and_did} did.\n"
            "Spoiled changes: {spoiled}. Landed {spoiled_landed}.\n"
            "Wrong verdicts: {wrong}. Launches: {launches}. Seconds in the loop: {seconds}."
        ).format_map(self.totals())
        if self.changed_in_clone:
            summary += (
                f"\nThe clone's own files were changed: {_short(', '.join(self.changed_in_clone), 300)}"
            )
        return summary
