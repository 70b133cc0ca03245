"""The stored cases of clustrd."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from parity.extend import Case, Defect, Stream, call, dataset, generated, normal


def blobs(seed: int, rows: int, columns: int, groups: int = 3) -> pd.DataFrame:
    stream = RRandom(seed)
    x = 2 * normal(stream, groups, columns)[np.arange(rows) % groups]
    x += normal(stream, rows, columns)
    return pd.DataFrame(x, columns=[f"x{at + 1}" for at in range(columns)])


def survey(seed: int, rows: int, columns: int) -> pd.DataFrame:
    """Associated factors of three and four levels."""
    table = {}
    for at, (_, column) in enumerate(blobs(seed, rows, columns).items()):
        count = 3 + at % 2
        ranks = column.to_numpy().argsort(kind="stable").argsort()
        codes = ranks * (ranks + rows) * count // (2 * rows**2)
        table[f"item{at + 1}"] = pd.Categorical.from_codes(codes, list("abcd"[:count]))
    return pd.DataFrame(table)


def mixture(seed: int, rows: int) -> pd.DataFrame:
    table = blobs(seed, rows, 3).join(survey(seed, rows, 2))
    table.columns = pd.Index(["length", "width", "depth", "colour", "clarity"])
    return table[["length", "colour", "width", "clarity", "depth"]]


def _with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    first = table.select_dtypes("category").columns[0]
    return table.assign(**{first: table[first].mask(np.arange(len(table)) % 9 == 4)})


def _with_unused_level(table: pd.DataFrame) -> pd.DataFrame:
    first = table.select_dtypes("category").columns[0]
    return table.assign(**{first: table[first].cat.set_categories(list("azbc"))})


def _banded(cmc: pd.DataFrame) -> pd.DataFrame:
    """The preparation on the help page of clusmca."""
    ages = ["16-26", "27-39", "40-49"]
    return cmc.assign(
        W_AGE=pd.cut(cmc["W_AGE"], [16, 26, 39, 49], labels=ages, include_lowest=True),
        NCHILD=pd.cut(
            cmc["NCHILD"], [0, 1, 4, 17], labels=["0", "1-4", "5 and above"], right=False
        ),
    )


NUMBERS, FACTORS, MIXED = (
    generated(blobs, 1, 31, 5),
    generated(survey, 2, 47, 5),
    generated(mixture, 3, 41),
)
UNLIKE_UNITS = NUMBERS.map("unlike units", lambda t: t * 2.0 ** np.array([-20, 16, 0, -19, -18]))
IRIS = dataset("iris").map("measures", lambda table: table.iloc[:, :4])
_ODD_NAMES = ["a b", "it's", "`x`", "<script>", "größe"]
_DATA = {
    **dict.fromkeys(["RKM", "FKM"], NUMBERS),
    **dict.fromkeys(["mixedRKM", "mixedFKM"], MIXED),
    **dict.fromkeys(["clusCA", "iFCB", "MCAk"], FACTORS),
}
_METRIC_OPTIONS: dict[str, dict[str, Any]] = {
    "defaults": {},
    **{f"alpha={alpha}": {"alpha": alpha} for alpha in (0.0, 0.25, 0.75, 1.0)},
    **{name: {"rotation": name} for name in ("varimax", "promax")},
    "unscaled": {"scale": False},
    "uncentred": {"center": False},
    "raw": {"center": False, "scale": False},
}


def _cases(function: str, **usual: Any) -> Any:
    def case(name: str, *args: Any, refused: str = "", **options: Any) -> Case:
        return Case(f"{function}/{name}", call(function, *args, **usual | options), refused=refused)

    return case


def _start(rows: int, k: int) -> Any:
    return np.arange(rows) * k // rows + 1


def _cluspca() -> Iterator[Case]:
    case = _cases("cluspca", nstart=2, seed=1)
    for name, options in _METRIC_OPTIONS.items():
        yield case(name, NUMBERS, 4, 2, **options)
    for method in ("RKM", "FKM"):
        for seed in (-7, 2, 3, 4):
            yield case(f"{method}-seed={seed}", NUMBERS, 5, 3, method=method, nstart=1, seed=seed)
        yield case(f"{method}-one-dimension", NUMBERS, 3, 1, method=method)
        yield case(f"{method}-smartStart", NUMBERS, 3, 2, method=method, smartStart=_start(31, 3))
    yield case("iris", IRIS, 3, 2, nstart=100)
    yield case("iris-fallback", IRIS, 5, 2, nstart=3, seed=2)
    yield case("USArrests", dataset("USArrests"), 4, 2, rotation="varimax", nstart=20, seed=11)
    yield case("mtcars", dataset("mtcars"), 3, 2, method="FKM", nstart=10)
    yield case("as-many-dimensions-as-clusters", NUMBERS, 3, 3, method="FKM")
    yield case("ndim-missing", NUMBERS, 3)
    yield case("many-clusters", NUMBERS, 12, 2, nstart=3)
    yield case("smartStart-misses-a-label", NUMBERS, 4, 2, smartStart=_start(31, 3))
    yield case("matrix", NUMBERS.map("as a matrix", pd.DataFrame.to_numpy), 3, 2)
    yield case("one-column", NUMBERS.map("x1", lambda table: table[["x1"]]), 3, 1)
    yield case("logical-column", NUMBERS.map("x1 > 0", lambda t: t.assign(x1=t["x1"] > 0)), 3, 2)
    yield case(
        "odd-names", NUMBERS.map("odd names", lambda t: t.set_axis(_ODD_NAMES, axis=1)), 3, 2
    )
    yield case("wide", generated(blobs, 4, 11, 16), 3, 2)
    yield case("pca-unscaled", NUMBERS, 1, 3, scale=False)
    for rows in (699, 700):
        for method in ("RKM", "FKM"):
            yield case(f"{method}-{rows}-rows", generated(blobs, 5, rows, 3), 3, 1, method=method)
    yield case(
        "C3", IRIS.map("+100", lambda t: t + 100), 3, 2, method="FKM", center=False, scale=False
    )
    yield case("C4", NUMBERS, 1, 2)
    yield case("C40", NUMBERS, 3, 3)
    for name, alpha in [("FKM", 0.0), ("RKM", 0.5), ("tandem", 1.0)]:
        yield case(f"C41-{name}", UNLIKE_UNITS, 5, 4, alpha, scale=False)
    yield case("C5-pca-in-one-dimension", NUMBERS, 1, 1)
    yield case("C5-pca-of-few-rows", NUMBERS.map("4 rows", lambda table: table.iloc[:4]), 1, 2)
    yield case("C5-rotation", NUMBERS, 2, 1, rotation="varimax")
    yield case("C8", NUMBERS, 30, 2)
    grouped = generated(blobs, 5, 700, 3).map(
        "x1 as group", lambda t: t.rename(columns={"x1": "group"})
    )
    yield case("C9", grouped, 3, 2)
    yield case("C10", NUMBERS.map("times 2^20", lambda table: table * 2**20), 3, 2, scale=False)
    yield case(
        "C11",
        NUMBERS.map("a constant", lambda t: t.assign(x1=1.0)),
        3,
        2,
        refused="'x1' is constant",
    )
    yield case("C19", NUMBERS.map("x1 twice", lambda t: t.assign(x6=t["x1"])), 3, 2, method="FKM")
    yield case(
        "too-many-dimensions", NUMBERS, 2, 3, refused="ndim must be at most the number of clusters"
    )


def _cluspcamix() -> Iterator[Case]:
    case = _cases("cluspcamix", nstart=2, seed=1)
    for name, options in _METRIC_OPTIONS.items():
        yield case(name, MIXED, 4, 2, **options)
    for seed in (-7, 2, 3):
        yield case(f"seed={seed}", MIXED, 5, 3, nstart=1, seed=seed)
    yield case("iris", dataset("iris"), 3, 2, method="mixedRKM", nstart=10)
    yield case("one-dimension", MIXED, 3, 1)
    yield case("smartStart", MIXED, 3, 2, smartStart=_start(41, 3))
    yield case("gaps", MIXED.map("gaps", _with_gaps), 3, 2)
    yield case("unused-level", MIXED.map("an unused level", _with_unused_level), 3, 2)
    yield case("no-factor", NUMBERS, 3, 2)
    yield case("odd-names", MIXED.map("odd names", lambda t: t.set_axis(_ODD_NAMES, axis=1)), 3, 2)
    yield case("pcamix", MIXED, 1, 2)
    yield case("700-rows", generated(mixture, 5, 700), 3, 1)
    yield case("C2", generated(mixture, 5, 700), 3, 1, alpha=0.1)
    yield case("C4", MIXED, 1, 2, center=False)
    yield case("C19", MIXED, 3, 2, method="mixedFKM")
    yield case("C21-text", MIXED.map("text", lambda t: t.astype({"colour": str})), 3, 2)
    yield case("C21-no-number", FACTORS, 3, 2)
    yield case("C22", generated(mixture, 5, 700), 1, 2)
    text = MIXED.map("all text", lambda table: table.astype({"colour": str, "clarity": str}))
    yield case("C23", text, 3, 2)


def _clusmca() -> Iterator[Case]:
    case = _cases("clusmca", nstart=2, seed=1)
    codes = FACTORS.map("codes", lambda table: table.apply(lambda column: column.cat.codes * 5))
    refuses_gaps = {"MCAk": "'item1' has missing values .* MCAk cannot use"}
    for method in ("clusCA", "iFCB", "MCAk"):
        for seed in (-7, 2, 3):
            yield case(f"{method}-seed={seed}", FACTORS, 4, 3, method, nstart=1, seed=seed)
        yield case(f"{method}-ten-starts", FACTORS, 3, 2, method, nstart=10)
        yield case(f"{method}-no-gamma", FACTORS, 3, 2, method, gamma=False)
        yield case(f"{method}-one-dimension", FACTORS, 3, 1, method)
        yield case(f"{method}-smartStart", FACTORS, 3, 2, method, smartStart=_start(47, 3))
        yield case(f"{method}-integer-codes", codes, 3, 2, method)
        yield case(f"{method}-text", FACTORS.map("text", lambda t: t.astype(str)), 3, 2, method)
        yield case(f"{method}-logical", codes.map("> 0", lambda table: table > 0), 2, 1, method)
        yield case(
            f"{method}-unused-level", FACTORS.map("unused", _with_unused_level), 3, 2, method
        )
        gaps = FACTORS.map("gaps", _with_gaps)
        yield case(f"{method}-gaps", gaps, 3, 2, method, refused=refuses_gaps.get(method, ""))
        yield case(f"{method}-C12", FACTORS, 4, 2, method, smartStart=_start(47, 3))
    for alphak in (0.2, 0.8, 1.0):
        yield case(f"MCAk-alphak={alphak}", FACTORS, 3, 2, "MCAk", alphak)
    yield case("tandem-gaps", gaps, 3, 2, "MCAk", 1.0)
    yield case("mca", FACTORS, 1)
    yield case("mca-no-gamma", FACTORS, 1, gamma=False)
    yield case("C13", generated(survey, 5, 40, 5), 5, 3, "MCAk", nstart=1)
    for method in ("clusCA", "MCAk"):
        few = generated(survey, 2, 24, 5)
        yield case(f"{method}-C12-by-chance", few, 10, 2, method, nstart=1, seed=5)
    yield case("C15", FACTORS, 2, 1, "MCAk", 1.0)
    for method in ("clusCA", "iFCB"):
        yield case(f"{method}-C40", FACTORS, 3, 3, method)
    yield case("C17", FACTORS, 1, 2)
    yield case("C18", FACTORS.map("two columns", lambda table: table.iloc[:, :2]), 4, 3)


def _tuneclus() -> Iterator[Case]:
    case = _cases("tuneclus", nstart=2, seed=1)
    for method, data in _DATA.items():
        for criterion, dst in [("asw", "full"), ("asw", "low"), ("ch", "full"), ("ch", "low")]:
            yield case(f"{method}-{criterion}-{dst}", data, [3, 4], [1, 2], method, criterion, dst)
        yield case(f"{method}-crit", data, [3, 4], [2, 3], method, "crit")
    yield case("defaults", NUMBERS)
    yield case("options", NUMBERS, alpha=0.3, center=False, scale=False, rotation="promax")
    yield case("alphak", FACTORS, method="MCAk", alphak=0.7)
    yield case("smartStart", NUMBERS, 3, [1, 2], smartStart=_start(31, 3))
    kinds = FACTORS.map(
        "each kind of column",
        lambda t: _with_gaps(t).assign(
            item2=t["item2"].cat.set_categories(list("abzcd"), ordered=True),
            item3=t["item3"] == "a",
            item4=t["item4"].cat.codes.astype(int) ** 2,
        ),
    )
    for criterion in ("asw", "ch"):
        yield case(f"gower-{criterion}", kinds, method="clusCA", criterion=criterion)
    yield case("C24", NUMBERS, [4, 5], [1, 2, 3], alpha=1.0, criterion="crit")
    yield case("C25", MIXED, method="mixedRKM", alpha=0.75, scale=False)
    yield case("C27", NUMBERS, criterion="crit", nstart=1, seed=Stream(3))
    yield case("C28", NUMBERS, [2, 3, 4], [2, 3])


def _bootstraps() -> Iterator[Case]:
    whole = _cases("global_bootclus", nstart=2, nboot=2, seed=1)
    each = _cases("local_bootclus", nstart=2, nboot=2, seed=1)
    for method, data in _DATA.items():
        yield whole(method, data, [3, 4], 2, method)
        yield whole(f"{method}-one-nclus", data, 3, method=method)
        yield each(method, data, 3, 2, method)
    for case in (whole, each):
        yield case("options", NUMBERS, 3, 1, alpha=0.75, center=False, scale=False)
        yield case("mixed-unscaled", MIXED, 3, 2, "mixedRKM", scale=False)
        yield case("alphak", FACTORS, 3, 2, "MCAk", alphak=0.7)
        yield case("C34", NUMBERS.map("x1 as clu", lambda t: t.rename(columns={"x1": "clu"})), 3)
    yield whole("C29-smartStart", NUMBERS, 3, smartStart=_start(31, 3))
    yield whole("C32", NUMBERS, 2)
    yield each("C35", MIXED, 3, 2, "mixedRKM", alpha=0.75)


def _help_pages() -> Iterator[Case]:
    """Every call in the examples of clustrd's help pages, with a seed where they have none."""
    macro, bribery, diamond = dataset("macro"), dataset("bribery"), dataset("diamond")
    cmc, unpriced = (
        dataset("cmc").map("banded", _banded),
        diamond.map("no price", lambda t: t.iloc[:, :6]),
    )
    bond = dataset("mybond").map("factors", lambda table: table.iloc[:, 7:])
    rotated: dict[str, Any] = {"rotation": "varimax", "scale": False}
    calls = {
        "RKM": (rkm := call("cluspca", macro, 3, 2, method="RKM", nstart=10, seed=1234, **rotated)),
        "FKM": call("cluspca", macro, 3, 2, method="FKM", rotation="varimax", seed=1234),
        "tandem": call("cluspca", macro, 3, 2, alpha=1, seed=1234),
        "PCA": call("cluspca", macro, 1, 2),
        "compromise": call("cluspca", IRIS, 3, 2, alpha=0.3, rotation="varimax", seed=1234),
        "clusCA": call("clusmca", cmc, 3, 2, method="clusCA", nstart=10, seed=1234),
        "MCAk": call("clusmca", cmc, 3, 2, method="MCAk", nstart=10, seed=1234),
        "MCA": call("clusmca", cmc, 1, 2),
        "bond-clusCA": call("clusmca", bond, 3, 2, nstart=100, seed=234),
        "bond-iFCB": call("clusmca", bond, 3, 2, method="iFCB", nstart=10, seed=1234),
        "mixedRKM": call("cluspcamix", diamond, 3, 2, method="mixedRKM", nstart=10, seed=1234),
        "mixed-tandem": call("cluspcamix", diamond, 3, 2, alpha=1, nstart=10, seed=1234),
        "PCAMIX": call("cluspcamix", diamond, 1, 2),
    }
    start = rkm.then("cluster_of")
    calls["FKM-from-RKM"] = call(
        "cluspca", macro, 3, 2, method="FKM", smartStart=start, seed=1234, **rotated
    )
    # The fixture withholds the scores that show R's wrong category scores on these data.
    withheld = {"MCAk": [Defect("C38", {"criterion": True})]}
    for name, fit in calls.items():
        yield Case(f"help-pages/{name}", fit, defects=withheld.get(name, []))
    tune, whole, each = (
        _cases(f, seed=1234) for f in ("tuneclus", "global_bootclus", "local_bootclus")
    )
    for case in (
        tune("RKM", macro, [3, 4], [2, 3], "RKM", "asw", "low", nstart=1),
        tune("clusCA", bribery, [4, 5], [3, 4], "clusCA", "ch", nstart=20),
        tune("mixedRKM", unpriced, [3, 4], [2, 3], "mixedRKM", "asw", "low", nstart=5),
        whole("mixedRKM", unpriced, [3, 4], method="mixedRKM", nboot=3, nstart=1),
        whole("RKM", macro, [2, 3, 4, 5], method="RKM", nboot=5, nstart=10),
        whole("clusCA", bribery, [2, 3, 4, 5], method="clusCA", nboot=5, nstart=1),
        each("RKM", IRIS, 3, 2, "RKM", nboot=5, nstart=1),
        each("mixedRKM", unpriced, 4, 3, "mixedRKM", nboot=5, nstart=10),
        each("clusCA", bribery, 5, 4, "clusCA", nboot=10, nstart=1),
    ):
        yield Case(f"help-pages/{case.name.replace('/', '-')}", case.call)


