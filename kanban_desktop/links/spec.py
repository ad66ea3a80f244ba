"""What a source of tickets says of itself. The form, the menus and the commands are made from it.

The first paint reads the specs, so a spec imports its connector only when that is asked for.
"""

import pkgutil
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

if TYPE_CHECKING:
    from kanban_desktop.links.ticket import Connector


@dataclass(frozen=True, kw_only=True)
class _Option:
    # Its name in the link's file, and for `Link.value_of`.
    key: str
    # `label` is the form's, and `help` the command's.
    label: str
    flags: tuple[str, ...]
    help: str


@dataclass(frozen=True, kw_only=True)
class TextOption(_Option):
    metavar: str
    hint: str = ""
    # It says where the link leads, as the address does, so it cannot be changed later.
    is_fixed: bool = False
    # What a value must match, and what is said if it does not.
    pattern: str = ".*"
    refusal: str = ""
    default: str = ""

    def checked(self, value: str) -> str:
        if not re.fullmatch(self.pattern, value := value.strip(), re.DOTALL):
            raise UsageError(self.refusal)
        return value


@dataclass(frozen=True, kw_only=True)
class ListOption(_Option):
    """Typed with commas between its items."""

    hint: str = ""
    # What each item must match. `refusal` is given the one that does not.
    pattern: str = ".*"
    refusal: Callable[[str], str] = str

    @property
    def default(self) -> list[str]:
        return []

    def checked(self, value: list[str]) -> list[str]:
        items = [item.strip() for item in value if item.strip()]
        for item in items:
            if not re.fullmatch(self.pattern, item, re.DOTALL):
                raise UsageError(self.refusal(quoted(item)))
        return items


@dataclass(frozen=True, kw_only=True)
class SwitchOption(_Option):
    """Each flag has a `--no-` form too."""

    default: bool = False

    def checked(self, value: bool) -> bool:
        return value


class Choice(NamedTuple):
    value: str
    label: str
    # What may be typed for it, in small letters and with `-` for a space. Help shows the first.
    words: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ChoiceOption(_Option):
    metavar: str
    # The first is the default.
    choices: tuple[Choice, ...]

    @property
    def default(self) -> str:
        return self.choices[0].value

    @property
    def listed(self) -> str:
        return ", ".join(choice.words[0] for choice in self.choices)

    def checked(self, value: str) -> str:
        word = re.sub(r"[\s_]+", "-", value.strip().casefold())
        for choice in self.choices:
            if value == choice.value or word in choice.words:
                return choice.value
        raise UsageError(
            Message(
                "{flag} is one of {choices}, not {value}.",
                flag=self.flags[0],
                choices=self.listed,
                value=quoted(value),
            )
        )


class MappedState(NamedTuple):
    status: str
    label: str
    flags: tuple[str, ...]
    usual_name: str


@dataclass(frozen=True, kw_only=True)
class StatesOption:
    """The source's names for a card's statuses, under "todo" for all projects and "GAR:todo" for one."""

    key: str
    states: tuple[MappedState, ...]

    @property
    def default(self) -> dict[str, str]:
        return {}

    def checked(self, value: Mapping[str, str]) -> dict[str, str]:
        """An empty name takes a mapping away."""
        return {key: name.strip() for key, name in value.items() if name.strip()}


LinkOption = TextOption | ListOption | SwitchOption | ChoiceOption | StatesOption


@dataclass(frozen=True, kw_only=True)
class TokenAuth:
    # The variable that is used if it is set, and no other is named.
    variable: str
    header: str
    # What precedes the token in the header, such as "Bearer ".
    prefix: str = ""
    is_required: bool = True
    # What the form says when a required token is left out.
    where_to_get: str = Message("This link needs a token.")

    def headers(self, token: str) -> dict[str, str]:
        return {self.header: self.prefix + token} if token else {}


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """The words for `Connector.prepare`, which finds what the source lacks, and may create it."""

    flag: str
    help: str
    label: str
    # Given the names of what is lacking.
    missing: Callable[[str], str]
    # What to do about it: in the command, and in the form, given its button's text.
    command_advice: str
    form_advice: Callable[[str], str]


@dataclass(frozen=True, kw_only=True)
class Abilities:
    preparation: Preparation | None = None
    # Its connector has `related`.
    finds_related: bool = False
    # Its tickets have a `url`.
    has_web_pages: bool = False
    # Whether a ticket may go to a place that `Connector.places` does not list, which that creates.
    # It is given the link's value for each of the spec's fields.
    creates_places: Callable[[Mapping[str, Any]], bool] = lambda _values: False


@dataclass(frozen=True, kw_only=True)
class ConnectorSpec:
    # As it is typed and stored. Cards' ids are made from it, so it never changes.
    kind: str
    label: str
    about: str
    usual_url: str
    # A variable that holds another usual address.
    url_variable: str = ""
    # The connector adds it to the address, so it is taken off one that is pasted with it.
    api_path: str = ""
    auth: TokenAuth
    fields: tuple[LinkOption, ...] = ()
    abilities: Abilities = Abilities()
    # As "module:Class". The class is called with the link, its `LinkHttp` and its `SyncState`.
    connector: str

    def load_connector(self) -> type["Connector"]:
        found: type[Connector] = pkgutil.resolve_name(self.connector)
        return found

    @property
    def fixed_fields(self) -> list[TextOption]:
        return [field for field in self.fields if isinstance(field, TextOption) and field.is_fixed]

    @property
    def defaults(self) -> dict[str, Any]:
        return {field.key: field.default for field in self.fields}
