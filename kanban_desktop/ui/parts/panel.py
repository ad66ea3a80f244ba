"""A titled part of a page of figures."""

from PySide6.QtWidgets import QFrame, QWidget

from kanban_desktop.ui.parts.controls import STRETCH, column, label, paragraph, row, styled


class Panel(QFrame):
    def __init__(self, title: str, content: QWidget, *beside: QWidget, fills: bool = False) -> None:
        super().__init__()
        self.summary = paragraph(look="muted")
        head = column(row(label(title, "strong"), STRETCH, *beside), self.summary, spacing=3)
        styled(self, "panel").setLayout(
            column(head, content, *([] if fills else [STRETCH]), spacing=10, margins=16)
        )
