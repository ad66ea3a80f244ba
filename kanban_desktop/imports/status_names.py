"""What other tools call statuses and priorities. The tables' keys are folded."""

import re

from kanban_desktop.imports.drafts import StatusCategory, folded, folded_names
from kanban_desktop.model.vocabulary import Role

CANCELLED = "cancelled"
_STATUSES: dict[str, str] = {
    Role.BACKLOG: "backlog, product backlog, open, new, draft, icebox, triage, inbox, idea, ideas, later, "
    "someday, abierta, aberto, ouvert, ouverte, offen, открыт, 待规划, 开放",
    Role.READY: "to do, ready, planned, next, up next, next up, not started, unstarted, sprint backlog, "
    "selected for development, things to do, reopened, por hacer, tareas por hacer, a fazer, "
    "tarefas pendentes, itens pendentes, à faire, a faire, rouvert, zu erledigen, aufgaben, da fare, "
    "do zrobienia, сделать, к выполнению, 待办, 未开始, やること, 할 일",
    Role.IN_PROGRESS: "in progress, doing, started, active, wip, work in progress, in development, ongoing, "
    "en curso, en progreso, en proceso, em andamento, fazendo, en cours, in arbeit, in bearbeitung, "
    "in corso, w toku, в работе, 进行中, 处理中, 正在进行, 進行中, 作業中, 진행 중",
    Role.VERIFY: "in review, review, verify, code review, needs review, ready for review, under review, "
    "testing, in testing, qa, in qa, ready for qa, en revisión, em revisão, em análise, en revue, 待验收",
    Role.DONE: "done, closed, complete, completed, finished, resolved, fixed, shipped, released, "
    "listo, hecho, finalizada, cerrada, resuelta, concluído, itens concluídos, feito, terminé, terminé(e), "
    "fini, fermé, fermée, résolu, résolue, fertig, erledigt, geschlossen, fatto, gotowe, готово, выполнено, "
    "закрыт, 完成, 已完成, 已关闭, 已解决, 完了, クローズ, 완료",
    CANCELLED: "cancelled, canceled, won't do, won't fix, not planned, duplicate, rejected, declined, "
    "abandoned, obsolete, withdrawn, cancelada, cancelado, annulé, 已取消, 中止",
}
_ROLE_OF = {name: role for role, names in _STATUSES.items() for name in folded_names(names)}
_CATEGORY_OF_ROLE: dict[str, StatusCategory] = {
    Role.BACKLOG: StatusCategory.UNSTARTED,
    Role.READY: StatusCategory.UNSTARTED,
    Role.IN_PROGRESS: StatusCategory.STARTED,
    Role.VERIFY: StatusCategory.STARTED,
    Role.DONE: StatusCategory.DONE,
    CANCELLED: StatusCategory.CANCELLED,
}
_UNRESOLVED = folded_names(
    "unresolved, sin resolver, não resolvido, non résolu, nicht erledigt, 未解决, 未解決"
)
# Besides the statuses that mean it, these resolutions say that the work was not done.
_NOT_DONE = folded_names(
    "cannot reproduce, can't reproduce, incomplete, invalid, not a bug, not a problem, as designed, "
    "works as designed, works for me, out of scope, no se hará, duplicado, duplicada, "
    "no se puede reproducir, "
    "não será feito, ne sera pas fait, ne sera pas corrigé, doublon, wird nicht erledigt, duplikat, "
    "дубликат, 不修复, 重复, 无法再现"
)
_CHECKING = re.compile(r"(?i)review|revis|verif|\btest|\bqa\b|\buat\b")
_PRIORITIES = (
    "urgent, critical, highest, blocker, immediate, urgente, crítica, critique, bloquant, bloquante, "
    "紧急, 最高",
    "high, major, alta, haute, élevée, majeur, majeure, hoch, высокий, 高",
    "normal, medium, none, no priority, unknown, undefined, unprioritized, not a priority, media, média, "
    "moyenne, mittel, средний, 中",
    "low, minor, baja, baixa, basse, faible, mineur, mineure, niedrig, низкий, 低",
    "lowest, trivial, triviale, 最低",
)
_PRIORITY_OF = {
    name: number
    for number, names in enumerate(_PRIORITIES)
    for name in (*folded_names(names), str(number), f"p{number}")
}


def role_of(status: str) -> str:
    """A Role, or CANCELLED. Empty if it is not known. A remark may follow the name: “Done (March)”."""
    if role := _ROLE_OF.get(folded(status)):
        return role
    first, *remarks = (_ROLE_OF.get(folded(part), "") for part in re.split(r"[(\[/:]| [-–—] ", status))
    return CANCELLED if first == Role.DONE and CANCELLED in remarks else first


def category_named(name: str) -> StatusCategory | None:
    return _CATEGORY_OF_ROLE.get(role_of(name))


def is_open(status: str) -> bool:
    return category_named(status) in (StatusCategory.UNSTARTED, StatusCategory.STARTED)


def outcome_of(resolution: str) -> StatusCategory | None:
    if not resolution or folded(resolution) in _UNRESOLVED:
        return None
    is_dropped = folded(resolution) in _NOT_DONE or role_of(resolution) == CANCELLED
    return StatusCategory.CANCELLED if is_dropped else StatusCategory.DONE


def role_within(status: str, category: StatusCategory | None) -> str:
    """The category says whether the work is over. The status's name says where it stands within that."""
    role = role_of(status)
    if category is StatusCategory.CANCELLED or (category is StatusCategory.DONE and role == CANCELLED):
        return CANCELLED
    if category is StatusCategory.DONE:
        return Role.DONE
    if category is None or is_open(status):
        return role
    if category is StatusCategory.STARTED:
        return Role.VERIFY if _CHECKING.search(status) else Role.IN_PROGRESS
    return Role.BACKLOG


def priority_of(name: str) -> int | None:
    """In “P2 - High” the word counts, since sites number from 0 or from 1."""
    numbered = re.fullmatch(r"(?i)\W*(p?\d)\b\W*(.*)", name)
    names = (name, numbered[2], numbered[1]) if numbered else (name,)
    return next((_PRIORITY_OF[folded(one)] for one in names if folded(one) in _PRIORITY_OF), None)
