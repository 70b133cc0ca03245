"""From a table with labels to the finding on its partition."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.methods.analysis import prepare
from clustrd_py.cluster.methods.table import METHODS, analysis_of
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.fits import fit_of
from clustrd_py.columns import quote_some
from clustrd_py.parallel import one_blas_thread
from clustrd_py.remedies import in_python, named
from parity.auditing.clustering import optima
from parity.auditing.clustering.reruns import Rerun
from parity.auditing.evidence import row_label
from parity.auditing.partitions.published import Published
from parity.auditing.partitions.stopping import Stop
from parity.auditing.partitions.verdicts import (
    by_stopping_point,
    ends_after_a_worse_round,
    with_seed,
    without_copies,
)
from parity.auditing.request import ONLY_THE_LATEST, R_STARTS, Request
from parity.errors import UsageError
from parity.reports.audit.findings import Finding, Outcome, Setting
from parity.reports.audit.plots import cluster_map

_MOST_LINES = 30


@dataclass(frozen=True, kw_only=True)
class PartitionFinding(Finding):
    """What the audit found about a published partition."""

    derived: Mapping[str, Any]
    """The criterion, and by name the sizes, centroids and loadings that follow from it."""
    result: ClusterFit = field(repr=False)
    """The fit at the partition. Its clusters are numbered in the order of ``derived["size"]``."""


def audit_partition(published: Published, request: Request) -> PartitionFinding:
    assert request.method is not None
    method, k = METHODS[request.method], len(published.names)
    given = request.arguments_of(method)
    if (request.nclus or k) < k:
        raise UsageError(
            f"{named('nclus')} is {request.nclus}, but the labels name {k} clusters. Leave it out."
        )
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), one_blas_thread():
        options = {"nstart": R_STARTS, "ndim": request.ndim or _usual_ndim(published, given)}
        options |= given
        stop = Stop.of(published.frame, published.labels, options)
        arguments = {"nclus": request.nclus or k, **options, **stop.analysis.options}
        rerun = Rerun(method.function, stop.frame, arguments)
        finding = by_stopping_point(stop, published, options, set(given), rerun)
        finding = with_seed(finding, stop, rerun, request)
        finding = without_copies(finding, stop, published, options)
        if request.older_release and finding.verdict is Outcome.FAILS:
            headline = f"{finding.headline} {ONLY_THE_LATEST}"
            finding = replace(finding, verdict=Outcome.NOT_CHECKED, headline=headline)
        finding = _with_optima(finding, stop, rerun.changed(nclus=k), request)
        fit = fit_of(stop.analysis, stop.frame.copy(), stop.table, stop.design, stop.solution, None)
    origins = dict.fromkeys(given, "given") | {"nclus": "given" if request.nclus else "counted"}
    settings = {name: Setting(x, origins.get(name, "assumed")) for name, x in arguments.items()}
    if request.seed is not None:
        settings["seed"] = Setting(request.seed, "given")
    places, derived = published.positions, _derived(fit, published)
    marks = {row: row_label(places[row], published.rows) for row in finding.rows[:50]}
    plot = cluster_map("The published clusters", stop.solution.scores, stop.labels, marks)
    finding = replace(
        finding,
        kind="partition",
        headline=" ".join([finding.headline, *published.doubts]),
        settings=settings,
        rows=tuple(int(places[row]) + 1 for row in finding.rows),
        notes=(*_notes(published, stop, finding.rows, request), *_figures(derived)),
        not_checked={
            **finding.not_checked,
            "(figures)": "The table holds no criterion, centroids or loadings. Compare the "
            "paper's with those above, whose signs are arbitrary.",
        },
        plots=(replace(plot, names=published.names),),
    )
    return PartitionFinding(**vars(finding), derived=derived, result=fit)


def _usual_ndim(published: Published, given: Mapping[str, Any]) -> int:
    # A constant column is refused if it is to be scaled.
    scale: dict[str, Any] = {"scale": False} if given.get("scale") is False else {}
    usual = analysis_of(given["method"], nstart=1, as_r=False, **scale)
    analysis, _, _, design = prepare(usual, published.frame, None)
    return min(len(published.names) - 1, analysis.most_dimensions(design)[0])


def _with_optima(finding: Finding, stop: Stop, rerun: Rerun, request: Request) -> Finding:
    if request.starts == 0:
        return finding
    published = stop.misplaced[2] if stop.analysis.tandem else stop.solution.criterion
    try:
        if len(rerun.changed(nstart=2, seed=1).run().start_criteria) > 1:
            best = optima.search(rerun, stop.analysis, stop.labels, published, "published", request)
            return replace(finding, optima=best)
        reason = optima.TRIVIAL
    except ClustrdError as error:
        reason = str(error)
    return replace(finding, not_checked={**finding.not_checked, "(optima)": reason})


def _derived(fit: ClusterFit, published: Published) -> dict[str, Any]:
    derived = {
        "criterion": float(fit.criterion),
        "size": dict(zip(published.names, fit.size.tolist(), strict=True)),
        "centroid": dict(zip(published.names, fit.centroid.to_numpy().tolist(), strict=True)),
    }
    for name in ("attcoord", "attcatcoord"):
        if (table := getattr(fit, name, None)) is not None:
            derived[name] = dict(zip(map(str, table.index), table.to_numpy().tolist(), strict=True))
    return derived


def _notes(published: Published, stop: Stop, rows: Any, request: Request) -> Iterator[str]:
    table = stop.table
    for kind, names in (("numbers", table.is_number), ("categories", ~table.is_number)):
        if names.any():
            columns = quote_some(table.columns[names], _MOST_LINES)
            yield f"Taken as {kind}, in {len(table.rows):,} rows: {columns}."
    if gaps := sum(int((factor.codes < 0).sum()) for factor in table.factors):
        yield f"The categories have {gaps:,} gaps."
    for name in request.unused_with(stop.analysis.method):
        yield f"{named(name)} does not apply to this method."
    if ends_after_a_worse_round(stop):
        yield "R's figures for this method can be an earlier round's, and so differ from these."
    if stop.defects:
        yield "A defect of R changes this method's dimensions, so R's figures differ from these."
    for row in rows[:10]:
        own, nearer = (published.names[x] for x in (stop.labels[row], stop.margins[row].argmax()))
        yield f"The label of {published.named([row])} is {own!r}, and {nearer!r} is nearer."


def _figures(derived: Mapping[str, Any]) -> Iterator[str]:
    def shown(values: list[float]) -> str:
        return ", ".join(f"{value:.4g}" for value in values)

    yield f"The criterion of this partition is {derived['criterion']:.7g}."
    for name, size in list(derived["size"].items())[:_MOST_LINES]:
        yield f"Cluster {name!r}: size {size:,}, centroid {shown(derived['centroid'][name])}."
    columns = derived["attcoord"] | derived.get("attcatcoord", {})
    for name, values in list(columns.items())[:_MOST_LINES]:
        yield f"Loadings or coordinates of {name!r}: {shown(values)}."
    if max(len(columns), len(derived["size"])) > _MOST_LINES:
        yield f"{in_python('.derived', '--json')} has the other clusters and columns."
