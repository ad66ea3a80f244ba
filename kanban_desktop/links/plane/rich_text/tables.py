"""Which rows and columns of an edited table are the old ones, and what becomes of its merged cells."""

from collections import defaultdict
from itertools import product

from kanban_desktop.links.plane.rich_text.blocks import Kind, RichBlock
from kanban_desktop.links.plane.rich_text.matching import paired

# A row and a column.
Place = tuple[int, int]


def _columns(table: RichBlock) -> list[RichBlock]:
    columns = zip(*(row.children for row in table.children), strict=True)
    return [RichBlock(Kind.ROW, children=list(cells)) for cells in columns]


def _size(corner: Place, others: set[Place]) -> tuple[int, int] | None:
    """The height and width of the places, if they are still a rectangle that begins at `corner`."""
    places = {corner, *others}
    bottom, right = max(row for row, _ in places), max(column for _, column in places)
    rows, columns = range(corner[0], bottom + 1), range(corner[1], right + 1)
    return (len(rows), len(columns)) if places == set(product(rows, columns)) else None


class TableEdit:
    def __init__(self, old: RichBlock, new: RichBlock) -> None:
        self.old_row_of = paired(old.children, new.children, ())
        self.old_column_of = paired(_columns(old), _columns(new), ())
        # The places that still need no element: under a merged cell, or past the end of a short row.
        self.unwritten: set[RichBlock] = set()
        # The `rowspan` or `colspan` of the merged cells that changed size.
        self.spans: defaultdict[RichBlock, dict[str, int]] = defaultdict(dict)
        self._places = {
            old.children[old_row].children[old_column]: (row, column)
            for row, old_row in self.old_row_of.items()
            for column, old_column in self.old_column_of.items()
        }
        self._filled = {
            cell
            for cell, (row, column) in self._places.items()
            if new.children[row].children[column].children
        }
        cells = [cell for row in old.children for cell in row.children]
        unwritten = [cell for cell in cells if not cell.node.tag]
        new_places = product(range(len(new.children)), range(len(new.children[0].children)))
        has_same_shape = [self._places.get(cell) for cell in cells] == list(new_places)
        if has_same_shape and self._filled.isdisjoint(unwritten):
            self.unwritten.update(unwritten)
        else:
            self._resize(cells)

    def _resize(self, cells: list[RichBlock]) -> None:
        """A merged cell that was typed into, or is no longer a rectangle, comes apart."""
        under: defaultdict[RichBlock, list[RichBlock]] = defaultdict(list)
        for cell in cells:
            if cell.merged_into and cell in self._places:
                under[cell.merged_into].append(cell)
        for cell in cells:
            if not cell.node.tag or cell not in self._places:
                continue
            size = _size(self._places[cell], {self._places[one] for one in under[cell]})
            if size and self._filled.isdisjoint(under[cell]):
                self.unwritten.update(under[cell])
            else:
                size = (1, 1)
            for name, span in zip(("rowspan", "colspan"), size, strict=True):
                if span != cell.node.number(name, 1):
                    self.spans[cell][name] = span
