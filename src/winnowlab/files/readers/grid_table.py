"""The Table in a grid of text cells: under its header, above its footer, and with its numbers read."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from winnowlab.core.arrays import Flags, Floats
from winnowlab.core.errors import InputError, counted, listing
from winnowlab.files.names import distinct_names
from winnowlab.files.options import ReadingOptions
from winnowlab.files.readers.footing import MOST_FOOTER_ROWS, table_end, word_of_totals
from winnowlab.files.readers.grid import Grid, is_blank
from winnowlab.files.readers.heading import Row, annotations, filled, has_header, stacked_names
from winnowlab.files.readers.limits import check_columns
from winnowlab.files.spellings import MISSING_NUMBER, folded
from winnowlab.files.table import Table, default_names


def grid_table(grid: Grid, source: str, options: ReadingOptions, expected: Sequence[str]) -> Table:
    """The table in a grid that starts with its header or its first row."""
    check_columns(source, grid.lengths.max(initial=0))
    grid, notices = _without_footer(grid)
    if not len(grid.lengths):
        raise InputError(f"{source} is empty; give a table with data in it")
    if options.transpose:
        grid, left_out = _transposed(grid, source)
        notices += left_out
    head = grid.head()
    if names := options.header is None and not options.transpose and stacked_names(head):
        notices.append("Took the names from two rows; --skip with --header takes one.")
        header, grid = _rectangle(names, grid.from_row(2), source)
    else:
        named = has_header(head, expected) if options.header is None else options.header
        header, grid = _rectangle(head[0] if named else None, grid.from_row(1) if named else grid, source)
    width = int(grid.lengths[0]) if header is None else len(header)
    numbers, is_plain = plain_numbers(grid.cells, options)
    table = text_table(
        source, header, numbers.reshape(-1, width), np.asarray(is_plain.reshape(-1, width).all(axis=0)), grid.columns
    )
    lines = grid.lines
    return table.replace(
        line_of=None if lines is None else lambda row: int(lines[row]),
        reading={} if names else table.reading,
        notices=(*notices, *table.notices),
    )


def text_table(
    source: str,
    header: Row | None,
    numbers: Floats,
    is_plain: Flags,
    columns: Callable[[Sequence[int]], list[pl.Series]],
) -> Table:
    """Name the columns, and leave out those that have neither a name nor a cell."""
    width = numbers.shape[1]
    written = [""] * width if header is None else [name.strip() for name in header]
    unknown = np.flatnonzero(np.isnan(numbers[:1]).all(axis=0) & is_plain)
    no_numbers = unknown[np.isnan(numbers[:, unknown]).all(axis=0)].tolist()
    empty = {at for at, cells in zip(no_numbers, columns(no_numbers), strict=True) if is_blank(cells).all()}
    is_plain = is_plain.copy()
    is_plain[[at for at in no_numbers if at not in empty]] = False  # "none" and "unknown" alone are labels
    # Without a header, an empty column between others holds their places.
    used = [at for at in range(width) if at not in empty] or [0]
    lost = {at for at in empty if not written[at] and (header is not None or not used[0] < at < used[-1])}
    kept = [at for at in range(width) if at not in lost]
    names, notices = (default_names(len(kept)), ()) if header is None else distinct_names([written[at] for at in kept])
    return Table(
        source,
        names,
        numbers[:, kept] if lost else numbers,
        kinds=dict.fromkeys(np.flatnonzero(~is_plain[kept]).tolist(), "written"),
        originals=lambda positions: columns([kept[position] for position in positions]),
        named=header is not None,
        unnamed=frozenset(new for new, at in enumerate(kept) if header is not None and not written[at]),
        textual=True,
        reading={"header": header is not None},
        notices=(*([f"Left out {counted(len(lost), 'empty column')}."] if lost else []), *notices),
    )


def plain_numbers(cells: pl.Series, options: ReadingOptions) -> tuple[Floats, Flags]:
    """Each cell as a number, and whether it is either that or missing."""
    numbers = cells.cast(pl.Float64, strict=False)
    rest = numbers.is_null().arg_true()
    values, is_plain = numbers.to_numpy(writable=True), np.ones(len(cells), np.bool_)
    stripped = cells.gather(rest).str.strip_chars()
    padded = stripped.cast(pl.Float64, strict=False)
    is_gap = stripped.str.to_lowercase().is_in([*MISSING_NUMBER, *folded(options.missing)])
    values[rest], is_plain[rest] = padded.to_numpy(), (padded.is_not_null() | is_gap).to_numpy()
    return values, is_plain


def _rectangle(header: list[str] | None, body: Grid, source: str) -> tuple[list[str] | None, Grid]:
    """Check that the rows are equally long. Nothing but a delimiter at the end of every line is forgiven."""
    if not len(body.lengths):
        return header, body
    lengths, usual = body.lengths, int(np.bincount(body.lengths).argmax())
    fewest = most = usual
    if header is not None:
        most = len(header)
        fewest = most - sum(1 for _ in itertools.takewhile(lambda name: not name.strip(), reversed(header)))
        if usual > most and (2 * (lengths == usual).sum() > len(lengths) > 1):
            ends = (body.starts[lengths == usual, None] + np.arange(most, usual)).ravel()
            if is_blank(body.cells.gather(ends)).all():
                header, fewest, most = header + [""] * (usual - most), usual, usual
            elif usual == most + 1 and _are_row_names(body.cells.gather(body.starts)):
                header, fewest, most = ["", *header], usual, usual
    for row in np.flatnonzero((lengths < fewest) | (lengths > most))[:1]:
        line = f"line {body.lines[row]}" if body.lines is not None else f"row {row + 1}"
        cure = "add the missing ones" if lengths[row] < fewest else "quote any field that holds the delimiter"
        others = "the other rows have" if header is None else "the header has"
        raise InputError(
            f"{source}, {line}: {counted(lengths[row], 'field')}, but {others} {most};"
            f" {cure}, or check --delimiter and --skip"
        )
    return header, body.with_width(most)


def _without_footer(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid without empty rows, and without the notes and totals below the table."""
    notices, width = [], int(grid.lengths[:1].sum())
    if len(grid.lengths) > 2 and filled(grid.tail(1)[0]) <= 2:
        last = grid.from_row(2).tail(MOST_FOOTER_ROWS)
        if notes := last[table_end(last, width) :]:
            texts = [repr("".join(row).strip()[:40]) for row in notes if filled(row)]
            notices.append(f"Left out {counted(len(texts), 'note')} below the table: {listing(texts, 2)}.")
            grid = grid.without_last(len(notes))
    count = len(grid.lengths)
    grid = grid.without_empty_rows()
    if count > len(grid.lengths):
        notices.append(f"Left out {counted(count - len(grid.lengths), 'empty row')}.")
    while len(grid.lengths) > 2 and (word := word_of_totals(grid.tail(1)[0])):
        if (grid.from_row(1).cells == word).sum() > 1:  # It is a label.
            break
        grid = grid.without_last(1)
        notices.append(f"Left out the row {word.strip()!r} below the table.")
    return grid, notices


def _are_row_names(cells: pl.Series) -> bool:
    """R writes distinct words or rising row numbers. Anything else in a surplus field may be half of a number."""
    numbers = cells.cast(pl.Int64, strict=False)
    if numbers.has_nulls():
        return bool(cells.is_unique().all()) and numbers.is_null().all()
    return bool((np.diff(numbers.to_numpy()) > 0).all())


def _transposed(grid: Grid, source: str) -> tuple[Grid, list[str]]:
    header, body = _rectangle(grid.head(1)[0], grid.from_row(1), source)
    assert header is not None
    left_out = annotations(body.head(25)) if len(body.lengths) else []
    cells = pl.concat([pl.Series(body.cells.name, header), body.cells])
    if left_out:
        cells = cells.filter(np.tile(~np.isin(np.arange(len(header)), left_out), len(grid.lengths)))
    turned = Grid(cells, np.full(len(grid.lengths), len(header) - len(left_out)), None).transposed()
    notice = f"Left out {listing([repr(header[at]) for at in left_out])}: words, where the samples have numbers."
    return turned.without_empty_rows(), [notice] if left_out else []
