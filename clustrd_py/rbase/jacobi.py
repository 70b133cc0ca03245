"""A singular value decomposition whose accuracy does not depend on the columns' units."""

import numpy as np

from clustrd_py.rbase.arrays import Floats


def jacobi_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin U, d and V', by Drmac and Veselic's method."""
    from scipy.linalg.lapack import dgejsv

    wide = matrix.shape[0] < matrix.shape[1]
    # Pivot both rows and columns, keep the whole range of values, and perturb nothing.
    d, u, v, work, _, info = dgejsv(matrix.T if wide else matrix, joba=2, jobr=0, jobt=0, jobp=0)
    if info:
        raise np.linalg.LinAlgError("The singular value decomposition did not converge.")
    d = d * (work[0] / work[1])
    return (v, d, u.T) if wide else (u, d, v.T)
