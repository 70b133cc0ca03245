import pytest

from parity import call
from parity.calls.reference_side import Reference
from parity.comparing.fields import flatten
from parity.judging.independent import independent_check
from parity.suite.families.clustrd.views import fit_as_in_r
from parity.suite.lookup import resolve

FUNCTIONS = {"ClusPCAFit": "cluspca", "ClusPCAMixFit": "cluspcamix", "ClusMCAFit": "clusmca"}
OPTIONS = ["method", "alpha", "alphak", "center", "scale", "rotation", "gamma", "nstart", "seed"]


@pytest.fixture(scope="session")
def check_fit():
    """Holds every field of a fit to the reference's, for the same data, options and seed."""

    def check(fit):
        options = {name: getattr(fit, name) for name in OPTIONS if hasattr(fit, name)}
        asked = call(FUNCTIONS[type(fit).__name__], fit.odata, *fit.centroid.shape, **options)
        result = independent_check(flatten(fit_as_in_r(fit)), Reference(resolve(asked)))
        assert result.verdict.passes, result.detail

    return check
