"""``poLCA`` as a clusterer."""

from typing import Any, ClassVar

from sklearn.utils import Tags

from clustrd_py.cluster.results.partition import Partition
from clustrd_py.estimators.partitions import MembershipEstimator, store_parameters
from clustrd_py.latent.fits import poLCA


class PoLCA(MembershipEstimator):
    """Latent classes, by ``poLCA``. Every column is an item, and rows with gaps are kept.

    A fitted estimator has ``labels_``, ``membership_``, ``criterion_``, and the function's own
    ``result_``, with the item probabilities and the information criteria.

    Args:
        n_clusters: the number of classes (R's ``nclass``).
        max_iter: the most iterations of each start (R's ``maxiter``).
        tol: a start ends once an iteration adds no more than this to the log-likelihood.
        calc_se: work out the standard errors.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        n_init: the number of random starts (R's ``nrep``).
        random_state: R's seed. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import PoLCA
        >>> cars = datasets.load("mtcars")[["cyl", "vs", "am", "gear"]].astype("category")
        >>> PoLCA(2, random_state=1).fit(cars).predict_proba(cars).shape
        (32, 2)
    """

    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None, "ensure_all_finite": "allow-nan"}

    n_iter_: int
    """The number of iterations that the best start took."""

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        max_iter: int = 1000,
        tol: float = 1e-10,
        calc_se: bool = False,
        handle_unknown: str = "error",
        n_init: int = 10,
        random_state: Any = None,
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def _clustered(self, X: Any, **options: Any) -> Partition:
        sizes = options.pop("n_clusters"), options.pop("max_iter")
        fit = poLCA(". ~ 1", X, *sizes, na_rm=False, nrep=options.pop("n_init"), **options)
        self.n_iter_ = fit.numiter
        return fit
