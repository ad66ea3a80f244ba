"""Notes, answers and handoffs that have been typed but not sent. Each card keeps its own."""

from collections.abc import Awaitable, Callable

from kanban_desktop.ui.parts.fields import TextField


class UnsentText:
    def __init__(self, *fields: TextField) -> None:
        self._fields = fields
        self._card = ""
        self._kept: dict[str, list[str]] = {}
        self._sending = False

    def card_id(self) -> str:
        """Of the card whose text is in the fields."""
        return self._card

    def _texts(self) -> list[str]:
        return [field.text() for field in self._fields]

    def cards(self) -> list[str]:
        return [
            card
            for card, texts in {**self._kept, self._card: self._texts()}.items()
            if "".join(texts).strip()
        ]

    def switch_to(self, card_id: str) -> None:
        if card_id != self._card:
            self._kept[self._card], self._card = self._texts(), card_id
            for field, text in zip(
                self._fields, self._kept.pop(card_id, [""] * len(self._fields)), strict=True
            ):
                field.start_with(text)

    async def send(self, deliver: Callable[..., Awaitable[object]]) -> None:
        """Calls `deliver(card, *texts)`. The texts go from the fields only once the board has them."""
        card_id, texts = self._card, self._texts()
        if self._sending or not any(text.strip() for text in texts):
            return
        self._sending = True
        try:
            await deliver(card_id, *texts)
        finally:
            self._sending = False
        self._kept.pop(card_id, None)
        for field, text in zip(self._fields, texts, strict=True):
            if card_id == self._card:
                field.change_to(field.text().removeprefix(text))
