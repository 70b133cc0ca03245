"""Learn caret's preprocessing from some rows, as it does for the final model and in each fold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits.caret.steps import PreProcess, components, yeo_johnson
from parity.auditing.caret.filters import filtered_out

_BOX_COX_POWERS = -2 + 0.1 * np.arange(41)
_YEO_JOHNSON_LIMIT = 3.0


@dataclass(frozen=True)
class Learner:
    """``options`` are ``preProcOptions``. No step touches the ``ignored`` columns."""

    steps: frozenset[str]
    options: Mapping[str, Any]
    ignored: tuple[str, ...] = ()

    def learn(self, table: pd.DataFrame, Y: Floats) -> tuple[PreProcess, bool]:
        """The steps, and whether rounding decides any. ``DataError`` where R would stop."""
        table, steps = table.drop(columns=list(self.ignored)), set(self.steps)
        if table.shape[1] == 1:
            steps -= {"pca", "spatialSign"}
        if steps & {"pca", "spatialSign"} and "range" not in steps:
            steps |= {"center", "scale"}
        removed, tied = filtered_out(table, Y, steps, self.options)
        found = self._powers(table, PreProcess(removed), steps)
        found = self._scales(found.apply(table), found, steps)
        scaled = found.apply(table)
        if "medianImpute" in steps:
            found = replace(found, median=scaled.median().fillna(0.0))
        if "pca" in steps:
            rotation, is_open = self._rotation(scaled.dropna())
            found, tied = replace(found, rotation=rotation), tied or is_open
        return replace(found, signed=tuple(scaled) if "spatialSign" in steps else ()), tied

    def _powers(self, table: pd.DataFrame, found: PreProcess, steps: set[str]) -> PreProcess:
        fewest = self.options.get("numUnique", 3)

        def powers(estimate: Any) -> pd.Series:
            columns = {name: x.dropna().to_numpy() for name, x in found.apply(table).items()}
            each = {k: estimate(x) for k, x in columns.items() if len(np.unique(x)) >= fewest}
            return pd.Series(each, dtype=float).dropna()

        if "BoxCox" in steps:
            found = replace(found, box_cox=powers(_box_cox), fudge=self.options.get("fudge", 0.2))
        if "YeoJohnson" in steps:
            found = replace(found, yeo_johnson=powers(_yeo_johnson))
        return found

    def _scales(self, table: pd.DataFrame, found: PreProcess, steps: set[str]) -> PreProcess:
        varies = table.max() > table.min()
        if "center" in steps:
            found = replace(found, mean=table.mean().where(varies, table.max()))
        if "scale" in steps:
            found = replace(found, std=table.std().where(varies, 1.0))
        if "range" in steps:
            bounds = tuple(np.ravel(self.options.get("rangeBounds", found.bounds)))
            least, greatest = table.min()[varies], table.max()[varies]
            found = replace(found, least=least, greatest=greatest, bounds=bounds)
        return found

    def _rotation(self, table: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
        """The axes of the correlation matrix, and whether two of them could be mixed."""
        if min(table.shape) < 2 or not (table.max() > table.min()).all():
            raise DataError("pca needs two predictors, and none that is constant.")
        standardised = ((table - table.mean()) / table.std()).to_numpy()
        _, sizes, axes = np.linalg.svd(standardised, full_matrices=False)
        shares = sizes**2 / np.sum(sizes**2)
        enough = max(2, int(np.sum(shares.cumsum() < self.options.get("thresh", 0.95))) + 1)
        count = int(self.options.get("pcaComp") or enough)
        gaps = -np.diff(sizes, append=0.0)[:count]
        return components(axes[:count].T, table.columns), bool(gaps.min() < 1e-8 * sizes[0])


def _box_cox(x: Floats) -> float:
    """The likeliest power on a grid. Over the geometric mean, that has the least variance."""
    if (x <= 0).any():
        return np.nan
    logs, powers = np.log(x) - np.log(x).mean(), _BOX_COX_POWERS[:, None]
    transformed = np.where(powers == 0, logs, np.expm1(powers * logs) / powers)
    return float(_BOX_COX_POWERS[transformed.var(axis=1).argmin()])


def _yeo_johnson(x: Floats) -> float:
    """The likeliest power, as near as Brent's search gets. One at a limit is not used."""
    from scipy.optimize import fminbound

    jacobian = np.sum(np.sign(x) * np.log1p(np.abs(x)))

    def loss(power: float) -> float:
        return float(len(x) / 2 * np.log(yeo_johnson(x, power).var()) - (power - 1) * jacobian)

    power = float(fminbound(loss, -_YEO_JOHNSON_LIMIT, _YEO_JOHNSON_LIMIT, xtol=1e-4))
    return power if _YEO_JOHNSON_LIMIT - abs(power) > 1e-3 else np.nan