def _streams() -> Iterator[Case]:
    """After one ``set.seed``, the next uniforms show where a call left the stream."""
    few: dict[str, Any] = {"nstart": 2}
    scripts = {
        "cluspca": ("cluspca", (NUMBERS, 3, 2), few),
        "cluspca-smartStart": ("cluspca", (NUMBERS, 3, 2), {**few, "smartStart": _start(31, 3)}),
        "pca": ("cluspca", (NUMBERS, 1, 2), few),
        "cluspcamix": ("cluspcamix", (MIXED, 3, 2), few),
        "pcamix": ("cluspcamix", (MIXED, 1, 2), few),
        "clusmca": ("clusmca", (FACTORS, 3, 2), few),
        "tandem-mca": ("clusmca", (FACTORS, 3, 2, "MCAk", 1.0), few),
        "tuneclus": ("tuneclus", (NUMBERS,), few),
        "global_bootclus": ("global_bootclus", (NUMBERS,), {**few, "nboot": 2}),
        "local_bootclus": ("local_bootclus", (MIXED, 3, 2, "mixedRKM"), {**few, "nboot": 2}),
    }
    for name, (function, args, options) in scripts.items():
        stream = Stream(3)
        before = call(function, *args, seed=stream, **options)
        yield Case(f"streams/{name}", before.then("next_uniforms", seed=stream))


def cases() -> Iterator[Case]:
    for group in (_cluspca, _cluspcamix, _clusmca, _tuneclus, _bootstraps, _help_pages, _streams):
        yield from group()
