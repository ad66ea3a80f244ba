"""What is particular to Jira's CSV export, from Cloud or Data Center, in the exporter's language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import groupby, pairwise

from kanban_desktop.imports import column_mapping, dates, described_criteria, jira_markup, status_names
from kanban_desktop.imports.card_ids import plain_key
from kanban_desktop.imports.drafts import CardDraft, DraftNote, StatusCategory, folded, folded_names
from kanban_desktop.imports.source_table import Cell, SourceTable, criteria_in, items
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, some

_TYPE = folded_names("issue type, work type")
_NUMBER = folded_names(
    "issue id, work item id, id de la incidencia, id da item, id do item, id de ticket, vorgangs-id, "
    "идентификатор проблемы, идентификатор задачи, 问题id, 事务id, 課題 id"
)
# The nearest first: a sub-task can name its story's epic too.
_PARENTS = folded_names(
    "parent key, clave principal, chave pai, clé parent, parent, principal, pai, parent id, 父级, 父级 id, "
    "custom field (epic link), epic link, campo personalizado (epic link), "
    "campo personalizado (enlace de epic), champs personnalisés (epic link), "
    "champs personnalisés (lien d'epic), 自定义字段(epic link), 自定义字段(史诗链接), "
    "custom field (parent link), parent link"
)
_EPIC_NAME = folded_names("custom field (epic name), epic name")
_CATEGORY = folded_names(
    "status category, categoría de estado, categoria do status, catégorie d'état, statuskategorie, "
    "категория статуса, 状态类别"
)
_RESOLUTION = folded_names(
    "resolution, resolución, resolução, résolution, lösung, решение, 解决结果, 解決状況"
)
_COMMENT = folded_names(
    "comment, comments, comentario, comentário, commentaire, kommentar, комментарий, 评论"
)
_ENVIRONMENT = folded_names("environment, entorno, ambiente, environnement, umgebung, окружение, 环境")
# The same on every row, or of use only to Jira.
_BOOKKEEPING = re.compile(
    r"(?i)project (?:key|type|lead|description|url)|Σ|last viewed|work ratio|status category|parent summary"
    r"|custom field \((?:\[chart\]|development\)|(?:issue|epic) colou?r\))"
)
_ACCOUNT = re.compile(r"(?:\w{2,6}:)*(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}:?)+|[0-9a-f]{24}")
# An empty value, a Java object's name, or a rank.
_INTERNAL = re.compile(r"0|\{\}|com\.atlassian\.\S+@\w+|\d\|[0-9a-z]+:[0-9a-z]*")
_CUSTOM_FIELD = re.compile(
    r"(?i)(?:custom field|campo personalizado|champs? personnalisés?|自定义字段) ?[(（](.+)[)）]"
)
_LINK = re.compile(r"(?P<words>[^(（]+)[(（](?P<type>.+)[)）]")
_LINK_WORD = re.compile(r"(?i)link|enlace|lien|verknüpfung|связь|链接|リンク")
_INWARD = re.compile(r"(?i)inward|intern[ao]|entrant|entrada|eingehend|входящ|链入|向内|内向")
_OUTWARD = re.compile(r"(?i)outward|saliente|extern[ao]|saída|sortant|ausgehend|исходящ|链出|向外|外向")
# Types of link whose outward end is the work that comes first.
_BLOCKS = folded_names(
    "blocks, blocker, blocking, bloquea, bloqueia, bloque, blockiert, 阻塞, "
    "gantt end to start, gantt: finish-start, finish to start"
)
_DEPENDS = re.compile(r"(?i)depend|dépend|block|predecessor|require")
# The last row of an export for Excel.
_FOOTER = re.compile(r"(?i)generated at .* using jira")
_STAMPED = re.compile(r"(?P<when>[^;\n]{6,40});(?P<who>[^;\n]{0,200});(?P<text>.*)", re.DOTALL)
_FILE = re.compile(r"(?P<name>[^\n]+);(?P<address>(?:https?|file)://[^\n;]+)")


class _Link(Enum):
    BLOCKED_BY = auto()
    BLOCKS = auto()
    # It sounds like a dependency, but each site chooses which end waits.
    UNCLEAR = auto()


def is_export(headings: Sequence[str]) -> bool:
    names = set(map(folded, headings))
    has_key = not names.isdisjoint(column_mapping.JIRA_KEYS)
    return has_key or ("summary" in names and not names.isdisjoint(_TYPE))


def is_footer(row: list[str]) -> bool:
    return len(row) == 1 and bool(_FOOTER.match(row[0]))


@cache
def _link_in(heading: str) -> _Link | None:
    if not ((found := _LINK.fullmatch(heading)) and _LINK_WORD.search(found["words"])):
        return None
    if folded(found["type"]) in _BLOCKS and _INWARD.search(found["words"]):
        return _Link.BLOCKED_BY
    if folded(found["type"]) in _BLOCKS and _OUTWARD.search(found["words"]):
        return _Link.BLOCKS
    return _Link.UNCLEAR if _DEPENDS.search(found["type"]) else None


def guesses(headings: Sequence[str]) -> dict[str, str]:
    """Field -> heading, where Jira's is none of the usual ones."""
    by_name = {folded(heading): heading for heading in headings}
    custom = ((heading, _CUSTOM_FIELD.fullmatch(heading)) for heading in headings)
    found = {
        "parent": (by_name[name] for name in _PARENTS if name in by_name),
        "depends_on": (heading for heading in headings if _link_in(heading) is _Link.BLOCKED_BY),
        "criteria": (
            heading for heading, name in custom if name and column_mapping.is_name_of("criteria", name[1])
        ),
    }
    return {field: heading for field, fitting in found.items() if (heading := next(fitting, ""))}


