"""What clustrd takes from base R: k-means, scaling, rotations and abbreviations."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustrd_py import RRandom
from clustrd_py.rbase import abbreviation, rotations, scaling
from parity.extend import Call, Case, Family, Function, call, dataset, generated, normal


def kmeans(x: Any, centers: Any, iter_max: int = 10) -> Any:
    from clustrd_py.rbase.kmeans import kmeans  # numba is slow to import

    return kmeans(x, centers, iter_max)


def scale(x: Any, center: bool = True, scale: bool = True) -> Any:
    scaled = scaling.scale(x, center, scale)
    return {
        "values": scaled.values,
        "center": scaled.center if center else None,
        "scale": scaled.scale if scale else None,
    }


FUNCTIONS = (
    Function(
        "kmeans",
        kmeans,
        r="function(...) kmeans(...)[c('cluster', 'centers', 'withinss', 'size', 'ifault')]",
    ),
    Function(
        "scale",
        scale,
        r="function(...) { x <- scale(...); list(values = x[, , drop = FALSE], "
        "center = attr(x, 'scaled:center'), scale = attr(x, 'scaled:scale')) }",
    ),
    Function("varimax", rotations.varimax, tolerances={"*": "decomposition"}),
    Function("promax", rotations.promax, tolerances={"*": "decomposition"}),
    Function("abbreviate", abbreviation.abbreviate, r="function(...) unname(abbreviate(...))"),
)

_NAMES = ["Colour", "Clarity", "Certification", "W_AGE", "ab", "Size", "x.y_z", "income.2020",
          "income.2021", "AEIOU", "aeiou", "bondGirlCount", "größe", "élément"]  # fmt: skip


def points(seed: int, rows: int, columns: int, step: float = 2**-16) -> Any:
    """On a grid of this ``step``: a coarse one makes many distances tie exactly."""
    return np.round(normal(RRandom(seed), rows, columns) / step) * step


def _kmeans(seed: int, rows: int, columns: int, k: int, step: float, **options: Any) -> Call:
    x = generated(points, seed, rows, columns, step)
    centers = x.map(f"{k} distinct rows", lambda x: x[np.sort(np.unique(x, True, axis=0)[1])[:k]])
    return call("kmeans", x, centers, **options)


def cases() -> Iterator[Case]:
    for k, columns in [(2, 1), (2, 3), (3, 2), (5, 4), (8, 2), (12, 6)]:
        yield Case(f"kmeans/k={k}-columns={columns}", _kmeans(k, 90, columns, k, 2**-16))
        yield Case(f"kmeans/ties-k={k}-columns={columns}", _kmeans(k, 90, columns, k, 1.0))
    yield Case("kmeans/singletons", _kmeans(3, 12, 2, 11, 2**-16))
    yield Case("kmeans/iteration-cap", _kmeans(4, 200, 2, 9, 2**-16, iter_max=1))
    line = generated(points, 9, 2500, 1)
    yield Case("kmeans/transfer-cap", call("kmeans", line, line.map("first", lambda x: x[:6])))
    few, far = np.array([[0.0], [1], [2], [10], [11], [30]]), np.array([[1.0], [15], [100]])
    yield Case("kmeans/empty-cluster", call("kmeans", few, far), refused="nearest to no row")
    yield Case(
        "kmeans/equal-centres", call("kmeans", few, far[[0, 0, 1]]), refused="nearest to no row"
    )
    yield Case("kmeans/a-centre-for-each-row", call("kmeans", few, few), refused="fewer than x has")

    arrests = dataset("USArrests").map("first rows", lambda table: table.to_numpy(float)[:15])
    for center in (True, False):
        for scaled in (True, False):
            yield Case(
                f"scale/center={center}-scale={scaled}", call("scale", arrests, center, scaled)
            )
    yield Case(
        "scale/offset", call("scale", generated(points, 1, 20, 2).map("+1e9", lambda x: x + 1e9))
    )

    for rows, columns in [(4, 2), (9, 3), (12, 5)]:
        loadings = generated(points, rows, rows, columns)
        yield Case(f"rotation/varimax-{rows}x{columns}", call("varimax", loadings))
        yield Case(f"rotation/promax-{rows}x{columns}", call("promax", loadings))
    yield Case("rotation/varimax-raw", call("varimax", loadings, normalize=False, eps=1e-9))
    yield Case("rotation/promax-power", call("promax", loadings, m=2))
    for length in (1, 3, 6):
        yield Case(f"abbreviate/length={length}", call("abbreviate", _NAMES, length))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    sizes = st.integers(13, 300), st.integers(1, 5), st.integers(2, 12)
    loadings = st.builds(points, seeds, st.integers(6, 15), st.integers(2, 5))
    names = st.lists(st.from_regex(r"[a-eA-E][a-eA-Eio1._]{0,9}", fullmatch=True), min_size=1)
    return {
        "kmeans": st.builds(_kmeans, seeds, *sizes, st.sampled_from([2**-16, 0.25, 1.0])),
        "varimax": loadings.map(lambda x: call("varimax", x)),
        "promax": loadings.map(lambda x: call("promax", x)),
        "abbreviate": names.map(lambda x: call("abbreviate", x, 3)),
    }


FAMILY = Family("stats", "base", FUNCTIONS, cases, strategies=strategies)
