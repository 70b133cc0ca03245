"""Resampling beside a loop over ikpls, which is given the rows that we draw in our own time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.measure import InR, Peer, Work
from benchmarks.pls import Data, ikpls_models
from clustrd_py import RRandom, pls

WIDE, TALL, OTHERS = "pls wide resamples", "pls tall resamples", "pls other resampling"


def works() -> Iterator[Work]:
    spectra = Data(150, 1_900, 1, 12)
    yield subsamples(WIDE, spectra, 500)
    yield subsamples(WIDE, Data(60, 401, 1, 10), 500)
    yield subsamples(TALL, Data(2_000, 400, 1, 10), 200)
    yield subsamples(TALL, Data(20_000, 100, 1, 10), 200)
    yield subsamples(OTHERS, spectra, 500, scale=True)
    yield subsamples(OTHERS, spectra, 500, with_vip=True)
    yield permutations(spectra, 99)
    yield permutations(Data(2_000, 100, 1, 10), 99)
    yield double(Data(100, 400, 1, 10), 10)


def subsamples(
    group: str, data: Data, times: int, scale: bool = False, with_vip: bool = False
) -> Work:
    (X, Y), model, stream = data.arrays.values(), data.model(scale=scale), RRandom(1)
    drawn = [stream.positions(data.n, 0.7 * data.n) for _ in range(times)]

    def ours() -> Any:
        result = pls.resample(model, times, 0.7, seed=1)
        return result.vip if with_vip else result.coefficients

    def loop(fit: Any) -> np.ndarray:
        found = []
        for rows in drawn:
            fit.fit(X[rows], Y[rows], data.ncomp)
            if with_vip:
                explained = np.square(fit.Q[0]) * np.square(fit.T).sum(axis=0)
                found.append(np.sqrt(data.p * np.square(fit.W) @ explained / explained.sum()))
            else:
                found.append(fit.B[-1, :, 0].copy())
        return np.transpose(found)

    name = f"{times} fits on 70%{' scale' * scale}{' with VIP' * with_vip}"
    peers = [Peer("ikpls", partial(loop, fit)) for fit in _ikpls(data, scale)]
    return data.work(group, name, ours, None, peers=peers)


def permutations(data: Data, nperm: int) -> Work:
    (X, Y), model, stream = data.arrays.values(), data.model(), RRandom(1)
    segments = pls.cvsegments(data.n, 10, seed=stream)
    shuffled = [Y[stream.positions(data.n)] for _ in range(nperm)]

    def loop(fit: Any) -> np.ndarray:
        PRESS = np.zeros((nperm, data.ncomp))
        for held in segments:
            training = np.delete(X, held, axis=0)
            for errors, y in zip(PRESS, shuffled, strict=True):
                fit.fit(training, np.delete(y, held, axis=0), data.ncomp)
                errors += np.square(fit.predict(X[held]) - y[held]).sum(axis=(1, 2))
        return 1 - PRESS.min(axis=1) / (data.n * Y.var())

    return data.work(
        OTHERS,
        f"{nperm} permutations of 10 folds",
        lambda: pls.permutation_test(model, nperm, seed=1).permuted,
        None,
        peers=[Peer("ikpls", partial(loop, fit)) for fit in _ikpls(data, scale=False)],
    )


def double(data: Data, repl: int) -> Work:
    model = data.model()
    call = f"mvr_dcv(Y ~ X, {data.ncomp}, data, method = 'kernelpls', repl = {repl})"
    return Work(
        OTHERS,
        f"{repl} double cross-validations, {data.n:,} x {data.p:,}, {data.m}",
        data.table,
        lambda: pls.double_cv(model, repl, seed=1).predopt,
        InR("chemometrics", f"{{ set.seed(1); {call}$predopt }}"),
    )


def _ikpls(data: Data, scale: bool) -> Iterator[Any]:
    """Both algorithms, where X'X is not hopeless."""
    return ikpls_models((1, 2) if data.p < data.n else (1,), scale)
