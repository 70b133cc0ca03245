"""The differences from mdatools, plsVarSel, prospectr and signal."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = (
    Difference(
        "S1", "fix", ("diagnostics",),
        "mdatools takes its limits for new rows from the rows of the fit, whose residuals are "
        "smaller. With more predictors than rows, a 5% limit can flag most good rows.",
        "The limits for new rows come from cross-validation. lim_type gives those of mdatools.",
    ),
    Difference(
        "S2", "fix", ("diagnostics",),
        "With lim.type='chisq', mdatools holds the training rows to a limit of T2 that suits new "
        "rows. In a small set it lies above the largest T2 that a training row can have.",
        "The limit for training rows is that of their own distribution, a beta.",
    ),
    Difference(
        "S3", "fix", ("selratio",),
        "plsVarSel's SR takes X as it is given, without the model's centring and scaling, and "
        "reads only the first response.",
        "The ratio is that of the rows as the model sees them, for each response, as in mdatools.",
    ),
    Difference(
        "S4", "fix", ("selratio",),
        "mdatools replaces a residual sum of squares below 2e-16 by 1, so predictors in small "
        "units, and those that are explained wholly, get a false selectivity ratio.",
        "The ratio is the same in any units, and is infinite if nothing is left.",
    ),
    Difference(
        "S5", "fix", ("kennard_stone",),
        "prospectr's kenStone lowers a k that is too large, and ignores .scale unless pc is given, "
        "both without a word.",
        "Such a call is refused, unless scaling makes no difference, as for Mahalanobis distances.",
    ),
    Difference(
        "S6", "fix", ("kennard_stone",),
        "kenStone loses the digits of its distances if the data lie far from zero, and rounding "
        "decides between rows that are equally far, and the order of the first two.",
        "The distances come from centred rows, and a tie goes to the earlier row.",
    ),
    Difference(
        "S7", "fix", ("savgol",),
        "signal's sgolayfilt loses digits in long windows of a high order. With p=8 and n=101 "
        "none is left.",
        "The filter is accurate for every window and order.",
    ),
    Difference(
        "S8", "fix", ("metrics",),
        "mdatools divides the squares in SEP by n, but those of the response by n - 1, so its RPD "
        "is above 1 even for a model that predicts a constant.",
        "Both are standard deviations, with n - 1.",
    ),
)  # fmt: skip
