"""Templates going along with an export, and coming in with an import."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.card_template import CardTemplate
from kanban_desktop.store import disk, template_folder


class TemplatesCopied(NamedTuple):
    added: list[str]
    # The files that cannot be read, or whose name the target has given to another template.
    left_out: list[str]


def copy(sources: Iterable[Path], target: Path, *, overwrite: bool, dry_run: bool = False) -> TemplatesCopied:
    """From the first of `sources` that is there."""
    copied = TemplatesCopied([], [])
    if not (source := next((folder for folder in sources if folder.is_dir()), None)):
        return copied
    there = {one.name: one for one in template_folder.own_templates(target)}
    for template in template_folder.own_templates(source):
        old = there.get(template.name)
        if not isinstance(template, CardTemplate):
            copied.left_out.append(template.file)
        elif old and not overwrite:
            if replace(template, file=old.file) != old:
                copied.left_out.append(template.file)
        else:
            if not dry_run:
                text = disk.read_text(source / template.file)
                template_folder.write(target, old.file if old else template.file, text)
            copied.added.append(template.name)
    return copied
