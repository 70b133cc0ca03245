import pytest
from sklearn.utils import estimator_checks as checks

from clustrd_py.estimators import (
    CPPLS,
    HCPC,
    MSC,
    PCR,
    PLSR,
    SNV,
    ClusMCA,
    ClusPCA,
    ClusPCAMix,
    Detrend,
    FactoClass,
    FuzzyClus,
    PoLCA,
    SavGol,
)

ESTIMATORS = [
    ClusPCA(n_init=2),
    ClusMCA(2, n_init=2),
    ClusPCAMix(n_init=2),
    FuzzyClus(n_init=2),
    HCPC(),
    FactoClass(),
    PoLCA(n_init=2, max_iter=20),
    PLSR(),
    PLSR(method="nipalspls"),
    PCR(),
    CPPLS(),
    MSC(),
    SNV(),
    SavGol(0, 1),  # some checks have only two columns
    Detrend(p=1, snv=False),
]
ONE_CLUSTER = dict.fromkeys(
    [
        "check_dont_overwrite_parameters",
        "check_fit2d_1feature",
        "check_fit2d_predict1d",
        "check_methods_subset_invariance",
    ],
    "it asks for a single cluster",
)
EXEMPTIONS = {
    **dict.fromkeys([FuzzyClus, HCPC, FactoClass], ONE_CLUSTER),
    PoLCA: {
        "check_clustering": "its blobs are continuous, so each value is its own category",
        "check_fit2d_1feature": "one item cannot identify classes",
    },
    ClusMCA: {"check_clustering": "its blobs are continuous, so each value is its own category"},
    MSC: {"check_estimators_dtypes": "a row of its integers is flat, and so has no correction"},
    SNV: {"check_estimators_dtypes": "likewise"},
}

# The checks feed random numbers to every estimator, which rightly brings warnings.
pytestmark = pytest.mark.filterwarnings(
    "ignore::clustrd_py.errors.RDifferenceWarning",
    "ignore::clustrd_py.errors.ConvergenceWarning",
    "ignore:Column .* different numbers",
    "ignore:X (has|does not have valid) feature names",
    "ignore::sklearn.exceptions.SkipTestWarning",
)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    results = checks.check_estimator(estimator, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() == EXEMPTIONS.get(type(estimator), {}).keys(), failed
    assert sum(r["status"] == "passed" for r in results) > 40


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if hasattr(e, "transform")], ids=repr)
def test_feature_names_and_set_output(estimator):
    for check in [
        checks.check_dataframe_column_names_consistency,
        checks.check_get_feature_names_out_error,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
    ]:
        check(type(estimator).__name__, estimator)
