"""The entries that a result cannot report itself: mostly, the calls on which R fails."""

from collections.abc import Iterator

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.methods.reduced import LARGE
from clustrd_py.columns import kind_of
from parity.extend import Run
from parity.families.clustrd.options import Options


def differences(run: Run, r_error: str | None) -> list[str]:
    try:
        call = Options.of(run)
        return list(_failures(call, r_error) if r_error else _silent_errors(call))
    except (ClustrdError, TypeError):  # the call itself is at fault
        return []


def _kinds(call: Options) -> set[str]:
    return {kind_of(name, column) for name, column in call.data.items()}


def _silent_errors(call: Options) -> Iterator[str]:
    data, kinds = call.data, _kinds(call)
    numbers = data.select_dtypes("number")
    if call.alpha is not None and call.alpha < 0.5 and not call.given["center"]:
        # The asymmetry that misleads R comes from cancelling large means.
        far_from_origin = (numbers.mean().abs() > 5 * numbers.std()).any()
        if len(data) < LARGE and far_from_origin:
            yield "C3"
    if call.mixed and "categorical" not in kinds and kinds & {"text", "logical"}:
        yield "C23"
    if call.mixed and call.given["scale"] and (numbers.nunique() == 1).any():
        yield "C23"
    if call.alphak not in (None, 1) and call.sizes[0][0] > 1 and not call.given["as_r"]:
        yield "C39"
    if call.bootstrap and "clu" in data.columns:
        yield "C34"


def _failures(call: Options, error: str) -> Iterator[str]:
    """Each entry needs both its circumstances and, where that is specific, R's message."""
    data, kinds, sizes = call.data, _kinds(call), call.sizes
    (n, columns), k = data.shape, sizes[0][0]
    rotated = call.given.get("rotation", "none") != "none"
    some_d_is_1 = any(d == 1 for _, d in sizes)
    if not call.categorical:
        width = sum(c.nunique() if kind_of(name, c) != "numeric" else 1 for name, c in data.items())
        if (some_d_is_1 and (k == 1 or rotated)) or (k == 1 and n < width):
            yield "C5"
        if k == 1 and "non-negative definite" in error:
            yield "C5"
        if rotated and "infinite or missing values" in error and (data.nunique() == 1).any():
            yield "C5"
        if n >= LARGE and data.columns.isin(["group", "trueOrd"]).any():
            yield "C9"
    if "subscript out of bounds" in error and max(sizes)[0] > n / 4:
        yield "C8"
    if "not found" in error and np.nanmax(data.select_dtypes("number").abs(), initial=0) > 1e4:
        yield "C10"
    if call.categorical:
        if call.method == "iFCB" and "non-conformable" in error:
            yield "C12"
        if call.alphak == 1 and (some_d_is_1 or "$ operator is invalid" in error):
            yield "C15"
        plain_mca = k == 1 or call.alphak == 1
        if plain_mca and ("non-conformable arguments" in error or "positive length" in error):
            yield "C15"
        factors = [column for _, column in data.select_dtypes("category").items()]
        unused = any(column.nunique() < len(column.cat.categories) for column in factors)
        if call.method != "clusCA" and (unused or columns == 1):
            yield "C16"
        too_deep = call.alphak == 1 and "subscript out of bounds" in error
        if too_deep or any(d > columns for _, d in sizes):
            yield "C18"
    if call.mixed:
        if rotated and call.function == "cluspcamix":
            yield "C20"
        if kinds & {"text", "logical"} or "numeric" not in kinds:
            yield "C21"
        if k == 1 and n >= LARGE:
            yield "C22"
    if call.function == "tuneclus":
        first_k, first_d = (np.ravel(call.given[f"n{x}range"])[0] for x in ("clus", "dim"))
        if first_d >= first_k or ("text" in kinds and "invalid type" in error):
            yield "C28"
    if call.bootstrap and call.method not in ("RKM", "FKM"):
        local = call.function == "local_bootclus"
        if local and (
            call.given["alpha"] is not None or (call.categorical and kinds != {"categorical"})
        ):
            yield "C35"
    if call.bootstrap and ("low frequency" in error or "infinite or missing values" in error):
        yield "C35"
