"""The results of refitting a model of pls."""

from functools import partial

from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames
from clustrd_py.pls.resampling.double_result import DoubleCV
from clustrd_py.pls.resampling.permutation import PermutationTest
from clustrd_py.pls.resampling.resampled import Resampled
from clustrd_py.rfiles.nodes import Node
from clustrd_py.rfiles.results.kind import declared, public_fields
from clustrd_py.rfiles.results.views import list_of
from clustrd_py.rfiles.writing.values import Values

_read_only = partial(declared, namespace=ReadOnlyArrays)


def _resampled_view(result: Resampled, values: Values) -> Node:
    """Without VIP, which would fit every resample again."""
    return list_of({**public_fields(result, "vip"), "model": result.model}, values)


KINDS = [
    _read_only(
        "resample",
        Resampled,
        _resampled_view,
        variances="arrays.variances",
        unit_of_row="arrays.unit_of_row",
        n_jobs="arrays.n_jobs",
    ),
    _read_only("double_cv", DoubleCV, Y="arrays.Y", classifies="arrays.classifies"),
    _read_only("permutation_test", PermutationTest),
    declared("resampling labels", ResamplingDimnames),
]
