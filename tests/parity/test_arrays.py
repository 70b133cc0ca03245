"""The public comparisons accept equivalent solutions, and catch planted faults."""

import numpy as np
import pandas as pd
import pytest

from parity import (
    ParityError,
    Verdict,
    compare_arrays,
    compare_labels,
    compare_rotation,
    compare_signs,
)

rng = np.random.default_rng(1)
SCORES, LOADINGS = rng.normal(size=(9, 3)), rng.normal(size=(3, 3))
THEIRS = {"scores": SCORES, "loadings": LOADINGS}
SIGNS = np.array([1, -1, -1])
TURN = np.array([[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]])
LABELS = np.array([1, 1, 1, 1, 2, 2, 2, 3, 3])


def changed(array, at, value):
    array = array.copy()
    array[at] = value
    return array


def test_signs_that_flip_together_are_named():
    report = compare_signs({name: x * SIGNS for name, x in THEIRS.items()}, THEIRS)
    assert report.ok
    assert report.verdict is Verdict.ALIGNED
    assert report.fields["loadings"].detail == "sign of component 2, 3"


FAULTS = {
    "one flipped cell": {"scores": changed(SCORES, (4, 1), -SCORES[4, 1])},
    "scores flipped without loadings": {"scores": SCORES * SIGNS},
    "a rotation": {"scores": SCORES @ TURN, "loadings": LOADINGS @ TURN},
    "n for n - 1": {"scores": SCORES * np.sqrt(9 / 8)},
    "a stray NaN": {"scores": changed(SCORES, (0, 0), np.nan)},
    "a stray infinity": {"scores": changed(SCORES, (0, 0), np.inf)},
    "an extra field": {"weights": LOADINGS},
    "a transposed array": {"scores": SCORES.T},
    "a transposed square": {"loadings": LOADINGS.T},
    "ten times the tolerance": {"scores": SCORES + 1e-7 * np.abs(SCORES).max()},
    "text for numbers": {"scores": SCORES.astype(str)},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_fault_is_caught(fault):
    report = compare_signs(THEIRS | FAULTS[fault], THEIRS)
    assert report.verdict is Verdict.DIFFERENT
    assert not report


@pytest.mark.parametrize("kept", THEIRS)
def test_missing_field_is_caught(kept):
    assert compare_signs({kept: THEIRS[kept]}, THEIRS).verdict is Verdict.DIFFERENT


def test_error_is_relative_to_its_column_and_located():
    ours = pd.DataFrame({"a": [100.0, 1.0], "b": [2.0, 3.5]}, ["x", "y"])
    field = compare_arrays(ours, [[100, 2], [1, 3]]).fields["value"]
    assert field.error == 0.5 / 3
    assert field.detail == "1 of 4 values differ; ['y', 'b'] is 3.5, and R has 3.0"
    assert compare_arrays(ours, [[100, 2], [1, 3]], tolerance=0.17)


def test_labels_of_axes_count_where_both_sides_have_them():
    named = pd.DataFrame(LOADINGS, columns=list("abc"))
    assert compare_arrays(LOADINGS, named)
    assert not compare_arrays(named.rename(columns={"c": "d"}), named)


def test_error_beyond_the_largest_float_can_be_reported():
    assert '"ok": false' in compare_arrays([1e300], [1e-300]).to_json()


def test_lone_vector_has_one_sign():
    assert compare_signs([1.0, -2.0], [-1.0, 2.0])
    assert not compare_signs([1.0, 2.0], [-1.0, 2.0])


def test_array_with_no_axis_must_not_change():
    theirs = {"scores": SCORES.T, "variances": [3.0, 2.0, 1.0]}
    axis = {"scores": 0, "variances": None}
    assert compare_signs(theirs | {"scores": -SCORES.T}, theirs, axis=axis)


def test_rotation_stays_within_blocks_and_is_orthogonal():
    turned = {name: x @ TURN for name, x in THEIRS.items()}
    assert compare_rotation(turned, THEIRS)
    assert compare_rotation(turned, THEIRS, blocks=[[0, 1]])
    assert not compare_rotation(turned, THEIRS, blocks=[[1, 2]])
    assert not compare_rotation(turned | {"loadings": LOADINGS}, THEIRS)
    assert not compare_rotation(SCORES * [1, 1, 1.01], SCORES)


def test_labels_of_any_kind_carry_their_centres():
    theirs = {"cluster": LABELS, "centres": LOADINGS}
    ours = {"cluster": np.array(list("bca"))[LABELS - 1], "centres": LOADINGS[[2, 0, 1]]}
    assert compare_labels(ours, theirs).verdict is Verdict.ALIGNED
    assert not compare_labels(ours | {"centres": LOADINGS}, theirs)


@pytest.mark.parametrize("ours", [changed(LABELS, 0, 2), np.minimum(LABELS, 2), LABELS[:-1]])
def test_another_partition_is_caught(ours):
    assert compare_labels(ours, LABELS).verdict is Verdict.DIFFERENT


def test_moved_rows_are_counted():
    assert "1 of 9 rows differ" in str(compare_labels(4 - changed(LABELS, 0, 2), LABELS))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: compare_signs([], []), "nothing to compare"),
        (lambda: compare_signs(SCORES, SCORES, axis=2), "has 2 dimensions"),
        (lambda: compare_signs(THEIRS, THEIRS, axis={"scores": 1}), "an entry for each"),
        (lambda: compare_rotation(SCORES, SCORES, blocks=[0, 1]), "lists of positions"),
        (lambda: compare_rotation(SCORES, SCORES, blocks=[[2, 3]]), "from 0 to 2"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ParityError, match=message):
        mistake()


