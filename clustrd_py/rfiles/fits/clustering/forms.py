"""What the form of a saved clustering says of the release of clustrd that made it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.results.tuning import CRITERIA
from clustrd_py.cluster.tuning import assess
from clustrd_py.errors import DataError
from clustrd_py.rbase.abbreviation import abbreviate
from clustrd_py.releases.clustrd import CLUSTRD, Releases, having
from clustrd_py.rfiles.fits.clustering.saved import CLOSE, Derivation, SavedFit, errors
from clustrd_py.rfiles.fits.fields import Unsupported, number

# A behaviour, and whether the object shows it or rules it out.
_Sign = tuple[str, bool]
_HALF_THE_LAST_DECIMAL = 5.001e-4


def releases_with_form(
    saved: SavedFit,
    fields: Mapping[Any, Any],
    tuning: Mapping[Any, Any] | None,
    *,
    lost_levels: bool,
) -> Releases:
    """The releases that write such fields. ``lost_levels`` says that odata lacks unused levels."""
    signs = list(_of_mixed_data(saved, fields)) if saved.function == "cluspcamix" else []
    if tuning is not None:
        signs.append(("tuning_lacks_criterion", "crit" not in tuning))
    if lost_levels:
        signs += [("data_saved_as_factors", True), ("gaps_are_categories", False)]
    releases = tuple(CLUSTRD.releases)
    for sign in signs:
        releases = having(releases, *sign)
    if not releases:
        raise DataError("No one release writes this set of fields.")
    # Tidying an object can change these, so they never rule out every release.
    for sign in _hints(saved, fields, tuning):
        releases = having(releases, *sign) or releases
    if having(releases, "mixed_rotates_numbers") and _scores_leave_out_factors(saved):
        raise Unsupported(
            "Its scores leave out the factors, as those of clustrd 1.3.8 do after a rotation. They "
            "are then not the scores that were clustered, and nothing ties them to the partition."
        )
    return releases


def with_criteria(tuning: Mapping[Any, Any], found: Derivation) -> list[Mapping[Any, Any]]:
    """A tuning's fields. If they lack ``crit``, with each that it may be, the likeliest first."""
    if "crit" in tuning:
        return [tuning]
    best = number(tuning, "critbest")
    solution = replace(found.solution, criterion=found.saved.criterion)
    parts = found.analysis, found.data.table, found.design
    off = {
        name: min(
            abs(assess([solution], name, d, *parts, None)[0][0] - best) for d in ("full", "low")
        )
        for name in CRITERIA
    }
    names = sorted(off, key=off.__getitem__)
    matching = [name for name in names if off[name] <= _HALF_THE_LAST_DECIMAL]
    return [{**tuning, "crit": name} for name in matching or names]


def _of_mixed_data(saved: SavedFit, fields: Mapping[Any, Any]) -> Iterator[_Sign]:
    yield "no_mixed_data", False
    if saved.k > 1 and not saved.odata.select_dtypes("category").empty:
        yield "mixed_one_table", saved.attcatcoord is None


def _hints(
    saved: SavedFit, fields: Mapping[Any, Any], tuning: Mapping[Any, Any] | None
) -> Iterator[_Sign]:
    stored, loadings = fields.get("odata"), fields.get("attcoord")
    factors = [str(name) for name in saved.odata.select_dtypes("category").columns]
    if saved.function == "cluspcamix" and saved.k == 1:
        yield "mixed_lacks_scaling", not saved.says_scaling
        if isinstance(loadings, pd.DataFrame) and factors:
            names = loadings.index.astype(str)
            if list(abbreviate(factors, 3)) != factors:
                yield "mixed_one_table", all(names.str.startswith(f"{x}.").any() for x in factors)
    if saved.function == "clusmca" and isinstance(stored, pd.DataFrame):
        only_factors = stored.select_dtypes("category").shape == stored.shape
        yield from () if only_factors else [("data_saved_as_factors", False)]
    if tuning is not None and isinstance(grid := tuning.get("critgrid"), pd.DataFrame):
        yield "grid_has_bare_numbers", all(str(name).isdecimal() for name in grid.columns)


def _scores_leave_out_factors(saved: SavedFit) -> bool:
    """Whether mixed data have scores that are the numeric columns times their loadings."""
    x = saved.odata.select_dtypes("number").to_numpy(float)
    if saved.attcatcoord is None or saved.d == 1 or x.shape[1] != len(saved.attcoord):
        return False
    with np.errstate(all="ignore"):
        x = x - x.mean(axis=0) if saved.center else x
        x = x / np.sqrt((x**2).mean(axis=0)) if saved.scale else x
        # Loadings of full length leave nothing to the factors, in any release.
        shortened = np.abs(np.linalg.norm(saved.attcoord, axis=0) - 1).max() > 1e-4
        noise = np.abs(saved.obscoord).max() < CLOSE * np.abs(x).max()
        follow = errors(saved.obscoord, x @ saved.attcoord).max() < CLOSE
    return bool(shortened and follow and not noise)
