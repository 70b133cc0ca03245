"""The fields of a saved clustering beside other values of them, on the harness's scales."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits.clustering.derive import restored
from clustrd_py.rfiles.fits.clustering.saved import (
    COORDINATES,
    COUNTS,
    OF_COLUMNS,
    OF_ROWS,
    Derivation,
    numbers_in,
)
from parity.auditing.evidence import Comparison, bare
from parity.calls.steps import Step
from parity.comparing.alignment import best_signs
from parity.comparing.measure import Scale
from parity.comparing.pair import Pair
from parity.suite.families.clustrd.asked import coding_of
from parity.suite.families.clustrd.scales import scale_fit

_TOLERANCES = {**dict.fromkeys(COUNTS, "exact"), "*": "decomposition"}


def compared_with(found: Derivation, step: Step, values: Mapping[str, Floats]) -> list[Comparison]:
    """Each saved field beside ``values``. They set the scales, so that no saved number does."""
    saved, labelled = found.saved.fields(), restored(found)
    pair = Pair({}, {name: bare(x) for name, x in values.items()}, _TOLERANCES)
    scale_fit(pair, step, "")
    compared = []
    for name, numbers in saved.items():
        measured, of_rows = pair.measured(name), name in OF_ROWS
        table = getattr(labelled, name) if name in OF_COLUMNS else None
        labels = found.data.frame.index if of_rows else getattr(table, "index", None)
        ours, tolerance = values.get(name, np.empty(0)), measured.tolerance.name
        compared.append(Comparison(name, numbers, ours, tolerance, measured.scale, labels, of_rows))
    return compared


def against_derived(found: Derivation, step: Step) -> list[Comparison]:
    """In unlike units the derivation is no more accurate than R, so scores check the loadings."""
    compared = compared_with(found, step, found.fields())
    if not in_unlike_units(step):
        return compared
    coarse = {name: Scale((0, 1), least=(found.scale(name),)) for name in OF_COLUMNS}
    return [replace(c, scale=coarse.get(c.name, c.scale)) for c in compared]


def in_unlike_units(step: Step) -> bool:
    """Whether the reference finds the columns' units far enough apart to cost R digits."""
    if step.arguments.get("scale", True) and step.arguments["nclus"] > 1:
        return False
    coded = coding_of(step)
    return bool(step.function.name != "clusmca" and coded and coded.in_unlike_units)


def aligned_numbers(fit: ClusterFit, found: Derivation) -> dict[str, Any]:
    """The fields of ``fit`` that the saved fit has too, with the saved fit's signs."""
    values = numbers_in({name: getattr(fit, name, None) for name in found.saved.fields()})
    signs = best_signs(values["obscoord"], found.saved.obscoord)
    return {name: x * signs if name in COORDINATES else x for name, x in values.items()}
