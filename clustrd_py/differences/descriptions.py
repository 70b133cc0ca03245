"""The differences from FactoMineR's catdes."""

from clustrd_py.differences.difference import Difference

_CATDES = ("catdes",)

# fmt: off
DIFFERENCES: tuple[Difference, ...] = (
    Difference("F40", "fix", _CATDES,
        "Where a p-value is too small for a double, as is usual from a few thousand rows on, R "
        "gives the category an infinite test value, and ranks such categories and variables by "
        "their place in the table.",
        "We give the test value, and rank by it or by the strength of the link."),
    Difference("F41", "replay", _CATDES,
        "In the test value of a numeric column, R counts the missing values as observations, so "
        "that it finds differences where there are none.",
        "We count the values that are there."),
    Difference("F42", "fix", _CATDES,
        "R takes row weights that add up to 1 for a sample of one row, and finds that nothing "
        "marks any group.",
        "We scale weights that add up to less than 2 so that they average 1."),
    Difference("F43", "fix", _CATDES,
        "With fractional weights, R rounds a count and its margins apart. That can give a table "
        "that cannot occur, which gets a p-value of 0 and an infinite test value.",
        "We test the nearest table that can occur."),
    Difference("F44", "fix", _CATDES,
        "For a factor with one level, R tests whether the groups are equal in size and reports "
        "that as a link. For a constant number it tests rounding errors, and it fails on a "
        "column that only one group has.",
        "We report no link for these."),
    Difference("F45", "fix", _CATDES,
        'R takes a real level "NA", such as North America, for missing: it merges it with the '
        "gaps, and na.omit drops it if it comes last. It also calls a blank level missing, but "
        "na.omit keeps it.",
        'We keep the level "NA" apart from the gaps, and na.omit drops all gaps and only them.'),
    Difference("F46", "fix", _CATDES,
        "R fails if weights of 0 or na.omit leave a group or a category without rows.",
        "We test the groups and categories that have rows."),
    Difference("F47", "follow", _CATDES,
        "R counts a row as often as its weight says in every test but the F test, whose degrees "
        "of freedom come from the number of rows.",
        "We do the same. The two agree for weights that average 1."),
    Difference("F48", "fix", _CATDES,
        "A small table can have a p-value of exactly proba, such as 1/20. Rounding then decides "
        "whether R lists it.",
        "We list it."),
)
# fmt: on
