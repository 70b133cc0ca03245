"""How two factor analyses are set side by side. A sign that R's rule settles is never aligned."""

import re
from dataclasses import replace

import numpy as np

from parity.comparing.alignment import best_signs
from parity.extend import CallPair
from parity.references.expected import NoReference, Refusal
from parity.references.factor_analyses.dense import DenseAnalysis

_LINEAR = ("coord", "cor", "v_test", "U", "V")
_OF_SIZE_ONE = ("*cos2", "*cos2_sup", "*cor", "*eta2", "*contrib", "*v_test", "*coord_sup", "svd.U")
_OF_ROWS = ("", "ind.", "ind_sup.", "row.", "row_sup.", "quali_sup.", "quali_var.")


def align(pair: CallPair) -> None:
    _in_one_form(pair)
    pair.scale(_OF_SIZE_ONE, 1.0)
    try:
        expected = pair.reference.results[pair.step]
    except (Refusal, NoReference):
        return
    assert isinstance(expected, DenseAnalysis)
    spreads = expected.svd.spreads
    # A lone supplementary point may lie anywhere, so its error is relative to the axis's spread.
    pair.scale([f"{part}coord" for part in _OF_ROWS], spreads)
    pair.scale([f"{part}dist" for part in _OF_ROWS], spreads[0])
    pair.scale(("quanti_sup.coord", "col_sup.coord"), along=(0, 1))
    pair.scale("quanti_var.coord", 1.0)
    if "call.ecart_type" in pair.theirs:
        pair.scale("call.centre", pair.theirs["call.ecart_type"].values)
    if pair.source != "the reference":  # which has our rule for signs and ties
        _turn(pair, expected)


def _in_one_form(pair: CallPair) -> None:
    """R's slips of form: vectors for one dimension, two spellings of its name, and dist2."""
    pair.theirs = {name: x for name, x in pair.theirs.items() if x.values.size}  # ours are None
    if "dist2" in pair.theirs:
        pair.theirs["dist"] = pair.theirs.pop("dist2")
    if "cos2" in pair.theirs and "dist" not in pair.theirs:  # which a CA and an MCA only imply
        coord, cos2 = pair.theirs["coord"], pair.theirs["cos2"]
        with np.errstate(invalid="ignore"):
            dist = np.sqrt((coord.values**2).sum(axis=1) / cos2.values.sum(axis=1))
        pair.theirs["dist"] = replace(coord, values=dist, names=coord.names[:1])
    for name in pair.theirs.keys() & pair.ours.keys():
        ours, theirs = pair.ours[name], pair.theirs[name]
        rows = theirs.names[0] or ()
        if not ours.names[0] and rows == tuple(f"V{at + 1}" for at in range(len(rows))):
            theirs = replace(theirs, names=(None, *theirs.names[1:]))  # pandas numbers the columns
        if name == "call.centre":  # a FAMD names only its categories
            theirs = replace(theirs, names=(None,))
        elif ours.values.shape[1:] == (1,) and theirs.values.size == ours.values.size:
            rows = tuple(re.sub(r"\.(Dim[. ]|V)1$", "", row) for row in theirs.names[0] or ())
            theirs = replace(
                theirs, values=theirs.values.reshape(-1, 1), names=(rows or None, None)
            )
        elif theirs.values.ndim == 2 and (columns := theirs.names[1]) and ours.names[-1]:
            spelling = ours.names[-1][0][:4]
            respelt = tuple(re.sub(r"^Dim[. ]", spelling, column) for column in columns)
            theirs = replace(theirs, names=(theirs.names[0], respelt))
        pair.theirs[name] = theirs


def _turn(pair: CallPair, expected: DenseAnalysis) -> None:
    svd, tables = expected.svd, [name for name, _ in expected.tables()]
    guide = "svd.V" if "svd.V" in tables else "coord"
    ours, theirs = pair.ours.get(guide), pair.theirs.get(guide)
    if not (ours and theirs and ours.values.shape == theirs.values.shape):
        return
    is_free = svd.has_no_sign | (svd.spreads == 0)
    for run in svd.ties:
        is_free[run[run < svd.ncp]] = True
    if ours.values.shape[1:] != is_free.shape:
        return
    if (best_signs(ours.values, theirs.values)[~is_free] < 0).any():
        return
    blocks = [run.tolist() for run in svd.ties if run[-1] < svd.ncp]
    is_famd = pair.step.function.name == "FAMD"
    linear = [name for name in tables if name.rpartition(".")[2] in _LINEAR]
    linear = [name for name in linear if not (is_famd and name == "var.coord")]
    pair.rotate(guide, dict.fromkeys(linear, 1), blocks)
    # A rotation keeps the sum of a block's squares. A FAMD's var.cos2 are fourth powers.
    for name in (name for name in tables if name not in linear and blocks):
        power = 0.5 if is_famd and name.startswith("var.cos2") else 1
        for side in (pair.ours, pair.theirs):
            if name in side and side[name].values.shape[1:] == (svd.ncp,):
                values = side[name].values.copy()
                for block in blocks:
                    values[:, block] = np.mean(values[:, block] ** power, axis=1, keepdims=True)
                side[name] = side[name].with_values(values)
    if blocks:
        pair.note("Squares on axes with tied eigenvalues are compared by their mean over the tie.")
