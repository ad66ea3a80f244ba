"""`@` and `#` in a text: where one begins a mention, what it matches, and how it is written."""

import heapq
import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum

from kanban_desktop.model.card import Summary, short_id

# After these a sign is part of an address, a heading, an entity or a piece of code.
_JOINS = "_.-+/\\&@#=?%$`"
_FENCE = re.compile(r"^\s*(```|~~~)", re.MULTILINE)
_LONGEST_QUERY = 100


class Sign(StrEnum):
    FILE = "@"
    CARD = "#"


def may_begin_after(text: str) -> bool:
    last = text[-1:] or " "
    # Chinese and Japanese put no space before a word.
    is_in_word = last.isalnum() and unicodedata.east_asian_width(last) not in "WF"
    is_in_code = len(_FENCE.findall(text)) % 2 or text.rpartition("\n")[2].count("`") % 2
    return not (is_in_word or is_in_code or last in _JOINS)


def query_in(sign: Sign, typed: str) -> str | None:
    """What to look for, given the text from the sign to the cursor. None once the mention is over."""
    if sign is Sign.FILE:
        found = re.fullmatch(r'"([^"\n]*)|([^\s"]*)', typed)
    else:
        found = re.fullmatch(r"([^\s#][^\n]*)|", typed)
    return "".join(found.groups("")) if found and len(typed) <= _LONGEST_QUERY else None


def _written(sign: Sign, name: str) -> str:
    if re.search(r'[\s"]', name):
        name = '"' + name.replace('"', '\\"') + '"'
    return sign + name


def of_file(path: str) -> str:
    return _written(Sign.FILE, path)


def of_card(card_id: str, all_ids: Iterable[str]) -> str:
    """Commands take the end of an id, unless another id ends so too."""
    short = short_id(card_id)
    is_shared = any(other != card_id and other.casefold().endswith(short.casefold()) for other in all_ids)
    return _written(Sign.CARD, card_id if is_shared else short)


def matching_cards(cards: Iterable[Summary], query: str, most: int) -> list[Summary]:
    """Those with all the words in their title or id: the closest first, and then the latest."""
    words = query.casefold().split()
    phrase = " ".join(words)

    def rank(card: Summary) -> tuple[bool, bool, bool, int]:
        name, title = short_id(card.id).casefold(), card.title.casefold()
        return name != phrase, f" {phrase}" not in f" {title} {name}", phrase not in title, -card.updated_at

    def fits(card: Summary) -> bool:
        text = f"{card.title} {short_id(card.id)}".casefold()
        return all(word in text for word in words) or card.id.casefold() == phrase

    return heapq.nsmallest(most, (card for card in cards if not card.broken and fits(card)), key=rank)
