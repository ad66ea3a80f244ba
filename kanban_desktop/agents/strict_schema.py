"""A JSON schema in the strict form that OpenAI's models are held to."""

from collections.abc import Mapping
from typing import Any

_REFUSED_KEYWORDS = ("default", "title")


def strict(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Every key is required, and no other is allowed. One that was optional may be null."""
    found = {keyword: value for keyword, value in schema.items() if keyword not in _REFUSED_KEYWORDS}
    if "items" in found:
        found["items"] = strict(found["items"])
    if "anyOf" in found:
        found["anyOf"] = list(map(strict, found["anyOf"]))
    if "$defs" in found:
        found["$defs"] = {name: strict(part) for name, part in found["$defs"].items()}
    if "properties" in found:
        required = found.get("required", ())
        found["properties"] = {
            name: strict(part) if name in required else _nullable(strict(part))
            for name, part in found["properties"].items()
        }
        found |= {"required": list(found["properties"]), "additionalProperties": False}
    return found


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    null = {"type": "null"}
    return schema if null in schema.get("anyOf", ()) else {"anyOf": [schema, null]}
