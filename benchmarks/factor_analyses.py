"""PCA, CA, MCA and FAMD beside FactoMineR's."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.clustering import mixed, numbers
from benchmarks.measure import InR, Work
from clustrd_py import tandem


def _work(function: str, data: pd.DataFrame) -> Work:
    rows = "row" if function == "CA" else "ind"
    # Equally frequent categories leave R's signs to rounding error, so both sides drop them.
    return Work(
        "factor analyses",
        f"{function}, {len(data):,} x {data.shape[1]:,}",
        data,
        lambda: getattr(getattr(tandem, function)(data), rows).coord.abs(),
        InR("FactoMineR", f"abs({function}(data, graph = FALSE)${rows}$coord)"),
    )


def works() -> Iterator[Work]:
    yield _work("PCA", numbers(100_000, 20))
    yield _work("PCA", numbers(200, 5_000))
    yield _work("CA", numbers(20_000, 20).abs().round() + 1)
    yield _work("MCA", mixed(20_000, 20, 20))
    yield _work("FAMD", mixed(20_000, 20, 10))
