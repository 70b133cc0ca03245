"""Independent checks of the maths, for results that R cannot confirm."""

import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError, RRandom, clusmca, cluspca, cluspcamix
from clustrd_py.cluster.results import ClusMCAFit, ClusPCAMixFit
from clustrd_py.rbase.arrays import Floats
from parity.extend import Run, require_close
from parity.families.clustrd import dense
from parity.families.clustrd.options import Options


def verify_fit(run: Run) -> str:
    nclus = Options.of(run).sizes[0][0]
    require_close("number of clusters", len(run.result.size), nclus, "exact")
    return check_fit(run.result)


def check_fit(fit: Any) -> str:
    """Check a fit against its own data and partition."""
    scores, labels = fit.obscoord.to_numpy(), fit.cluster.to_numpy()
    sizes = np.sort(np.bincount(labels)[1:])[::-1]
    require_close("size", fit.size.to_numpy(), sizes, "exact")
    means, spread = dense.cluster_means(scores, labels), np.abs(scores).max()
    if len(sizes) > 1 or not fit.odata.isna().any(axis=None):
        require_close("centroid", fit.fitted().to_numpy(), means, "decomposition", spread)
    if not isinstance(fit, ClusMCAFit):
        return _check_metric(fit, scores, labels)
    if len(sizes) == 1 or (fit.method == "MCAk" and fit.alphak == 1):
        return _check_mca(fit, scores)
    check = {"clusCA": _check_clusca, "iFCB": _check_ifcb, "MCAk": _check_mcak}[fit.method]
    return check(fit, scores, labels)


def _check_metric(fit: Any, scores: Floats, labels: Any) -> str:
    mixed, d = isinstance(fit, ClusPCAMixFit), scores.shape[1]
    x = dense.standardised(fit.odata, mixed=mixed, center=fit.center, scale=fit.scale)
    alpha = fit.alpha if len(fit.size) > 1 else 1.0
    _, singular, axes = np.linalg.svd(x, full_matrices=False)
    basis = axes[singular > 1e-9 * singular[0]].T
    inside = x @ basis
    between = dense.cluster_means(inside, labels)
    matrix = (1 - alpha) * between.T @ between - (1 - 2 * alpha) * inside.T @ inside
    best, total = np.linalg.eigvalsh(matrix)[::-1][:d].sum(), (x**2).sum()
    if len(fit.size) > 1:
        require_close("criterion", fit.criterion, alpha * total - best, "criterion", total / 100)

    loadings = np.linalg.lstsq(inside, scores)[0]
    require_close("obscoord", scores, inside @ loadings, "decomposition")
    if basis.shape[1] >= d:
        shown = (basis @ loadings)[: len(fit.attcoord)]
        require_close("attcoord", fit.attcoord.to_numpy(), shown, "decomposition", 1.0)
        if fit.rotation != "promax" or len(fit.size) == 1:
            require_close("orthonormality", loadings.T @ loadings, np.eye(d), "decomposition")
        span = np.linalg.qr(loadings)[0]
        require_close("subspace", np.trace(span.T @ matrix @ span), best, "criterion", total / 100)
    return "The loadings span the best subspace for the partition, and give the scores and loss."


def _check_mca(fit: Any, scores: Floats) -> str:
    z = np.hstack(dense.indicators(fit.odata))
    coordinates, d = fit.attcoord.to_numpy(), scores.shape[1]
    masses = (z.T @ z).sum(axis=0) / (z.T @ z).sum()
    gamma_squared = 1 / (masses @ coordinates[:, 0] ** 2)
    expected = z @ coordinates * gamma_squared / fit.odata.shape[1]
    require_close("obscoord", scores, expected, "decomposition")
    standard = coordinates * np.sqrt(masses * gamma_squared)[:, None]
    burt = z.T @ z - np.diag(z.sum(axis=0)) * fit.odata.isna().any(axis=None)
    residuals = (burt / burt.sum() - np.outer(masses, masses)) / np.sqrt(np.outer(masses, masses))
    inertias = np.linalg.eigvalsh(residuals)[::-1][:d]
    require_close("inertias", standard.T @ residuals @ standard, np.diag(inertias), "decomposition")
    return "The categories have the leading standard coordinates, and each row lies at their mean."


def _check_clusca(fit: Any, scores: Floats, labels: Any) -> str:
    z = np.hstack(dense.indicators(fit.odata, keep_unused=True))
    centred, d = z - z.mean(axis=0), scores.shape[1]
    between = dense.cluster_means(centred / np.sqrt(np.maximum(z.sum(axis=0), 1)), labels)
    best = (np.linalg.svd(between, compute_uv=False)[:d] ** 2).sum()
    require_close("criterion", fit.criterion, best, "criterion")
    coordinates = fit.attcoord.to_numpy()
    gamma = 1 / np.sqrt(z.sum(axis=0) @ coordinates[:, 0] ** 2)
    require_close("obscoord", scores, centred @ coordinates * gamma**2, "decomposition")
    reached = (dense.cluster_means(scores / gamma, labels) ** 2).sum()
    require_close("between sum of squares", reached, best, "criterion")
    return "The scores follow from the categories, and separate the clusters as well as any can."


def _check_ifcb(fit: Any, scores: Floats, labels: Any) -> str:
    """The scores date from before the last k-means step, so only their directions are known."""
    sums = np.hstack(dense.indicators(fit.odata)) @ fit.attcoord.to_numpy()
    clear = np.abs(sums) > 1e-6 * np.abs(sums).max()
    require_close("signs", np.sign(scores[clear]), np.sign(sums[clear]), "exact")
    return "The centroids are the cluster means, and each row lies on its categories' side."


