"""A flat table of raw spectra, given to a fit from R whose formula transforms them."""

import numpy as np
import pytest

from clustrd_py import ArgumentError, pls, read_r

pytestmark = pytest.mark.needs_r("pls")

FITS = """
library(pls)
set.seed(1)
NIR <- matrix(runif(120) + rep(1:6, each = 20), 20, dimnames = list(NULL, 901:906))
spectra <- data.frame(y = rnorm(20), NIR = I(NIR))
snv <- function(x) t(scale(t(x)))
own <- plsr(y ~ snv(NIR), 2, data = spectra)
logged <- plsr(y ~ log(NIR), 2, data = spectra)
scattered <- plsr(y ~ msc(NIR), 2, data = spectra)
predicted <- c(predict(scattered, spectra, 2))
flat <- as.data.frame(NIR)
save(own, logged, scattered, predicted, flat, file = "fits.RData")
"""


def test_raw_columns_go_through_the_transform_or_are_refused(run_r, tmp_path):
    run_r(FITS)
    saved = read_r(tmp_path / "fits.RData")
    flat, scattered = saved["flat"], saved["scattered"]
    np.testing.assert_allclose(scattered.predict(flat, 2, drop=True), saved["predicted"])
    for name in ("own", "logged"):
        with pytest.raises(ArgumentError, match="would skip"):
            saved[name].predict(flat)
    with pytest.raises(ArgumentError, match="R saved only their results"):
        pls.resample(scattered)
