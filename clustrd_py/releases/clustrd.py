"""The releases of clustrd from 1.2.2 on, and what each does otherwise than 1.4.0."""

from collections.abc import Collection, Iterable
from functools import partial

from clustrd_py.releases.history import History, OldBehaviour, Release

Releases = tuple[Release, ...]

DEFAULT_SEED = 1234  # where seeds count up

_form = partial(OldBehaviour, changes_numbers=False)

# fmt: off
_YEARS = {
    "1.2.2": 2018, "1.3": 2019, "1.3.1": 2019, "1.3.2": 2019, "1.3.4": 2019, "1.3.5": 2019,
    "1.3.6": 2019, "1.3.6-2": 2019, "1.3.7": 2020, "1.3.7-2": 2020, "1.3.8": 2021, "1.3.9": 2021,
    "1.4.0": 2022,
}
_BEHAVIOURS = {
    "seeds_count_up": OldBehaviour(
        "1.2.2", "1.2.2",
        "Start number i is drawn with the seed `seed + i`, and `seed` is 1234 by default. MCAk "
        "with `alphak=1` uses `seed` itself.",
    ),
    "one_eigensolver": OldBehaviour(
        "1.2.2", "1.2.2",
        "FKM finds the right dimensions at any size. Later releases take the worst ones on 700 "
        "rows or more.",
    ),
    "mcak_reads_one_dimension": OldBehaviour(
        "1.2.2", "1.2.2",
        "In one dimension, the first round of MCAk uses ordinary k-means, which later releases do "
        "not.",
    ),
    "no_mixed_data": _form(
        "1.2.2", "1.2.2", "There is no `cluspcamix`, so `as_r` refuses the mixed methods."
    ),
    "gaps_are_categories": OldBehaviour(
        "1.2.2", "1.3",
        "In `clusmca` a missing value is a category of its own, and unused levels are dropped. "
        "A plain MCA, alone or before k-means, is as in 1.4.0.",
    ),
    "tuning_lacks_criterion": _form(
        "1.2.2", "1.3", "`tuneclus` saves neither `crit` nor `cluasw`, so we infer the criterion."
    ),
    "mca_keeps_ndim": OldBehaviour(
        "1.2.2", "1.3.2",
        "`clusmca` with `nclus=1` returns `ndim` dimensions, and `gamma` balances only those.",
    ),
    "clusca_standardised": OldBehaviour(
        "1.2.2", "1.3.5",
        "For n rows and q variables, clusCA's criterion is n/q times as large, and its search "
        "decides on that scale when to stop. Before `gamma`, row scores are sqrt(n/q) times as "
        "large, and category scores sqrt(nq) times.",
    ),
    "grid_has_bare_numbers": _form(
        "1.2.2", "1.3.7", "The columns of `critgrid` are named 2, 3 and not X2, X3."
    ),
    "data_saved_as_factors": OldBehaviour(
        "1.2.2", "1.3.7-2",
        "`clusmca` saves its data as factors, without their unused levels. So `tuneclus` compares "
        "numeric codes as categories, and not as numbers.",
    ),
    "other_bootstraps": OldBehaviour(
        "1.2.2", "1.3.4",
        "The bootstraps code categories in other ways, and 1.2.2 has none. `as_r` refuses them.",
    ),
    "loadings_from_labels": OldBehaviour(
        "1.2.2", "1.3.9",
        "A start of `cluspca` or `cluspcamix` takes the best loadings for its random partition, "
        "where 1.4.0 takes random ones. If that partition leaves a cluster empty, the start goes "
        "on with fewer clusters.",
    ),
    "mixed_lacks_scaling": _form(
        "1.3", "1.3",
        "`cluspcamix` with `nclus=1` saves neither `center` nor `scale`, so we infer them.",
    ),
    "mixed_two_eigensolvers": OldBehaviour(
        "1.3", "1.3",
        "On 700 rows or more, `cluspcamix` with `alpha` below 0.5 starts from the worst "
        "dimensions, and then searches for the best. `as_r` refuses that case.",
    ),
    "clusca_101_rounds": OldBehaviour(
        "1.3", "1.3.5", "A start of clusCA has at most 101 rounds, and not 100."
    ),
    "mixed_one_table": OldBehaviour(
        "1.3", "1.3.7-2",
        "`cluspcamix` has no `attcatcoord`. Its `attcoord` holds the loadings of the categories "
        "too, under the full names of their variables.",
    ),
    "centroids_of_first_rows": OldBehaviour(
        "1.3.1", "1.3.5",
        "After a rotation, on fewer than 700 rows, `centroid` is wrong: it holds the centroids of "
        "the clusters that the first `nclus` rows belong to.",
    ),
    "mixed_rotates_numbers": OldBehaviour(
        "1.3.8", "1.3.8",
        "After a rotation, the scores and centroids of `cluspcamix` leave out the categorical "
        "columns. `as_r` refuses that case, and the audit does not check it.",
    ),
}
# fmt: on

CLUSTRD = History("clustrd", _YEARS, _BEHAVIOURS)


def having(releases: Iterable[Release], behaviour: str, present: bool = True) -> Releases:
    """Those of the releases that have the behaviour, or else those that lack it."""
    return tuple(release for release in releases if release.has(behaviour) == present)


def alike(releases: Iterable[Release], behaviours: Collection[str]) -> list[Releases]:
    """The releases in groups that agree on these behaviours. The group of the newest is first."""
    groups: dict[frozenset[str], Releases] = {}
    for release in reversed(list(releases)):
        key = release.behaviours.intersection(behaviours)
        groups[key] = (release, *groups.get(key, ()))
    return list(groups.values())
