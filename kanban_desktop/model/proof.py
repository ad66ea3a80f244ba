"""A proof's sentences, for callers that have its text and not its kind. See `work_state.Proof`."""

from kanban_desktop.model import old_marks, work_state
from kanban_desktop.model.vocabulary import ProofKind

FAILED, UNPROVEN, WAITS = work_state.CHECK_FAILED, work_state.NOT_PROVEN, work_state.WAITS_FOR_BASE
NOTHING_BROKE = work_state.NOTHING_BROKE.text


def is_waiting(text: str) -> bool:
    return old_marks.proof_kind(text) is ProofKind.WAITS_FOR_BASE


def state_of(text: str) -> str:
    """Empty before any checks."""
    return old_marks.proof_kind(text).state if text else ""
