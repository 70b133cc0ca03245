"""The differences from FactoMineR's PCA, CA, MCA and FAMD."""

from clustrd_py.differences.difference import Difference

_ALL = ("PCA", "CA", "MCA", "FAMD")

DIFFERENCES: tuple[Difference, ...] = (
    Difference(
        "F1", "fix", _ALL,
        "R skips its sign rule if it keeps one dimension of a long table, so the sign changes with "
        "the order of the rows. Rounding decides the sign of loadings that sum to zero, and the "
        "axes of tied eigenvalues.",
        "We always apply the rule, then make the first loading positive, and rank tied axes by "
        "their loadings on the early columns.",
    ),
    Difference(
        "F2", "fix", _ALL,
        "R scales up rounding error on an axis with no variance, and in the squared cosines of a "
        "point at the centre.",
        "All values on such an axis are 0, and such a point's squared cosines are NaN.",
    ),
    Difference(
        "F3", "fix", ("PCA", "FAMD"),
        "R can standardize the rounding error of a constant column, which adds a false axis with "
        "the eigenvalue 1. It does not standardize a column whose spread is below 1e-16.",
        "A constant column adds nothing, and any other is standardized.",
    ),
    Difference(
        "F4", "replay", ("PCA", "MCA"),
        "R fills a gap with a mean that ignores row.w and counts the supplementary rows, which "
        "thus move the axes.",
        "We use the weighted mean of the active rows.",
    ),
    Difference(
        "F5", "replay", ("PCA", "MCA", "FAMD"),
        "If the row weights add up to 1 or less, R's test values are those of at most one row, "
        "except for the active categories of a FAMD.",
        "Such weights are shares, so we count the active rows, as R does for those categories.",
    ),
    Difference(
        "F6", "replay", ("CA",),
        "R ignores row.w when it adds up the rows of a supplementary category.",
        "We weigh them.",
    ),
    Difference(
        "F7", "replay", ("PCA",),
        "If a column of quali.sup holds numbers, R's eta2 takes them for the indicator of a single "
        "category, and is false.",
        "Each number is a category, as it is in R's coordinates.",
    ),
    Difference(
        "F8", "fix", ("CA", "MCA"),
        "If a column of quali.sup holds numbers, R's MCA takes them for counts, and its CA fails.",
        "Each number is a category.",
    ),
    Difference(
        "F9", "fix", _ALL,
        "R has no eta2 for a supplementary factor with a gap, or with a level that no active row "
        "has. Its PCA and FAMD put such a level where all the raw values are 0, and its CA loses "
        "the test values. Its FAMD loses a supplementary column with a gap in a supplementary row.",
        "Only the active rows count. Their gaps are one more group in eta2, and a level that none "
        "of them has gets no position.",
    ),
    Difference(
        "F10", "fix", ("FAMD",),
        "With supplementary rows, R pairs the rows with the wrong weights in the squared cosines "
        "of the active categories, which are false or missing.",
        "We use the active rows with their own weights.",
    ),
    Difference(
        "F11", "fix", ("PCA", "FAMD"),
        "R can give the categories of different columns one name, or number them as yes and yes.1. "
        "Its FAMD fails if a category has the name of a numeric column.",
        "We put the column's name in front of shared categories, as R's MCA does, and fit these.",
    ),
    Difference(
        "F12", "fix", _ALL,
        "With one dimension, some of R's tables become vectors or get other labels. Within one "
        "result it writes both Dim.1 and Dim 1.",
        "Tables stay tables, and a result has one spelling.",
    ),
    Difference(
        "F13", "fix", ("MCA", "FAMD"),
        "R's predict fails for an MCA whose columns share a level, such as yes, and loses a row "
        "with a gap. It renames rows, and for a FAMD calls the distance dist2.",
        "We place the rows under their own names, and call the distance dist.",
    ),
    Difference(
        "F14", "fix", _ALL,
        "R goes on with negative counts, weights of zero, empty rows and rows that do not differ, "
        "and gives NaN for a missing number that it does not fill.",
        "We refuse these, and name the cause.",
    ),
    Difference(
        "F15", "fix", _ALL,
        "R fails on a FAMD with no active factor, or with fewer active rows than ncp, and on an "
        "MCA with a constant supplementary factor. In one dimension its CA has no quali.sup and no "
        "predict, and once it has left out zeros, it fails or misaligns the supplementary parts.",
        "We fit these.",
    ),
)  # fmt: skip
