"""Names that no file can have on Windows."""

import re

_DEVICE = r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)"


def is_device(name: str) -> bool:
    """Whatever its suffix: what is written to nul.json is gone."""
    return re.match(_DEVICE, name) is not None
