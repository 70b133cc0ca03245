"""Do the clusterings of real tables depend on the build of NumPy, or on OpenBLAS's kernel?

    python -m benchmarks.machines [PYTHON ...]

Each PYTHON is the interpreter of another environment that has the package. R must have FactoMineR
and MASS, and the processor must be able to run each kernel.
"""

import itertools
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from clustrd_py import clusmca, cluspca, cluspcamix, read_r

KERNELS = ("Nehalem", "Haswell", "SkylakeX")
SIZES = ((2, 1), (3, 2), (3, 3), (5, 3), (6, 2))
STARTS_AND_SEEDS = ((1, 1), (1, 2), (1, 3), (10, 1))
_SAVE = (
    "data(tea, hobbies, poison, package = 'FactoMineR'); "
    "data(farms, Boston, crabs, package = 'MASS'); save(list = ls(), file = commandArgs(TRUE))"
)
_WORK = "import sys; from benchmarks.machines import fit_all; fit_all(*sys.argv[1:])"


def analyses(path: str) -> Iterator[tuple[str, Any, Any, dict[str, Any]]]:
    tables = read_r(path)
    tables["Boston"] = tables["Boston"].astype({"chas": "category"})
    tables["hobbies"] = tables["hobbies"].drop(columns="Profession")  # MCAk takes no gaps
    for name, data in tables.items():
        factors, numbers = data.select_dtypes("category"), data.select_dtypes("number")
        for alpha in (0, 0.25, 0.5, 1):
            yield name, cluspcamix, data, {"alpha": alpha}
            if numbers.shape[1] > 3:
                yield name, cluspca, numbers, {"alpha": alpha}
        if factors.shape[1] > 3:
            for method, alphak in [("clusCA", 0.5), ("iFCB", 0.5), ("MCAk", 0.5), ("MCAk", 1)]:
                yield name, clusmca, factors, {"method": method, "alphak": alphak}


def fit_all(tables: str, results: str) -> None:
    warnings.simplefilter("ignore")
    fits = {}
    for name, function, data, options in analyses(tables):
        for (k, d), (nstart, seed) in itertools.product(SIZES, STARTS_AND_SEEDS):
            fit = function(data, k, d, nstart=nstart, seed=seed, **options)
            call = f"{function.__name__}({name}, {k}, {d}, {nstart=}, {seed=}, **{options})"
            fits[call] = fit.cluster.to_numpy(), fit.obscoord.to_numpy()
    Path(results).write_bytes(pickle.dumps(fits))


def same(one: Any, other: Any) -> bool:
    signs = np.where((one[1] * other[1]).sum(axis=0) < 0, -1, 1)
    close = np.abs(one[1] * signs - other[1]).max() <= 1e-8 * np.abs(one[1]).max()
    return bool(close and (one[0] == other[0]).all())


def main() -> int:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        tables, results = Path(folder, "tables.RData"), Path(folder, "results")
        subprocess.run(["Rscript", "-e", _SAVE, tables], check=True)
        for python, kernel in itertools.product([sys.executable, *sys.argv[1:]], KERNELS):
            settings = os.environ | {"OPENBLAS_CORETYPE": kernel}
            subprocess.run([python, "-c", _WORK, tables, results], env=settings, check=True)
            runs.append(pickle.loads(results.read_bytes()))
    varying = [call for call in runs[0] if not all(same(runs[0][call], r[call]) for r in runs)]
    print(*varying, f"{len(varying)} of {len(runs[0])} fits vary in {len(runs)} builds.", sep="\n")
    return int(bool(varying))


if __name__ == "__main__":
    sys.exit(main())
