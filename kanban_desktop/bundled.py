"""Where the icons, theme, prompts and demo are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_CHECKOUT = _PACKAGE.parent
# A wheel carries the checkout's resources/ folder inside the package.
RESOURCES = _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _CHECKOUT / "resources"


def resource_text(name: str) -> str:
    return (RESOURCES / name).read_text(encoding="utf-8")
