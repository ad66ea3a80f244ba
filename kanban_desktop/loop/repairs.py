"""Having an agent correct an answer that is not valid."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from kanban_desktop.loop import prompts
from kanban_desktop.loop.answers import ReportError

REPAIRS = 2
T = TypeVar("T")


async def with_repairs(
    answer_to: Callable[[str], Awaitable[T]],
    prompt: str,
    schema: Mapping[str, Any],
    before_repair: Callable[[ReportError], Awaitable[object]] | None = None,
) -> T:
    """`answer_to` takes one turn, and raises ReportError. So does this, once the repairs are used up."""
    for _ in range(REPAIRS):
        try:
            return await answer_to(prompt)
        except ReportError as invalid:
            if before_repair:
                await before_repair(invalid)
            prompt = prompts.for_repair(json.dumps(schema), invalid.errors)
    return await answer_to(prompt)
