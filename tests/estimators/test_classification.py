import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.utils import estimator_checks as checks

from clustrd_py import DataError, datasets, pls
from clustrd_py.estimators import CPPLS, PCR, PLSDA, PLSR

IRIS = datasets.load("iris")
X, SPECIES = IRIS.iloc[:, :4], IRIS["Species"]


@pytest.mark.filterwarnings(
    "ignore::clustrd_py.errors.RDifferenceWarning",
    "ignore:X (has|does not have valid) feature names",
    "ignore::sklearn.exceptions.SkipTestWarning",
)
def test_check_estimator():
    assert len(checks.check_estimator(PLSDA())) > 50
    checks.check_dataframe_column_names_consistency("PLSDA", PLSDA())
    checks.check_set_output_transform_pandas("PLSDA", PLSDA())


def test_it_is_plsda():
    few = IRIS[::6]
    fit = pls.plsda("Species ~ .", 3, few, scale=True, validation="LOO")
    model = PLSDA(3, scale=True).fit(X[::6], SPECIES[::6])
    np.testing.assert_allclose(model.predict_proba(X), fit.predict(IRIS, type="prob"))
    np.testing.assert_allclose(model.decision_function(X), X @ model.coef_.T + model.intercept_)
    right = cross_val_score(model, X[::6], SPECIES[::6], cv=LeaveOneOut())
    assert 1 - right.mean() == pytest.approx(fit.error_rate().loc[3, "CV"])


@pytest.mark.parametrize("regressor", [PLSR, PCR, CPPLS])
def test_a_regressor_sends_labels_to_plsda(regressor):
    coded = pd.Series(pd.Categorical(SPECIES.cat.codes), X.index)
    for labels in (SPECIES, SPECIES.tolist(), SPECIES.astype(str), coded, coded.to_frame()):
        with pytest.raises(DataError, match=r"PLSDA.*plsda"):
            regressor().fit(X, labels)
    assert regressor().fit(X, pd.get_dummies(SPECIES)).predict(X).shape == (150, 3)
