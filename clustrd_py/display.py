"""Text that reads like R's, and the same content as HTML for notebooks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape

import pandas as pd

from clustrd_py.differences import REGISTER

_LINE_WIDTH = 80


@dataclass(frozen=True, repr=False)
class Summary:
    """Lines of text, and tables whose cells are already formatted as text."""

    blocks: tuple[str | pd.DataFrame, ...]

    def __repr__(self) -> str:
        return "\n".join(
            block if isinstance(block, str) else "\n".join(_table_lines(block))
            for block in self.blocks
        )

    def _repr_html_(self) -> str:
        parts = (
            f'<p style="white-space: pre-wrap">{escape(block.strip())}</p>'
            if isinstance(block, str)
            else f'<div style="overflow-x: auto">{block.to_html(border=0, escape=True)}</div>'
            for block in self.blocks
        )
        return f"<div>{''.join(parts)}</div>"


class Printable:
    """A result that shows as ``_printed()``, in a terminal and in a notebook."""

    def _printed(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self._printed())

    def _repr_html_(self) -> str:
        return self._printed()._repr_html_()


def difference_notes(certain: Iterable[str], possible: Iterable[str] = ()) -> list[str]:
    """The closing blocks of a summary: why the result is not R's, and why it may not be."""
    blocks = []
    for title, ids in (("Differs from R:", certain), ("May differ from R:", possible)):
        if notes := [f"  {REGISTER[id_]}" for id_ in ids]:
            blocks += [f"\n{title}", *notes]
    return blocks


def _table_lines(table: pd.DataFrame) -> Iterator[str]:
    """Row labels on the left and cells right-aligned, wrapped by columns as R wraps a matrix."""
    labels = ["", *map(str, table.index)]
    label_width = max(map(len, labels))
    row_labels = [label.ljust(label_width) for label in labels]
    lines = row_labels
    for name, column in zip(table.columns, table.to_numpy().T.tolist(), strict=True):
        cells = [str(name), *map(str, column)]
        width = max(map(len, cells)) + 1
        if lines is not row_labels and len(lines[0]) + width > _LINE_WIDTH:
            yield from lines
            lines = row_labels
        lines = [line + cell.rjust(width) for line, cell in zip(lines, cells, strict=True)]
    yield from lines
