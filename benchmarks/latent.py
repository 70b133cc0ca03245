"""Latent classes beside R's poLCA and StepMix, on two surveys from R's FactoMineR."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import InR, Peer, Work, r_has
from clustrd_py import poLCA, read_r

_SAVE = "data(tea, hobbies, package = 'FactoMineR'); save(tea, hobbies, file = commandArgs(TRUE))"
# StepMix has other starts, so it is held only to a like log-likelihood.
_LIKELIHOOD_MARGIN = 2e-3


def _answer(data: pd.DataFrame, nclass: int, nrep: int) -> np.ndarray:
    fit = poLCA(None, data, nclass, nrep=nrep, seed=1)
    return np.concatenate([[fit.llik], fit.cluster, fit.P, fit.P_se])


def _stepmix(codes: np.ndarray, nclass: int, nrep: int) -> float:
    """With its own default rule for stopping, which is looser, and without standard errors."""
    from stepmix import StepMix

    model = StepMix(nclass, measurement="categorical", n_init=nrep, random_state=1, progress_bar=0)
    return model.fit(codes).score(codes) * len(codes)


def _work(name: str, data: pd.DataFrame, nclass: int, nrep: int) -> Work:
    data = data.set_axis([f"item{at + 1}" for at in range(data.shape[1])], axis=1)
    source = (
        f"{{set.seed(1); m <- poLCA(cbind({', '.join(data)}) ~ 1, data, {nclass}, nrep = {nrep}, "
        "verbose = FALSE); c(m$llik, m$predclass, m$P, m$P.se)}"
    )
    peer = Peer(
        "StepMix",
        partial(_stepmix, data.apply(lambda item: item.cat.codes).to_numpy(), nclass, nrep),
        lambda ours, theirs: abs(theirs[0] / ours[0] - 1),
        _LIKELIHOOD_MARGIN,
    )
    return Work(
        "latent classes",
        f"poLCA on {name}, {len(data):,} x {data.shape[1]}, {nclass} classes, nrep={nrep}",
        data,
        partial(_answer, data, nclass, nrep),
        InR("poLCA", source),
        [peer] if find_spec("stepmix") else [],
    )


def works() -> Iterator[Work]:
    if not r_has("FactoMineR"):
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "surveys.RData"
        subprocess.run(["Rscript", "-e", _SAVE, str(path)], check=True)
        surveys = read_r(path)
    yield _work("hobbies", surveys["hobbies"].iloc[:, :18], 4, 5)
    yield _work("tea", surveys["tea"].iloc[:, :18], 4, 20)
