"""What other tools call statuses and priorities. The tables' keys are folded."""

from kanban_desktop.imports.drafts import folded
from kanban_desktop.model.vocabulary import Role

CANCELLED = "cancelled"
_STATUSES: dict[str, str] = {
    Role.BACKLOG: "backlog, open, new, draft, icebox, triage, inbox, idea, ideas, later, someday, 待规划",
    Role.READY: "to do, ready, planned, next, up next, not started, unstarted, selected for development, "
    "reopened, 待办, 未开始",
    Role.IN_PROGRESS: "in progress, doing, started, active, wip, in development, ongoing, 进行中",
    Role.VERIFY: "in review, review, verify, code review, needs review, ready for review, "
    "testing, qa, 待验收",
    Role.DONE: "done, closed, complete, completed, finished, resolved, fixed, "
    "shipped, released, 完成, 已完成",
    CANCELLED: "cancelled, canceled, won't do, won't fix, not planned, duplicate, rejected, 已取消",
}
ROLE_OF = {folded(name): role for role, names in _STATUSES.items() for name in names.split(", ")}
_PRIORITIES = (
    "urgent, critical, highest, blocker, 紧急",
    "high, major, 高",
    "normal, medium, none, no priority, 中",
    "low, minor, 低",
    "lowest, trivial",
)
PRIORITY_OF = {
    folded(name): number
    for number, names in enumerate(_PRIORITIES)
    for name in (*names.split(", "), str(number), f"p{number}")
}
