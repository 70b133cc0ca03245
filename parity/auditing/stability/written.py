"""The audit of a bootstrap that ``write_r`` saved, and that R would not have given."""

import numpy as np

from clustrd_py.cluster.engine.agreement import adjusted_rand, concordance
from clustrd_py.cluster.results.refits import PartitionStability
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.fields import numbers
from clustrd_py.rfiles.results.record import record_of
from parity.auditing.stability.indexes import compared, jaccard_for, of_pairs, out_of_range
from parity.auditing.stability.saved import GLOBAL, SavedBootstrap
from parity.reports.audit.findings import Finding, Outcome, failed
from parity.reports.summary import listed


def audit_own_bootstrap(place: Place) -> Finding | None:
    """Its indexes are held to the right formulas. None for a run that should be R's."""
    record = record_of(place.fields)
    if not record or record.changed:
        return None
    result = record.result
    if not (result.differs_from_r or isinstance(result, PartitionStability)):
        return None
    saved = SavedBootstrap.of(place)
    checks = []
    if place.kind != GLOBAL:
        checks.append(jaccard_for(saved, (result.cluster.to_numpy() - 1).astype(np.uint32)))
    for name, measure in (("rand", adjusted_rand), ("moc", concordance)):
        if name in place.fields:
            values = numbers(place.fields, name).reshape(len(saved.rows), -1)
            checks.append(compared(name, values, of_pairs(saved, measure)))
    finding = Finding(
        verdict=Outcome.CONSISTENT,
        headline="The indexes stand.",
        caveat="The fits to the resamples were not repeated.",
        reason="The indexes follow from the saved partitions.",
        fields=(*out_of_range(saved), *(check.result() for check in checks)),
        not_checked={"clust1, clust2": "The run is not R's, which is all that the audit repeats."},
        notes=(f"clustrd-py {record.written_by} wrote it.",),
    )
    if wrong := finding.wrong_fields:
        return failed(finding, f"The saved {listed(wrong)} do not follow from the rest.")
    return finding
