"""A matrix as one column of a table, as R's data frames hold it."""

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentTypeError, DataError
from clustrd_py.pls.inputs import HasColumns, Values
from clustrd_py.pls.matrices import as_matrix
from clustrd_py.rbase.factors import as_character
from clustrd_py.tables import as_pandas, independent_copy, row_labels


def with_matrix(data: HasColumns, /, **matrices: Values) -> pd.DataFrame:
    """Add matrix columns to a table, as R's ``data$NIR <- X`` does.

    Args:
        data: a table, which stays as it is.
        **matrices: each matrix under its name, which replaces any column of that name. Rows are
            matched by label. A matrix that is made of the table's own columns takes their place.

    Returns:
        A new table with two levels of column labels, in which ``table["NIR"]`` is the matrix.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> iris = datasets.load("iris")
        >>> table = pls.with_matrix(iris, petal=iris.filter(like="Petal"))
        >>> table.columns.unique(0).tolist(), table["petal"].shape
        (['Sepal.Length', 'Sepal.Width', 'Species', 'petal'], (150, 2))
    """
    rows, table = row_labels(data), as_pandas(data)
    if not isinstance(table, pd.DataFrame) or table.columns.nlevels > 2:
        raise ArgumentTypeError("data must be a table, with one or two levels of column labels.")
    table = pd.DataFrame(independent_copy(table))
    keys = list(table.columns) if table.columns.nlevels == 2 else [(k, "") for k in table.columns]
    kept = np.array([name not in matrices for name, _ in keys], bool)
    plain = {as_character(name): at for at, (name, inner) in enumerate(keys) if inner == ""}
    blocks = {}
    for name, given in matrices.items():
        if isinstance(given, list | pd.Index) and len(given) and isinstance(given[0], str):
            raise ArgumentTypeError(f"{name} must be the matrix itself, as in {name}=table[names].")
        matrix = as_matrix(name, in_row_order(name, given, rows))
        if not matrix.values.shape[1]:
            raise DataError(f"{name} has no columns. The table has {quote_some(list(plain))}.")
        if len(matrix.values) != len(table):
            raise DataError(f"{name} has {len(matrix.values)} rows, but data has {len(table)}.")
        block = blocks[name] = pd.DataFrame(matrix.values.copy(), table.index, matrix.columns)
        places = [plain[column] for column in map(as_character, block.columns) if column in plain]
        if len(places) == block.shape[1]:
            own = table.iloc[:, places].apply(pd.to_numeric, errors="coerce")
            if np.array_equal(own.to_numpy(float, na_value=np.nan), matrix.values, True):
                kept[places] = False
    keys = [key for key, keep in zip(keys, kept, strict=True) if keep]
    keys += [(name, column) for name, block in blocks.items() for column in block.columns]
    joined = pd.concat([table.iloc[:, kept], *blocks.values()], axis=1, ignore_index=True)
    # Levels in the order of the columns spare users pandas' warnings of an unsorted index.
    found = (pd.factorize(pd.Index([key[level] for key in keys], object)) for level in (0, 1))
    codes, levels = zip(*found, strict=True)
    return joined.set_axis(pd.MultiIndex(levels, codes), axis=1)
