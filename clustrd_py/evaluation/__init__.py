"""Whether there are clusters, how many, how well they are separated, and by which method."""

from clustrd_py.evaluation.curves import Elbow, elbow
from clustrd_py.evaluation.gap import GapStatistic, clusGap, maxSE
from clustrd_py.evaluation.tendency import Hopkins, hopkins
from clustrd_py.evaluation.widths import Silhouette, silhouette

__all__ = [
    "Elbow",
    "GapStatistic",
    "Hopkins",
    "Silhouette",
    "clusGap",
    "elbow",
    "hopkins",
    "maxSE",
    "silhouette",
]