def _check_mcak(fit: Any, scores: Floats, labels: Any) -> str:
    blocks, a, d = dense.indicators(fit.odata), fit.alphak, scores.shape[1]
    f = scores / np.linalg.norm(scores[:, 0])
    z, u = np.hstack(blocks), dense.indicators(pd.DataFrame({"cluster": labels}))[0]
    weighted = [a * (z - z.mean(0)) / np.sqrt(len(blocks) * z.sum(0))]
    both = np.hstack([*weighted, (1 - a) * (u - u.mean(0)) / np.sqrt(u.sum(0))])
    leading = np.linalg.svd(both, compute_uv=False)[:d] ** 2
    require_close("obscoord", f.T @ both @ both.T @ f, np.diag(leading), "decomposition")
    groupings = [block.argmax(axis=1) for block in blocks]
    of_variables = sum(((f - dense.cluster_means(f, g)) ** 2).sum() for g in groupings)
    of_clusters = ((f - dense.cluster_means(f, labels)) ** 2).sum()
    require_close(
        "criterion", fit.criterion, a * of_variables + (1 - a) * of_clusters, "criterion", d
    )
    return "The scores are the leading singular vectors for the partition, and give the loss."


def verify_tuning(run: Run) -> str:
    call, tuning = Options.of(run), run.result
    check_fit(tuning.clusobjbest)
    values = {(tuning.nclusbest, tuning.ndimbest): _quality(tuning.clusobjbest, call)}
    if tuning.seed is not None:
        direct = {size: _direct(call, call.data, *size, tuning.seed) for size in call.sizes}
        best = direct[tuning.nclusbest, tuning.ndimbest]
        require_close("clusobjbest", tuning.clusobjbest.obscoord, best.obscoord, "arithmetic")
        values = {size: _quality(fit, call) for size, fit in direct.items()}
    for (k, d), value in values.items():
        if not np.isclose(tuning.critgrid.loc[k, d], value, rtol=1e-9, atol=5.001e-4):
            raise AssertionError(f"critgrid[{k}, {d}] is {tuning.critgrid.loc[k, d]}, not {value}.")
    pick = min if tuning.crit == "crit" and call.method != "clusCA" else max
    chosen = values[tuning.nclusbest, tuning.ndimbest]
    require_close("critbest", chosen, pick(values.values()), "criterion", 1e-3)
    return "The cells are direct fits, scored from all pairs of rows, and the best is returned."


def _quality(fit: Any, call: Options) -> float:
    criterion = call.given["criterion"].lower()
    if criterion == "crit":
        return fit.criterion
    if call.given["dst"].lower() == "low":
        distances = dense.euclidean(fit.obscoord)
    elif call.categorical or call.mixed:
        distances = dense.gower(fit.odata)
    else:
        x = dense.standardised(fit.odata, mixed=False, center=fit.center, scale=fit.scale)
        distances = dense.euclidean(x)
    index = dense.silhouette if criterion == "asw" else dense.calinski_harabasz
    return index(distances, fit.cluster)


def verify_bootstrap(run: Run) -> str:
    call, result = Options.of(run), run.result
    n, nboot = result.index1.shape
    mapped = [np.asarray(x).reshape(n, -1, nboot) for x in (result.clust1, result.clust2)]
    refits = 0
    for b in range(nboot):
        for at, size in enumerate(call.sizes):
            pair = [side[:, at, b] for side in mapped]
            _check_indexes(result, b, at, *pair)
            for labels, index in zip(pair, (result.index1, result.index2), strict=True):
                if (expected := _predicted(call, result, index.to_numpy()[:, b], size)) is not None:
                    require_close(f"replicate {b + 1}", labels, expected, "exact")
                    refits += 1
    return f"The indexes follow from the partitions, and {refits} direct fits predict theirs."


def _check_indexes(result: Any, b: int, at: int, first: Any, second: Any) -> None:
    if hasattr(result, "Jaccard"):
        overlaps = [dense.best_jaccard(result.cluster.to_numpy(), x) for x in (first, second)]
        require_close("Jaccard", result.Jaccard.to_numpy()[b], np.mean(overlaps, 0), "arithmetic")
        return
    require_close(
        "rand", result.rand.iloc[b, at], dense.adjusted_rand(first, second), "arithmetic", 1
    )
    require_close("moc", result.moc.iloc[b, at], dense.concordance(first, second), "arithmetic", 1)


def _predicted(call: Options, result: Any, rows: Any, size: tuple[int, int]) -> Any:
    """What a user gets by fitting the resample and predicting; None where that is refused."""
    if result.seed is None:
        return None
    seed = round(2**31 * RRandom(result.seed).runif(1, -1, 1)[0])
    start = call.given.get("smartStart")
    changes = {} if start is None else {"smartStart": np.asarray(start)[rows]}
    try:
        fit = _direct(call, call.data.iloc[rows], *size, seed, **changes)
        return fit.predict(call.data).to_numpy()
    except DataError:
        return None


def _direct(call: Options, data: Any, k: int, d: int, seed: int, **changes: Any) -> Any:
    function: Any = clusmca if call.categorical else cluspcamix if call.mixed else cluspca
    known = inspect.signature(function).parameters
    options = {name: value for name, value in call.given.items() if name in known}
    with warnings.catch_warnings(action="ignore"):
        return function(**options | {"data": data, "nclus": k, "ndim": d, "seed": seed} | changes)
