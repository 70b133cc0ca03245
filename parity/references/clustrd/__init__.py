"""clustrd's six functions, with every matrix written out and one start run after another.

Each takes a Rounding and then the port's arguments. ``for_partition`` gives the fit that belongs
to a partition, with no search. ``methods`` has the table of methods.
"""

from parity.references.clustrd.between_calls import cluster_of, next_uniforms
from parity.references.clustrd.fits import (
    ExpectedFit,
    clusmca,
    cluspca,
    cluspcamix,
    for_partition,
)
from parity.references.clustrd.options import CallOptions
from parity.references.clustrd.stability import global_bootclus, local_bootclus
from parity.references.clustrd.tuning import tuneclus

__all__ = [
    "CallOptions",
    "ExpectedFit",
    "clusmca",
    "cluspca",
    "cluspcamix",
    "cluster_of",
    "for_partition",
    "global_bootclus",
    "local_bootclus",
    "next_uniforms",
    "tuneclus",
]
