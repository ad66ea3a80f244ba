"""The type of a pydantic field whose words the window shows."""

from typing import Annotated, Any

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from kanban_desktop.model.message import Message


def _keep_message(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    # Pydantic turns a subclass of str into a plain one, which could no longer be translated.
    return value if isinstance(value, Message) else validate(value)


ShownText = Annotated[str, WrapValidator(_keep_message)]
