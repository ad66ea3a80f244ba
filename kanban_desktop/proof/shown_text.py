"""Pydantic fields whose words the window shows, and saving their models so that those stay Messages."""

import json
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ValidatorFunctionWrapHandler, WrapValidator

from kanban_desktop.model.message import Message, templates_of, with_templates


def _keep_message(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    # Pydantic turns a subclass of str into a plain one, which could no longer be translated.
    return value if isinstance(value, Message) else validate(value)


ShownText = Annotated[str, WrapValidator(_keep_message)]


Model = TypeVar("Model", bound=BaseModel)
_TEMPLATES = "messages"


def dump(model: BaseModel) -> str:
    values = model.model_dump(mode="json", by_alias=True)
    templates = templates_of(model.model_dump())
    return json.dumps(values | {_TEMPLATES: templates} if templates else values)


def load(model: type[Model], text: str) -> Model:
    """Raises ValueError if the text is not of this model."""
    values = json.loads(text)
    templates = values.pop(_TEMPLATES, ()) if isinstance(values, dict) else ()
    return model.model_validate(with_templates(values, templates))
