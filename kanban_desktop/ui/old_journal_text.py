"""Translates the app's English in events that were written before messages were stored with their templates.

It is recognised by the patterns of that time, which never change. In a pattern, %L1 matches a number and %1
anything. A translation writes %T1 for a value that is the app's own words too.
"""

import json
import re
from functools import cache, lru_cache

from kanban_desktop.ui import language

PLACEHOLDER = re.compile(r"%([LT]?)([1-9])")
# Curly quotes hold a person's words.
_QUOTED = re.compile(r"“[^“”]*”")
_BREAK = re.compile(r"(“[^“”]*”)|\s*\n\s*| · |(?<=[.?!]) +")
_MARK = re.compile(r"[✓✕] ")
# The app's sentences are shorter, and matching is more than linear.
_LONGEST = 500
# A template with fewer characters of its own could fit anybody's sentence.
_TELLING = 16


def _split(text: str) -> list[str]:
    """Sentences, with what parts them at the odd places."""
    parts, start = [], 0
    for found in _BREAK.finditer(text):
        if not found[1]:
            parts += [text[start : found.start()], found[0]]
            start = found.end()
    return [*parts, text[start:]]


@cache
def _translations(code: str) -> dict[str, str]:
    return dict(json.loads((language.TRANSLATIONS / f"{code}.old-journals.json").read_bytes()))


def _look_up(text: str) -> str:
    return _translations(language.current()).get(text, text)


@cache
def _templates(code: str) -> list[tuple[str, str]]:
    """Each after its longest literal part, the wordiest first."""
    sources = list(_translations(code))
    sources.sort(key=lambda source: (-len(PLACEHOLDER.sub("", source)), -source.count("%L")))
    return [(max(PLACEHOLDER.split(one)[::3], key=len), one) for one in sources if PLACEHOLDER.search(one)]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(
        PLACEHOLDER.sub(lambda found: r"(\d[\d,.]*)" if found[1] else "(.*?)", re.escape(template))
    )


def _recognised(sentence: str) -> str | None:
    if not PLACEHOLDER.search(sentence) and (whole := _look_up(sentence)) != sentence:
        return whole
    # Blanked, so that no template finds its own words inside a quotation.
    masked = _QUOTED.sub(lambda found: f"“{'_' * (len(found[0]) - 2)}”", sentence)
    for literal, template in _templates(language.current()):
        if literal in masked and (found := _pattern(template).fullmatch(masked)):
            values = [sentence[slice(*found.span(place + 1))] for place in range(found.re.groups)]
            translation = _look_up(template)
            if len(PLACEHOLDER.sub("", template)) >= _TELLING or _are_plausible(translation, values):
                return _filled(translation, values)
    return None


def _are_plausible(translation: str, values: list[str]) -> bool:
    """Each is a name or a quotation, or else is recognised too."""
    for kind, number in PLACEHOLDER.findall(translation):
        text = values[int(number) - 1]
        if _translated(text) == text if kind == "T" else len(re.findall(r"\w\S*", _QUOTED.sub("", text))) > 2:
            return False
    return True


def _filled(translation: str, values: list[str]) -> str:
    def value(found: re.Match[str]) -> str:
        text = values[int(found[2]) - 1]
        return _translated(text) if found[1] == "T" else text

    return PLACEHOLDER.sub(value, translation)


def _sentence(text: str) -> str:
    # A receipt quotes a command's output after a bar.
    if not text or len(text) > _LONGEST or text.startswith("| "):
        return text
    if mark := _MARK.match(text):
        return mark[0] + _sentence(text[mark.end() :])
    if found := _recognised(text):
        return found
    head, colon, rest = text.partition(": ")
    if colon and "“" not in head:
        # One word after a colon is a name, such as a check's.
        parts = _sentence(head), _sentence(rest) if " " in rest else rest
        return (
            text
            if parts == (head, rest)
            else language.tr("{heading}: {text}", heading=parts[0], text=parts[1])
        )
    # Callers add or drop a full stop, and capitalise a phrase that stands alone.
    if text.endswith(".") and (bare := _look_up(text[:-1])) != text[:-1]:
        return bare + language.tr(".")
    lowered = text[0].lower() + text[1:]
    return phrase if (phrase := _look_up(lowered)) != lowered else text


@lru_cache(maxsize=4096)
def _translated(text: str) -> str:
    # A joint such as " and " is no sentence.
    if text != text.strip() and (joint := _look_up(text)) != text:
        return joint
    parts = _split(text)
    parts[::2] = map(_sentence, parts[::2])
    for place in range(1, len(parts), 2):
        # Full-width punctuation carries its own space.
        if parts[place] == " " and parts[place - 1].endswith(("。", "？", "！")):
            parts[place] = ""
    return "".join(parts)


def translate_old(text: str) -> str:
    """What matches no pattern stays as it is. Never give it text that a person or an agent wrote."""
    return text if language.current() == "en" else _translated(text)