def _people(table: SourceTable) -> dict[str, str]:
    """Account id -> name. A comment has only the id, but each column of names is followed by ids."""
    runs = [list(run) for _, run in groupby(range(len(table.headings)), table.headings.__getitem__)]
    pairs = [
        pair
        for names, ids in pairwise(runs)
        if len(names) == len(ids) and re.search(r"(?i)(?<![a-z])id(?![a-z])", table.headings[ids[0]])
        for pair in zip(names, ids, strict=True)
    ]
    return {
        row[account]: row[name]
        for row in table.rows
        for name, account in pairs
        if account < len(row) and row[name] and _ACCOUNT.fullmatch(row[account])
    }


def _stamped(text: str) -> re.Match[str] | None:
    """Comments and attachments begin `date;author;`, whatever their heading's language."""
    return found if (found := _STAMPED.fullmatch(text)) and dates.is_date(found["when"]) else None


def _ungrouped(name: str) -> str:
    """A spreadsheet may have saved the id 10001 as 10,001."""
    return re.sub(r"\D", "", name) if re.fullmatch(r"\d{1,3}(?:[,.'\s]\d{3})+", name) else name


def _aliases(table: SourceTable, row: list[str]) -> list[str]:
    """A parent is named by its numeric id, and an epic sometimes by its short name."""
    return [_ungrouped(alias) for names in (_EPIC_NAME, _NUMBER) if (alias := table.under(row, *names))]


