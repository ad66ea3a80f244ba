"""What people type as code without backticks, and Markdown would take for emphasis or an escape."""

import re

CODE_LIKE = re.compile(
    r"""
    __[A-Za-z]\w*__             # __init__
    | (?<=\w)\*+(?=\w)          # 2*3*4
    | (?<=/)\*+(?=[/.])         # src/**/*.py
    | (?<=\w)\\(?=\.\w)         # me\.config
    | (?<!\S)\\\\(?=\w)         # \\server
    """,
    re.VERBOSE | re.ASCII,
)
