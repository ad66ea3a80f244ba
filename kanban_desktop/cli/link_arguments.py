"""The arguments of `kanban link add`, made from the sources' specs, and the values that they give."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any, assert_never

from kanban_desktop.cli.command_rows import Argument, argument, switch
from kanban_desktop.links.connectors import SPECS
from kanban_desktop.links.link import Link
from kanban_desktop.links.spec import (
    ChoiceOption,
    ConnectorSpec,
    LinkOption,
    ListOption,
    StatesOption,
    SwitchOption,
    TextOption,
)


def _flag(flags: tuple[str, ...], **settings: Any) -> Argument:
    """Its value, None if absent, is kept under the flag itself, which is no other argument's name."""
    return argument(*flags, dest=flags[0], default=None, **settings)


def _arguments_of_field(field: LinkOption) -> Iterator[Argument]:
    match field:
        case TextOption():
            yield _flag(field.flags, metavar=field.metavar, help=field.help)
        case ListOption():
            yield _flag(field.flags, metavar="A,B", help=field.help)
        case SwitchOption():
            usual = "on" if field.default else "off"
            yield _flag(field.flags, action=BooleanOptionalAction, help=f"{field.help}; {usual} at first")
        case ChoiceOption():
            usual = field.choices[0].words[0]
            yield _flag(
                field.flags, metavar=field.metavar, help=f"{field.help}: {field.listed}; {usual} at first"
            )
        case StatesOption():
            for state in field.states:
                text = f"its state's name; else {state.usual_name}"
                yield _flag(state.flags, action="append", metavar="[PROJECT=]STATE", help=text)
        case _:
            assert_never(field)


def _arguments_of(spec: ConnectorSpec) -> Iterator[Argument]:
    for field in spec.fields:
        yield from _arguments_of_field(field)
    if preparation := spec.abilities.preparation:
        yield _flag((preparation.flag,), action="store_true", help=preparation.help)


def of_add() -> Iterator[Argument]:
    usual = ", or ".join(f"{spec.usual_url} for {spec.label}" for spec in SPECS.values())
    yield argument("kind", choices=tuple(SPECS))
    yield argument("--url", help=f"the server; else {usual}")
    yield argument("--name", help="the link's name; else its kind")
    yield argument("--token-env", metavar="VAR", help="read the token from this variable each time")
    yield switch("--token-stdin", "read it now, and keep it in the keyring")
    # Two sources may share a flag, which is then listed under the first.
    listed: set[tuple[str, ...]] = set()
    for spec in SPECS.values():
        for one in _arguments_of(spec):
            if one.names not in listed:
                listed.add(one.names)
                yield one._replace(heading=spec.label)


def _given_states(options: Namespace, field: StatesOption) -> dict[str, str]:
    states = {}
    for state in field.states:
        for typed in getattr(options, state.flags[0]) or ():
            project, _, name = typed.rpartition("=")
            states[f"{project.strip().upper()}:{state.status}".lstrip(":")] = name
    return states


def given_values(options: Namespace, link: Link) -> dict[str, Any]:
    """Of the fields that the command names. A mapping is added to those that the link has."""
    values: dict[str, Any] = {}
    for field in link.spec.fields:
        if isinstance(field, StatesOption):
            if states := _given_states(options, field):
                values[field.key] = link.value_of(field) | states
        elif (typed := getattr(options, field.flags[0])) is not None:
            values[field.key] = typed.split(",") if isinstance(field, ListOption) else typed
    return values


def asks_to_prepare(options: Namespace, spec: ConnectorSpec) -> bool:
    preparation = spec.abilities.preparation
    return bool(preparation and getattr(options, preparation.flag))


def foreign_flags(options: Namespace, spec: ConnectorSpec) -> list[str]:
    """Those that were given, and that only other sources have."""
    own = {one.names[0] for one in _arguments_of(spec)}
    every = dict.fromkeys(one.names[0] for other in SPECS.values() for one in _arguments_of(other))
    return [flag for flag in every if flag not in own and getattr(options, flag) is not None]
