"""The results of ``global_bootclus`` and ``local_bootclus`` in a file, known by their fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.fields import Unsupported, numbers

GLOBAL, LOCAL = "global_bootclus", "local_bootclus"
# The field with the numbers of clusters, and then the indexes.
_FIELDS = {GLOBAL: ("nclusrange", "rand", "moc"), LOCAL: ("nclus", "Jaccard")}


def bootstrap_kind(value: Any) -> str | None:
    """One that has lost some fields still counts, so that it is reported."""
    if not isinstance(value, dict) or not {"clust1", "clust2", "index1", "index2"} & value.keys():
        return None
    if "Jaccard" in value:  # a partition's own stability has rand too
        return LOCAL
    return next((kind for kind, names in _FIELDS.items() if {*names[1:]} & value.keys()), None)


@dataclass(frozen=True)
class SavedBootstrap:
    """Labels and rows count from 1, as in R."""

    function: str
    ks: list[int]
    labels: Floats  # (nboot, 2, len(ks), n)
    rows: Floats  # (nboot, 2, n)
    indexes: dict[str, Floats]  # each (nboot, len(ks)), or (nboot, k) for Jaccard

    @classmethod
    def of(cls, place: Place) -> "SavedBootstrap":
        fields, (sizes, *names) = place.fields, _FIELDS[place.kind]
        ks = numbers(fields, sizes).ravel()
        try:
            # The global run keeps arrays whose last axis is the replicate, and the local one lists.
            index1, index2, *both = (
                numbers(fields, name)
                if isinstance(fields.get(name), list)
                else numbers(fields, name).T
                for name in ("index1", "index2", "clust1", "clust2")
            )
            rows = np.stack([index1, index2], axis=1)
            nboot, _, n = rows.shape
            if not (ks.size and np.isin(ks, np.arange(1, n + 1)).all()):
                raise Unsupported(f"Its {sizes} must hold numbers of clusters.")
            labels = np.stack([x.reshape(nboot, len(ks), n) for x in both], axis=1)
            width = len(ks) if place.kind == GLOBAL else int(ks.item())
            indexes = {name: numbers(fields, name).reshape(nboot, width) for name in names}
        except Unsupported:
            raise
        except ValueError as error:
            raise Unsupported(f"Its fields are not those of one run. {error}") from None
        return cls(place.kind, ks.astype(int).tolist(), labels, rows, indexes)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that the result shows."""
        sizes = {"nclusrange": self.ks} if self.function == GLOBAL else {"nclus": self.ks[0]}
        return {**sizes, "nboot": len(self.rows)}

    @property
    def partitions(self) -> Any:
        """The labels from 0."""
        return self.labels.astype(np.uint32) - 1
