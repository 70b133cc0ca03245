import pytest

from clustrd_py import read_r, write_r

from ..rfiles.conftest import run_script


@pytest.fixture
def again(tmp_path):
    """Saves a value and reads it back."""

    def round_trip(value, **options):
        write_r(tmp_path / "value.rds", value)
        return read_r(tmp_path / "value.rds", **options)

    return round_trip


@pytest.fixture(scope="session")
def in_r(tmp_path_factory):
    """Runs R code on a workspace of these objects, and gives the path of what it left in out."""

    def run(code, **objects):
        folder = tmp_path_factory.mktemp("r")
        write_r(folder / "given.RData", objects)
        script = f'pdf(NULL)\nload("given.RData")\n{code}\nsaveRDS(out, "out.rds")'
        run_script(script, folder)
        return folder / "out.rds"

    return run
