"""Which rows and columns of an edited table are the old ones, and what becomes of its merged cells."""

from collections import defaultdict
from itertools import product

from kanban_desktop.links.plane.rich_text.blocks import Block, Kind
from kanban_desktop.links.plane.rich_text.matching import paired


def _columns(table: Block) -> list[Block]:
    columns = zip(*(row.children for row in table.children), strict=True)
    return [Block(Kind.ROW, children=list(cells)) for cells in columns]


class TableEdit:
    def __init__(self, old: Block, new: Block) -> None:
        self.old_row_of = paired(old.children, new.children, ())
        self.old_column_of = paired(_columns(old), _columns(new), ())
        # The places that still need no element: under a merged cell, or past the end of a short row.
        self.unwritten: set[Block] = set()
        # The attributes of the merged cells that changed size.
        self.spans: dict[Block, dict[str, int]] = {}
        places = {
            old.children[old_row].children[old_column]: (row, column)
            for (row, old_row), (column, old_column) in product(
                self.old_row_of.items(), self.old_column_of.items()
            )
        }

        def is_filled(cell: Block) -> bool:
            return cell in places and bool(new.children[places[cell][0]].children[places[cell][1]].children)

        merged: defaultdict[Block, list[Block]] = defaultdict(list)
        for cell in (cell for row in old.children for cell in row.children):
            if cell.merged_into:
                merged[cell.merged_into].append(cell)
        for owner, cells in merged.items():
            left = [cell for cell in cells if cell in places]
            size = None
            if owner in places and not any(map(is_filled, left)):
                size = _size(places[owner], {places[cell] for cell in left})
            if size:
                self.unwritten.update(left)
            if not size or len(left) < len(cells) or size[1] != owner.node.number("colspan", 1):
                self.spans[owner] = dict(zip(("rowspan", "colspan"), size or (1, 1), strict=True))
        if not self.spans and self.old_column_of == {at: at for at in range(len(new.children[0].children))}:
            for old_row in self.old_row_of.values():
                cells = [
                    one for one in old.children[old_row].children if not (one.node.tag or one.merged_into)
                ]
                if not any(is_filled(cell) for cell in cells):
                    self.unwritten.update(cells)


def _size(corner: tuple[int, int], others: set[tuple[int, int]]) -> tuple[int, int] | None:
    """The height and width of the places, if they are still a rectangle that begins at `corner`."""
    places = {corner, *others}
    bottom, right = max(row for row, _ in places), max(column for _, column in places)
    rows, columns = range(corner[0], bottom + 1), range(corner[1], right + 1)
    return (len(rows), len(columns)) if places == set(product(rows, columns)) else None
