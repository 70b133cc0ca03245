"""FactoClass."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import tandem
from parity.extend import (
    Call,
    CallPair,
    Case,
    Family,
    Fields,
    Function,
    Symbol,
    call,
    dataset,
    generated,
    to_array,
)
from parity.references.trees.factoclass import factoclass
from parity.suite.families.hcpc import trees
from parity.suite.families.hcpc.cases import answers, counts, measures, mixture, weights

# R's function draws on devices of its own, and asks at the keyboard unless it is told not to.
_IN_R = (
    "function(dfact, ...) { kept <- options(device = function(...) pdf(NULL)); "
    "on.exit({ graphics.off(); options(kept) }); assign('.dfact', dfact, globalenv()); "
    "FactoClass(.dfact, ..., scanFC = FALSE) }"
)
_OF_ADE4 = ("tab", "cw", "lw", "rank", "nf", "c1", "co", "l1", "cent", "norm", "N", "cr")


def _view(fit: tandem.FactoClassFit) -> dict[str, Any]:
    names = (
        "nfcl",
        "k",
        "indices",
        "cor_clus",
        "clus_summ",
        "carac_cont",
        "carac_cate",
        "carac_frec",
    )
    values = fit.analysis.decomposition.eigenvalues
    scores = fit.obscoord.rename(columns=lambda name: name.replace("Dim.", "Axis"))
    return {name: getattr(fit, name) for name in names} | {
        "cluster": fit.cluster.astype("category"),
        "dudi2": {"li": scores, "eig": values[values > 1e-7 * values[0]]},
    }


def _in_one_form(side: Fields) -> None:
    """R holds the nodes as factors."""
    names = [f"indices[{name}]" for name in ("Nodo", "Prim", "Benj", "Indice")]
    if side.keys() >= set(names):
        side["indices"] = to_array(np.array([side.pop(x).values for x in names], float).T)
    if "indices" in side and side["indices"].values.shape[1:] == (4,):
        nodes, n = side["indices"].values, len(side["indices"].values) + 1
        merge = np.where(nodes[:, 1:3] > n, nodes[:, 1:3] - n, -nodes[:, 1:3])
        if (pairs := trees.pairs_of(merge, range(n))) is not None:
            side["tree"] = trees.joins(pairs, nodes[:, 3])


def align(pair: CallPair) -> None:
    for side in (pair.ours, pair.theirs):
        _in_one_form(side)
    expected = trees.expected_of(pair)
    if trees.is_with_r(pair):
        if expected and not expected.tree.is_only_order:
            for side in (pair.ours, pair.theirs):  # the field "tree" has the parts of the merges
                if "tree" in side:
                    side["indices"] = to_array(side["indices"].values[:, [0, 3]])
        if "cluster" in pair.different():
            trees.drop(pair, ["carac_*"])
            pair.note("The clusters differ, so their descriptions are not compared.")
        for name in {"dudi2.li", "cor_clus"} & pair.ours.keys() & pair.theirs.keys():
            _turn(pair, name, expected.is_free if expected else np.zeros(0, bool))
    elif expected and not expected.is_gathered:
        trees.hold_to_rule(pair, ("cluster", "tree"))
    for name, step in expected.midway.items() if expected else ():
        _allow_a_step(pair, name, step)
    if "dudi2.eig" in pair.theirs:
        pair.scale(("dudi2.li", "cor_clus"), np.sqrt(pair.theirs["dudi2.eig"].values.max()))


def _turn(pair: CallPair, name: str, is_tied: Any) -> None:
    """ade4 has no rule for signs, nor for the axes of tied eigenvalues."""
    ours, theirs = pair.ours[name], pair.theirs[name]
    if ours.values.shape != theirs.values.shape:
        return
    pair.flip(name, {name: 1})
    if len(tied := np.flatnonzero(is_tied[: ours.values.shape[-1]])):
        for side in (pair.ours, pair.theirs):
            values = side[name].values.copy()
            values[..., tied] = 0
            side[name] = side[name].with_values(values)


def _allow_a_step(pair: CallPair, name: str, step: Any) -> None:
    """A value that lies midway between two rounded ones may become either."""
    ours, theirs = pair.ours.get(name), pair.theirs.get(name)
    if ours and theirs and ours.values.shape == theirs.values.shape == step.shape:
        is_near = np.abs(ours.values - theirs.values) <= 1.001 * step
        pair.ours[name] = replace(ours, values=np.where(is_near, theirs.values, ours.values))


def explain(pair: CallPair) -> None:
    if expected := trees.expected_of(pair):
        trees.explain_tree(pair, expected, "tree", "indices")


FUNCTIONS = (
    Function(
        "FactoClass",
        tandem.FactoClass,
        r=_IN_R,
        seed="set.seed",
        to_r={"metodo": lambda name: Symbol(f"dudi.{name}"), "scanFC": lambda _: None},
        view=_view,
        tolerances={"*": "decomposition"},
        not_compared={
            "dudi": "It is dudi2 with fewer axes.",
            **{f"dudi2.{name}": "ade4 is not ported. See .analysis." for name in _OF_ADE4},
        },
        align=align,
        explain=explain,
        reference=factoclass,
        reruns=lambda step: trees.RERUNS,
    ),
)


def cases() -> Iterator[Case]:
    few, table, survey = (
        generated(measures, 1, 20),
        generated(counts, 3, 14),
        generated(answers, 1, 24),
    )
    others = generated(mixture, 2, 20).map("renamed", lambda x: x.add_prefix("other_"))
    strong = pd.DataFrame({"a": [9000, 8000, 10, 20, 500], "b": [10, 30, 7000, 9000, 400]})
    calls = {
        "F32-arrests": call("FactoClass", dataset("USArrests"), "pca", nfcl=2, k_clust=4),
        "others": call("FactoClass", few, "pca", others, 3, 2, 2, False, sign=1),
        "weights": call("FactoClass", few, "pca", row_w=generated(weights, 1, 20)),
        "cut-only": call("FactoClass", few, "pca", k_clust=5, conso=False),
        "coa": call("FactoClass", table, "coa", nfcl=2),
        "acm": call("FactoClass", survey, "acm", nfcl=3),
        "groups": call("FactoClass", few, "pca", n_max=20, n_clus=8, conso=False, seed=1),
        "F34-few-patterns": call("FactoClass", survey, "acm", n_max=20, n_clus=22, seed=1),
        "F36-one-axis": call("FactoClass", few, "pca", nfcl=1),
        "F36-one-axis-unconsolidated": call("FactoClass", few, "pca", nfcl=1, conso=False),
        "F35-underflow": call("FactoClass", strong.assign(c=[5, 9, 4, 7, 900]), "coa"),
    }
    for name, each in calls.items():
        yield Case(f"FactoClass/{name}", each)
    weighted = call("FactoClass", table, "coa", row_w=generated(weights, 1, 14))
    yield Case("FactoClass/F33-weights", weighted, refused="leave row_w out")


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import matrices, seeds

    @st.composite
    def calls(draw: Any) -> Call:
        seed, n, p = draw(seeds), draw(st.integers(10, 120)), draw(st.integers(3, 7))
        metodo = draw(st.sampled_from(["pca", "coa", "acm"]))
        table = {"pca": measures, "coa": counts, "acm": answers}[metodo](seed, n, p)
        if metodo == "pca" and draw(st.booleans()):
            table = pd.DataFrame(draw(matrices(large=False))).add_prefix("x")
        elif metodo != "acm" and draw(st.booleans()):
            table = (10 * table).astype({"x1": int, "x2": int}).abs()
        n, options = len(table), {}
        if metodo != "coa" and draw(st.booleans()):
            options["row_w"] = weights(seed, n)
        # With groups, R's consolidation reads memory that is not its own, and may never return.
        if metodo != "acm" and n > 20 and not draw(st.integers(0, 3)):
            options |= {"n_max": 20, "n_clus": draw(st.integers(7, 15)), "seed": seed}
        others = mixture(1, n).add_prefix("other_").set_axis(table.index)
        return call(
            "FactoClass", table, metodo, None if metodo == "coa" or draw(st.booleans()) else others,
            draw(st.integers(2, 3)), draw(st.integers(2, 10)), draw(st.integers(2, 6)),
            sign=draw(st.sampled_from([2, 1, 3])),
            conso="n_max" not in options and draw(st.integers(0, 3)) > 0, **options,
        )  # fmt: skip

    return {"FactoClass": calls()}


FAMILY = Family(
    "factoclass",
    "FactoClass",
    FUNCTIONS,
    cases,
    release="1.2.9",
    module="clustrd_py.tandem",
    strategies=strategies,
)
