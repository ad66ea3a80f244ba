"""The sources that a board can be linked to, by kind, in the order in which they are offered."""

from kanban_desktop.links.plane import spec as plane
from kanban_desktop.links.spec import ConnectorSpec
from kanban_desktop.links.viking import spec as viking

SPECS: dict[str, ConnectorSpec] = {spec.kind: spec for spec in (plane.SPEC, viking.SPEC)}
