"""The app's own words, as values that the window can translate. Anybody else's are a plain str."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any

PLACEHOLDER = re.compile(r"\{([a-z_0-9]+)\}")


def _filled(template: str, values: Mapping[str, str]) -> str:
    # Not `str.format`, which could be made to do more than fill in: templates are also read from journals.
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template) if values else template


class Message(str):
    """As a str it is the English, which commands print and files hold.

    `+`, `format` and `joined` keep the template. An f-string or any other method gives a plain str, which is
    shown in English.
    """

    __slots__ = ("template", "values")

    template: str
    values: dict[str, str]

    def __new__(cls, template: str, /, **values: object) -> "Message":
        # `str()` of an error gives the Message that it was raised with.
        texts = {name: str(value) for name, value in values.items()} if values else {}
        message = str.__new__(cls, _filled(template, texts) if texts else template)
        message.template, message.values = str.__str__(template), texts
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, str]]:
        return (self.template,), self.values

    def __str__(self) -> str:
        return self

    def __add__(self, other: str) -> "Message":
        return Message("{first}{second}", first=self, second=other)

    def __radd__(self, other: str) -> "Message":
        return Message("{first}{second}", first=other, second=self)

    def format(self, **values: object) -> "Message":  # type: ignore[override]
        return Message(self.template, **(self.values | values))

    def rendered(self, translation_of: Callable[[str], str]) -> str:
        texts = {
            name: value.rendered(translation_of) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return _filled(translation_of(self.template), texts)


def english(text: str) -> str:
    """As a plain str, without the templates and values that a Message keeps for its translation."""
    return str.__str__(text)


def joined(separator: str, parts: Iterable[str]) -> str:
    """Like `separator.join`, but it leaves out empty parts, and keeps the messages among them."""
    kept = [part for part in parts if part]
    if len(kept) == 1:
        return kept[0]
    if not kept or not any(isinstance(part, Message) for part in (separator, *kept)):
        return separator.join(kept)
    values = {f"part{place}": part for place, part in enumerate(kept)}
    template = "{separator}".join(f"{{{name}}}" for name in values)
    return Message(template, separator=separator, **values)


def to_json(text: str) -> Any:
    """A plain str stays one, and a Message becomes `[template, values]`."""
    if not isinstance(text, Message):
        return text
    return [text.template, {name: to_json(value) for name, value in text.values.items()}]


def from_json(stored: Any) -> str:
    """Raises TypeError or ValueError for what `to_json` cannot have made."""
    if isinstance(stored, str):
        return stored
    template, values = stored
    if not isinstance(template, str) or not isinstance(values, dict):
        raise TypeError("That is no message.")
    return Message(template, **{name: from_json(value) for name, value in values.items()})


def _messages_in(value: Any) -> Iterator[Message]:
    if isinstance(value, Message):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _messages_in(item)


def templates_of(value: Any) -> list[Any]:
    """JSON to store beside a JSON value, from which `with_templates` makes its messages again."""
    return [to_json(message) for message in dict.fromkeys(_messages_in(value))]


def with_templates(value: Any, templates: Iterable[Any]) -> Any:
    """A text that was edited since it was stored matches no template, and stays plain."""
    messages: dict[str, str] = {}
    # The English is there anyway, so a template that cannot be read costs only its translation.
    with suppress(TypeError, ValueError, RecursionError):
        messages = {message: message for message in map(from_json, templates)}

    def restored(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: restored(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return list(map(restored, item))
        return messages.get(item, item) if isinstance(item, str) else item

    return restored(value) if messages else value


_WITHOUT_MESSAGES = frozenset((str, int, float, bool, type(None)))


def _parts(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, list | tuple):
        return enumerate(value)
    if isinstance(value, Mapping):
        return value.items()
    if is_dataclass(value):
        return ((one.name, getattr(value, one.name)) for one in fields(value))
    return ()


def located_templates(value: Any) -> list[Any]:
    """As `templates_of`, with the path to each, and also through dataclasses.

    For a value that holds many people's texts, where one of those may read the same as a message.
    """
    if isinstance(value, Message):
        return [[[], to_json(value)]]
    return [
        [[key, *path], template]
        for key, part in _parts(value)
        if type(part) not in _WITHOUT_MESSAGES and part
        for path, template in located_templates(part)
    ]


def _placed(value: Any, path: list[Any], message: str) -> Any:
    if not path:
        return message if value == message else value
    key, *rest = path
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{key: _placed(dict(_parts(value))[key], rest, message)})
    part = _placed(value[key], rest, message)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (*value[:key], part, *value[key + 1 :]))
    value[key] = part
    return value


def with_located_templates(value: Any, templates: Any) -> Any:
    """The value that was just read from JSON, with its messages again. Lists and dicts change in place."""
    for located in templates if isinstance(templates, list) else ():
        # The English is there anyway, so a template that cannot be placed costs only its translation.
        with suppress(TypeError, ValueError, LookupError, RecursionError):
            path, template = located
            value = _placed(value, path, from_json(template))
    return value
