"""The differences from caret and chemometrics."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = (
    Difference(
        "S20", "replay", ("double_cv",),
        "R's mvr_dcv learns a transform such as msc from all rows, also those that it tests on.",
        "Each fit learns it from its own rows.",
    ),
    Difference(
        "S21", "fix", ("double_cv",),
        "With several responses, R's mvr_dcv compares all predictions with the first, and takes "
        "the errors of the responses for those of the sizes, or stops.",
        "The squared errors of the responses are added up for each size.",
    ),
    Difference(
        "S22", "fix", ("double_cv",),
        "R's mvr_dcv ignores length.seg, and fails with a length.seg0 that does not give segments0 "
        "segments.",
        "Each length sets the number of its segments.",
    ),
    Difference(
        "S23", "fix", ("double_cv",),
        "R's mvr_dcv stops with sdfact=0, and with relchange if one component is as good as any.",
        "These take the size with the least error, and one component.",
    ),
    Difference(
        "S24", "fix", ("double_cv",),
        "R's mvr_dcv stops with one component, with an inner segment of one row, and with more "
        "components than an inner fit allows.",
        "All three work, the last with fewer components and a warning.",
    ),
    Difference(
        "S25", "fix", ("double_cv",),
        "If the data have a variable named X, R's mvr_dcv predicts from that as it stands, without "
        "the formula's transforms, subset or na.action.",
        "The outer rows are predicted from their own predictors.",
    ),
)  # fmt: skip
