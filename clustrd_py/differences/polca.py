"""The differences from poLCA."""

from clustrd_py.differences.difference import Difference

_FITS = ("poLCA", "tuneLCA")

# fmt: off
DIFFERENCES: tuple[Difference, ...] = (
    Difference("L1", "fix", _FITS,
        "With many items R's probabilities underflow. Its G-squared is then infinite, and on more "
        "items still it fails.",
        "We take logarithms where a product is too small."),
    Difference("L2", "replay", _FITS,
        "R counts every code up to an item's largest as a level, even if no row has it, so npar, "
        "AIC, BIC and the degrees of freedom are wrong.",
        "We count the levels that occur."),
    Difference("L3", "fix", _FITS,
        "R takes only codes from 1, and factors without unused levels.",
        "We take any labels, and fit them as R fits a factor of those that occur. So we do with "
        "codes above 1,000."),
    Difference("L4", "replay", _FITS,
        "With na.rm=FALSE, a row without any answer overflows in R, which then stops far from the "
        "maximum. It also counts as an observation in BIC and the degrees of freedom.",
        "We fit the rows that have an answer, and give the others the class shares."),
    Difference("L5", "replay", _FITS,
        "Where its information matrix is singular, as with more parameters than patterns of "
        "answers, R takes the unknown part as known, and its standard errors are too small.",
        "Those standard errors are NaN."),
    Difference("L6", "fix", ("poLCA",),
        "R replaces a probs.start that does not fit the data with a random start.",
        "We say what is wrong with it."),
    Difference("L7", "fix", _FITS,
        "With na.rm=FALSE, R fails if just one row is complete, or on the standard errors of an "
        "item whose only answer is its first level.",
        "We fit these."),
    Difference("L8", "follow", _FITS,
        "Among starts that reach one maximum, rounding picks the winner, and so the numbers of "
        "the classes. R rounds otherwise on processors without a long double of 80 bits.",
        "We round as R does on Intel and AMD processors, on every machine."),
    Difference("L9", "follow", _FITS,
        "With na.rm=FALSE, G-squared, chi-squared and predcell cover the complete rows only, "
        "while the model and the degrees of freedom come from all rows.",
        "We do the same, and the printed fit says so."),
    Difference("L10", "fix", _FITS,
        "R fails if in any start a class comes to have no weight on an item, as when all its "
        "members skip a question.",
        "That class keeps its last probabilities for the item, with standard errors of NaN."),
)
# fmt: on
