"""The views that the top bar switches between."""

from enum import IntEnum


class PageView(IntEnum):
    BOARD = 0
    INSIGHTS = 1
    PORTFOLIO = 2
    REVIEW = 3
    GRAPH = 4
