"""A link in Markdown, whatever signs its name and address hold."""

import re


def link(name: str, address: str) -> str:
    address = address.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    if not name or name == address:
        return f"<{address}>"
    return (
        "["
        + re.sub(r"([\\\[\]*<`]|(?<!\w)_+)", lambda sign: "\\" + "\\".join(sign[0]), name)
        + f"]({address})"
    )
