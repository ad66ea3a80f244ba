"""Which column of a table fills which field: the guess, and a person's corrections."""

from collections.abc import Mapping, Sequence

from kanban_desktop.imports.drafts import folded, folded_names
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

_JIRA_KEYS = (
    "issue key, work item key, clave de incidencia, chave da item, chave do item, chave da pendência, "
    "clé de ticket, vorgangsschlüssel, ключ проблемы, ключ задачи, 问题关键字, 事务密钥, 課題キー"
)
JIRA_KEYS = folded_names(_JIRA_KEYS)
# For each field, the headings that other tools give it. The earlier one wins.
_USUAL = {
    "title": "title, summary, task name, card name, issue title, task title, subject, name, task, issue, "
    "item, 标题, 名称, 任务, resumen, resumo, résumé, zusammenfassung, тема, 概要, 摘要, 要約",
    "id": f"{_JIRA_KEYS}, issue id, key, id, task id, card id, item id, identifier, number, no, #, 编号",
    "description": "description, card description, body, details, content, desc, notes, 描述, descripción, "
    "descrição, descriptif, beschreibung, описание, 説明",
    "status": "status, state, column, list name, list, section/column, section, stage, 状态, estado, état, "
    "etat, статус, ステータス",
    "priority": "priority, prio, 优先级, prioridad, prioridade, priorité, priorität, приоритет, 優先度",
    "labels": "labels, label, tags, tag, 标签, etiquetas, rótulos, categorias, étiquettes, stichwörter, "
    "метки, ラベル",
    "assignee": "assignee, assignees, assigned to, owner, members, 负责人, persona asignada, responsável, "
    "personne assignée, responsable, bearbeiter, zugewiesene person, исполнитель, 经办人, 担当者",
    "criteria": "acceptance criteria, criteria, checklist, 验收标准, criterios de aceptación, "
    "critérios de aceitação, critérios de aceite, critères d'acceptation, akzeptanzkriterien, "
    "критерии приемки",
    "depends_on": "depends on, dependencies, blocked by, blocked by (dependencies), predecessors, 依赖",
    "parent": "parent, parent issue, parent key, parent id, parent task, 父任务",
    "created": "created, created at, created date, date created, created on, 创建时间, creada, criado, "
    "création, erstellt, создано, 创建日期, 已创建, 作成日",
    "updated": "updated, updated at, updated date, last modified, modified, 更新时间, actualizada, "
    "atualizado(a), atualizado, mise à jour, aktualisiert, обновлено, 已更新, 更新日",
}
_NAMES = {field: folded_names(names) for field, names in _USUAL.items()}
FIELDS = tuple(_USUAL)
KNOWN = frozenset(name for names in _NAMES.values() for name in names)


def is_name_of(field: str, heading: str) -> bool:
    return folded(heading) in _NAMES[field]


def corrections_in(pairs: Sequence[str]) -> dict[str, str]:
    """From `FIELD=HEADING`. No heading leaves the field empty."""
    fields = {name: field for field in FIELDS for name in (*_NAMES[field], folded(field))}
    found = {}
    for name, equals, heading in (pair.partition("=") for pair in pairs):
        if not equals or folded(name) not in fields:
            raise UsageError(
                f"--map takes FIELD=HEADING, not {quoted(name + equals + heading)}. "
                f"The fields are {', '.join(FIELDS)}."
            )
        found[fields[folded(name)]] = heading.strip()
    return found


def mapped(headings: Sequence[str], corrections: Mapping[str, str]) -> dict[str, str]:
    """Field -> heading. A heading that a correction takes is not guessed for another field."""
    by_name = {folded(heading): heading for heading in reversed(headings)}
    found = {}
    for field, wanted in corrections.items():
        if wanted and folded(wanted) not in by_name:
            raise UsageError(
                Message(
                    "There is no heading {heading}. The headings are {headings}.",
                    heading=quoted(wanted),
                    headings=", ".join(headings),
                )
            )
        found[field] = wanted if not wanted or wanted in headings else by_name[folded(wanted)]
    for field in (field for field in FIELDS if field not in corrections):
        fitting = (by_name[name] for name in _NAMES[field] if name in by_name)
        found[field] = next((heading for heading in fitting if heading not in found.values()), "")
    return {field: found[field] for field in FIELDS if found[field]}
