"""The differences from cluster and factoextra."""

from clustrd_py.differences.difference import Difference

# fmt: off
DIFFERENCES: tuple[Difference, ...] = (
    Difference("E1", "fix", ("hopkins",),
        "Rounding error can make a row its own nearest neighbour in factoextra, which raises the "
        "statistic and makes it depend on the data's units and origin. With many columns the "
        "powers of the distances overflow, and with n=1 R fails.",
        "We take the nearest row that differs, and add the powers in logarithms."),
    Difference("E2", "fix", ("clusGap",),
        "With a constant or linearly dependent column, rounding error decides how many random "
        "numbers R draws for each reference sample.",
        "We draw for each principal axis of the columns that vary."),
)
# fmt: on