SALES = pd.DataFrame({"revenue": [1.2e9, 3.4e9], "p": [0.001, 0.04]}, ["north", "south"])


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table,
        lambda table: table.T,
        lambda table: table.to_numpy(),
        lambda table: table.iloc[0],
        lambda table: table.assign(region=["N", "S"], shops=[3, 4]),
        lambda table: table.assign(region=["N", "S"]).to_numpy(),
    ],
)
def test_a_revenue_hides_no_p_value(form):
    assert compare_arrays(form(SALES * (1 + 1e-15)), form(SALES)).verdict is Verdict.EQUAL
    for p in (0.9, 0.002):
        wrong = SALES.assign(p=[p, 0.04])
        assert compare_arrays(form(wrong), form(SALES)).verdict is Verdict.DIFFERENT


def test_mixed_tables_are_compared_by_type():
    theirs = SALES.assign(region=pd.Categorical([*"NS"]), sold=[10**9, 5], open=[True, False])
    assert compare_arrays(theirs.assign(region=[*"NS"], p=SALES.p + 1e-17), theirs)
    faults = {
        "value[region]": theirs.assign(region=[*"NW"]),
        "value[sold]": theirs.assign(sold=[10**9 + 1, 5]),
        "value[open]": theirs.assign(open=[1.0, 0.0]),
        "value@columns": theirs.rename(columns={"p": "q"}),
    }
    for name, ours in faults.items():
        fields = compare_arrays(ours, theirs).fields.values()
        assert [field.name for field in fields if not field.verdict.passes] == [name]
    assert not compare_arrays(theirs.iloc[:, :-1], theirs)
    assert not compare_arrays(theirs.set_axis(["south", "north"]), theirs)
    with pytest.raises(ParityError, match="both text and numbers"):
        compare_signs(theirs, theirs)


def test_a_column_of_rounding_error():
    ours, theirs = (pd.DataFrame({"sd": [1.0, 2.0], "mean": [x, 2e-17]}) for x in (1e-17, -3e-17))
    assert not compare_arrays(ours, theirs)
    assert compare_arrays(ours, theirs, negligible=1e-15)
    assert compare_arrays(ours.to_numpy(), theirs.to_numpy())
    assert compare_signs(ours, theirs)


def test_a_small_loading_and_a_small_component_count():
    theirs = LOADINGS * [1, 1, 1e-9] * np.array([[1], [1e-9], [1]])
    for at in [(1, 0), (0, 2)]:
        assert not compare_signs(changed(theirs, at, -theirs[at]), theirs)


@pytest.mark.parametrize("tolerance", [1e-8, 1e-6, 1e-4])
def test_a_looser_tolerance_hides_no_p_value(tolerance):
    for ours, theirs in [([1e9, 0.045], [1e9, 0.054]), ([[1e9, 0.045]], [[1e9, 0.054]])]:
        assert not compare_arrays(ours, theirs, tolerance=tolerance)


def test_long_identifiers_keep_their_last_digit():
    ids = pd.DataFrame({"id": [2**60 + 1]})
    assert compare_arrays(ids, ids.copy())
    assert not compare_arrays(ids, ids + 1)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: [x, 1],
        lambda x: np.array([[x, 1]], np.uint64),
        lambda x: pd.Series([x, None], dtype="Int64"),
        lambda x: pd.DataFrame({"id": [-x], "name": ["a"]}),
    ],
)
def test_long_integers_are_exact_in_any_container(form):
    assert compare_arrays(form(2**60 + 1), form(2**60 + 1))
    assert not compare_arrays(form(2**60 + 1), form(2**60))
    assert compare_arrays(form(2**60 + 1), form(2**60), tolerance=1e-9)
