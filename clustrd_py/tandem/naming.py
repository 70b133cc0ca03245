"""FactoMineR's names for categories: the bare level, unless that would not say enough."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from clustrd_py.cluster.engine.reading import Table

Names = list[list[str]]
YES_OR_NO = ("y", "n", "Y", "N")


def variables_of(table: Table) -> list[str]:
    """The names of the factors."""
    return [str(name) for name in table.columns[~table.is_number]]


def told_apart(
    variables: Sequence[str], levels: Iterable[Sequence[str]], row_numbers: int = 0
) -> Names:
    """The levels of each factor, as ``variable_level`` if it shares one with another factor.

    A level that could be the number of one of ``row_numbers`` rows counts as shared.
    """
    names = [list(each) for each in levels]
    uses = Counter(chain(*names))
    return [
        [f"{variable}_{level}" for level in each]
        if any(uses[level] > 1 or is_row_number(level, row_numbers) for level in each)
        else each
        for variable, each in zip(variables, names, strict=True)
    ]


def is_row_number(level: str, rows: int) -> bool:
    digits = level.isascii() and level.isdigit() and level[0] != "0" and len(level) < 19
    return digits and int(level) <= rows


def of_indicators(variables: Sequence[str], names: Names) -> Names:
    """Among several factors, a bare y or n becomes ``variable.y``."""
    if len(variables) == 1:
        return names
    return [
        [f"{variable}.{level}" if level in YES_OR_NO else level for level in each]
        for variable, each in zip(variables, names, strict=True)
    ]


def of_group_means(variables: Sequence[str], names: Names, rows: int) -> Names:
    """A supplementary factor whose first level is y, n or a row number has ``variable.level``."""
    return [
        [f"{variable}.{level}" for level in each]
        if each[0] in YES_OR_NO or is_row_number(each[0], rows)
        else each
        for variable, each in zip(variables, names, strict=True)
    ]


def repeat(names: Names) -> bool:
    """Whether two categories have one name."""
    return len(set(chain(*names))) < sum(map(len, names))
