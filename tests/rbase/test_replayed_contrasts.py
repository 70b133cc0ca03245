"""A saved fit with an ordered factor of many levels is read with R's own inaccurate coding."""

import subprocess

import numpy as np
import pytest

from clustrd_py.rbase.polynomials import contrasts_as_in_r


@pytest.mark.needs_r
def test_the_replayed_contrasts_are_rs_up_to_sign():
    code = "cat(sprintf('%.17g', contr.poly(24)))"
    printed = subprocess.check_output(["Rscript", "-e", code], text=True)
    in_r, ours = np.array(printed.split(), float).reshape(23, 24), contrasts_as_in_r(24).T
    signs = np.sign(np.vecdot(ours, in_r))[:, None]
    np.testing.assert_allclose(ours * signs, in_r, rtol=0, atol=1e-6)