class JiraReader:
    def __init__(self, table: SourceTable) -> None:
        self._table, self._people = table, _people(table)
        self._key_of = {
            plain_key(alias): key
            for row in table.rows
            if (key := table.field(row, "id"))
            for alias in _aliases(table, row)
        }
        self._key_of |= {
            plain_key(key): table.field(row, "id")
            for row in table.rows
            if (key := table.under(row, *column_mapping.JIRA_KEYS))
        }
        # Key -> the keys of the issues that say they block it.
        self._blockers: dict[str, list[str]] = defaultdict(list)
        self._unclear: dict[str, None] = {}

    def _key(self, name: str) -> str:
        return self._key_of.get(plain_key(name := _ungrouped(name))) or name

    def _category(self, row: list[str]) -> StatusCategory | None:
        category = status_names.category_named(self._table.under(row, *_CATEGORY))
        outcome = status_names.outcome_of(self._table.under(row, *_RESOLUTION))
        if category is StatusCategory.DONE:
            return outcome or category
        # A reopened issue can keep its resolution.
        return category or (None if status_names.is_open(self._table.field(row, "status")) else outcome)

    def _take_link(self, draft: CardDraft, cell: Cell) -> bool:
        """Whether it is now a dependency in this import, and so needs no line in Activity."""
        link = _link_in(cell.heading)
        if self._table.corrections.get("depends_on") == "":
            return False
        if link is _Link.UNCLEAR and "depends_on" not in self._table.corrections:
            self._unclear[cell.heading] = None
        elif link is _Link.BLOCKED_BY:
            draft.needs += items(cell.text)
        elif link is _Link.BLOCKS and draft.key:
            for name in items(cell.text):
                self._blockers[plain_key(self._key(name))].append(draft.key)
                if plain_key(name) not in self._key_of:
                    draft.blocks.append(name)
        return link is _Link.BLOCKED_BY

    def _comment(self, cell: Cell, stamp: re.Match[str] | None, files: dict[str, str]) -> DraftNote:
        text = jira_markup.to_markdown(stamp["text"] if stamp else cell.text, self._people, files)
        if not stamp:
            return DraftNote(Message("Comment"), text)
        who, when = self._people.get(stamp["who"], stamp["who"]), self._table.dates.iso(stamp["when"])
        heading = Message("Comment by {who}", who=who) if who else Message("Comment")
        return DraftNote(heading, text, when) if when else DraftNote(f"{heading}, {stamp['when']}", text)

    def _take_rest(self, draft: CardDraft, row: list[str]) -> dict[str, str]:
        """It gives the address of each attachment's name."""
        files, comments = {}, []
        extras: dict[str, list[str]] = defaultdict(list)
        for cell in self._table.rest(row):
            stamp, name = _stamped(cell.text), folded(cell.heading)
            file = _FILE.fullmatch(stamp["text"]) if stamp and name not in _COMMENT else None
            if file:
                draft.links.append((file["name"], file["address"]))
                files[file["name"]] = file["address"]
            elif stamp or name in _COMMENT:
                comments.append((cell, stamp))
            elif not (
                self._take_link(draft, cell)
                or (name in _PARENTS and self._key(cell.text) == draft.parent)
                or _BOOKKEEPING.match(cell.heading)
                or _ACCOUNT.fullmatch(cell.text)
                or _INTERNAL.fullmatch(cell.text)
            ):
                is_prose = "\n" in cell.text or name in _ENVIRONMENT
                text = jira_markup.to_markdown(cell.text, self._people, files) if is_prose else cell.text
                extras[_CUSTOM_FIELD.sub(r"\1", cell.heading)].append(text)
        draft.notes = [self._comment(cell, stamp, files) for cell, stamp in comments]
        draft.extras += [(name, ", ".join(values)) for name, values in extras.items()]
        return files

    def _draft(self, row: list[str]) -> CardDraft:
        table, draft = self._table, self._table.draft(row)
        draft.category, draft.aliases = self._category(row), _aliases(table, row)
        if draft.category is StatusCategory.CANCELLED:
            draft.cancelled_as = table.under(row, *_RESOLUTION)
        draft.parent = self._key(
            draft.parent if "parent" in table.corrections else table.under(row, *_PARENTS) or draft.parent
        )
        files = self._take_rest(draft, row)
        draft.description = jira_markup.to_markdown(draft.description, self._people, files)
        draft.criteria = criteria_in(
            jira_markup.to_markdown(table.field(row, "criteria"), self._people, files)
        )
        described_criteria.take(draft)
        return draft

    def _is_total(self, row: list[str]) -> bool:
        """What a spreadsheet adds under the issues."""
        is_keyless = "id" in self._table.mapping and not self._table.field(row, "id")
        return is_keyless and row is self._table.rows[-1] and folded(row[0]) in ("total", "grandtotal")

    def drafts(self) -> list[CardDraft]:
        drafts = [self._draft(row) for row in self._table.rows if not self._is_total(row)]
        for draft in drafts:
            # Data Center writes a link only at its outward end, and Cloud at both.
            needs = [*map(self._key, draft.needs), *self._blockers.get(plain_key(draft.key), ())]
            draft.needs = list(dict.fromkeys(needs))
        return drafts

    def warnings(self) -> Iterator[str]:
        if self._unclear:
            yield Message(
                "The export does not say which end of {headings} waits, so those links stay in Activity. "
                "To make dependencies of one, choose it for “Depends on”: --map depends_on=HEADING.",
                headings=some([quoted(heading) for heading in self._unclear]),
            )
