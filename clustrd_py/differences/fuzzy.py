"""The differences from e1071's fuzzy clustering."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = (
    Difference(
        "E10",
        "fix",
        ("cmeans",),
        "With m near 1, R's powers of the distances overflow or underflow, as the units of the "
        "data decide. It then stops with an error, or gives false memberships.",
        "The port takes powers of ratios of distances, which cannot overflow.",
    ),
    Difference(
        "E11",
        "fix",
        ("cmeans",),
        "R leaves a cluster with no rows out of size, so later sizes have the wrong numbers.",
        "The port gives such a cluster the size 0, and warns that the fit has collapsed.",
    ),
    Difference(
        "E12",
        "fix",
        ("cmeans", "fuzzyclus"),
        "R's fclustIndex takes the mean error for the total one. Its Xie-Beni index is therefore "
        "too small by a factor of the number of rows, and its Fukuyama-Sugeno index subtracts a "
        "total from a mean, with squared memberships whatever m is.",
        "The port's indexes use the total error and the fit's m.",
    ),
    Difference(
        "E13",
        "fix",
        ("cmeans",),
        "R's test of convergence adds a constant to the error. In tiny units, such as nanometres "
        "given in metres, that ends the search at once, with clusters that are little better "
        "than the random start.",
        "If the data's variance is below 1.5e-8, the port scales that constant by it.",
    ),
)
