"""What read_r makes of saved fits."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clustrd_py import ClusMCAFit, cluspca, datasets, pls, read_r
from clustrd_py.cluster.results.base import with_fields
from clustrd_py.rfiles import r_class


@pytest.fixture(scope="module")
def workspace(files):
    with pytest.warns(UserWarning, match="cut_down was read as a dict.*odata"):
        return read_r(files / "workspace.RData")


def test_a_restored_clustering_is_like_one_made_here(files):
    arrests = datasets.load("USArrests")
    ours = cluspca(arrests, 4, 2, rotation="varimax", nstart=5, seed=3)
    fit = pickle.loads(pickle.dumps(read_r(files / "rkm.rds")))
    signs = np.sign((fit.attcoord * ours.attcoord).sum())  # these vary with the BLAS
    turned = {
        name: getattr(ours.arrays, name) * signs.to_numpy()
        for name in ("obscoord", "attcoord", "centroid")
    }
    assert repr(fit.summary()) == repr(with_fields(ours, **turned).summary())
    others = arrests * np.random.default_rng(1).uniform(0.5, 1.5, arrests.shape)
    assert_array_equal(fit.predict(others), ours.predict(others))


def test_every_genuine_fit_keeps_its_numbers_and_predicts_its_own_rows(files, genuine_lists):
    for saved, result in zip(genuine_lists, read_r(files / "genuine.rds"), strict=True):
        saved, result = saved["fit"], result["fit"]
        assert repr(result.summary())
        if r_class(saved) == ("mvr",):
            assert_array_equal(result.coefficients, saved["coefficients"])
            X = result.model_matrix().to_numpy()
            assert_allclose(
                result.predict(predictors=X)[:, 0], saved["fitted.values"][:, 0], atol=1e-6
            )
        else:
            saved, best = saved.get("clusobjbest", saved), getattr(result, "clusobjbest", result)
            assert_array_equal(best.obscoord.squeeze(), np.squeeze(saved["obscoord"]))
            if not (best.method == "mixedFKM" or 0 < getattr(best, "alpha", 1) < 0.5):  # C19
                distinct = ~best.odata.duplicated(keep=False).to_numpy()
                assert_array_equal(result.predict(best.odata)[distinct], saved["cluster"][distinct])


def test_a_restored_clusmca_scores_its_own_rows_as_r_did(files):
    fits = [x["fit"] for x in read_r(files / "genuine.rds") if isinstance(x["fit"], ClusMCAFit)]
    # Leave out an arbitrary last dimension, and equal rows, which a search can part.
    fits = [fit for fit in fits if len(fit.size) > fit.obscoord.shape[1]]
    assert {fit.method for fit in fits} == {"clusCA", "iFCB", "MCAk"}
    for fit in fits:
        distinct = ~fit.odata.duplicated(keep=False)
        assert_allclose(fit.transform(fit.odata)[distinct], fit.obscoord[distinct], atol=1e-8)


def test_new_rows_go_through_the_transforms_that_r_learned(workspace, files):
    model = workspace["transformed"]
    assert_allclose(model.predict(workspace["new_rows"]), workspace["predicted"], rtol=1e-12)
    assert model.na_action.to_dict() == {"Hornet 4 Drive": 3}
    assert np.isnan(model.fitted()[3]).all()
    spectra, model = read_r(files / "spectra.rds"), read_r(files / "crossval-msc.rds")
    assert_allclose(model.predict(spectra[:3]), model.fitted_values[:3], rtol=1e-12)


def test_code_that_we_cannot_run_is_asked_for_as_a_column(workspace):
    model, cars = workspace["unknown"], datasets.load("mtcars")
    with pytest.raises(ValueError, match=r"no column 'splines::ns\(hp, 2\)'"):
        model.predict(cars)
    assert_allclose(model.predict(model.model_frame()), model.fitted_values, rtol=1e-12)


def test_other_contrasts_are_never_taken_for_the_default(workspace):
    model = workspace["summed"]
    assert_allclose(model.predict(datasets.load("mtcars")), model.fitted_values, rtol=1e-12)


def test_fits_inside_lists_are_restored_and_the_rest_is_kept(workspace):
    assert r_class(workspace["cut_down"]) == ("cluspca",)
    assert workspace["models"]["clusters"]["note"] == "kept"
    assert workspace["models"]["clusters"][0].rotation == "varimax"
    assert workspace["nested"]["fit"][0].method == workspace["store"]["self"]["fit"].method == "RKM"
    model = workspace["models"]["pcr"]
    assert_allclose(model.update(ncomp=2).coefficients, model.coefficients[:, :, :2], atol=1e-12)
    assert pls.RMSEP(pls.crossval(model, 4, seed=1), "CV").val.shape == (1, 1, 4)


def test_a_fit_that_does_not_follow_from_its_data_is_read_with_a_warning(files):
    with pytest.warns(UserWarning, match="does not follow from its own data"):
        edited = read_r(files / "rkm-edited.rds")
    assert edited.cluster["Ohio"] != read_r(files / "rkm.rds").cluster["Ohio"]
