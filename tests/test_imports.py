"""The heavy libraries load only when they are needed."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("module", ["clustrd_py", "clustrd_py.pls"])
def test_heavy_libraries_wait(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "pandas" in loaded
    heavy = {"numba", "scipy", "xarray", "matplotlib", "sklearn", "rdata", "pooch", "rpy2"}
    assert not loaded & {*heavy, "narwhals", "polars"}
