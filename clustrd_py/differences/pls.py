"""The differences from pls."""

from clustrd_py.differences.difference import Difference

_FITS = ("mvr", "plsr", "pcr", "cppls", "nipals", "nipalspcr")
_NIPALS = ("nipals", "nipalspcr")
_ERRORS = ("MSEP", "RMSEP", "R2")

DIFFERENCES: tuple[Difference, ...] = (
    Difference(
        "P1", "fix", (*_NIPALS, "fitted"),
        "With several responses, R's NIPALS methods give each of them the fit of the first.",
        "Each response has its own fitted values, which agree with predict.",
    ),
    Difference(
        "P2", "fix", _NIPALS,
        "In cross-validation R predicts NA for a row with a gap, and counts that as no error.",
        "Such a row is predicted, with the column's mean in each gap, and its error counts.",
    ),
    Difference(
        "P3", "fix", ("predict", "selectNcomp"),
        "R's NIPALS models fit a row with a gap, but predict NA for the same row as new data.",
        "It is predicted as it is fitted, with the column's mean in each gap.",
    ),
    Difference(
        "P4", "replay", _NIPALS,
        "R's NIPALS counts a gap as a value at the mean, which shrinks the coefficients.",
        "Each regression inside NIPALS uses the observed cells only.",
    ),
    Difference(
        "P5", "fix", (*_NIPALS, *_ERRORS),
        "R averages errors over all rows, also those whose response is missing.",
        "Errors are averaged over the observed responses.",
    ),
    Difference(
        "P6", "replay", ("nipals",),
        "With gaps in X, R's coefficients for a small model change as components are added.",
        "The coefficients of each size depend only on the components up to that size.",
    ),
    Difference(
        "P7", "fix", ("crossval",),
        "R's crossval drops the incomplete rows of a NIPALS model.",
        "It keeps all the rows that the model was fitted on.",
    ),
    Difference(
        "P8", "fix", ("update", "crossval", "scores"),
        "R refits a nipalspcr model by the singular value decomposition.",
        "A refit keeps the model's method.",
    ),
    Difference(
        "P9", "fix", ("nipalspcr",),
        "R's NIPALS can settle on a minor principal component, if the first column lies along it.",
        "Each component is the largest that is left.",
    ),
    Difference(
        "P10", "fix", _NIPALS,
        "R's NIPALS stops normalising vectors when the data are in very small units.",
        "The model is the same in any units.",
    ),
    Difference(
        "P11", "fix", ("nipals",),
        "R's NIPALS stops with a singular system once nothing is left to fit.",
        "The remaining components are zero.",
    ),
    Difference(
        "P12", "replay", ("cppls",),
        "With weights, R centres X by its weighted mean but Y by its plain mean.",
        "Both are centred by their weighted means.",
    ),
    Difference(
        "P13", "replay", ("cppls",),
        "R multiplies a row by its weight in some steps, by its root in others, or not at all.",
        "A weight means the same in every step: a row of weight 2 counts as two rows.",
    ),
    Difference(
        "P14", "fix", _FITS,
        "Once nothing is left to fit, R builds components from rounding error, and its "
        "coefficients can become huge or NaN.",
        "Further components are zero, and the coefficients stay as they are.",
    ),
    Difference(
        "P15", "fix", ("mvr", "plsr", "nipals"),
        "R's iteration for several responses can settle on a weaker direction, or on NaN, "
        "depending on the response that it starts from.",
        "Each component takes the direction of most covariance.",
    ),
    Difference(
        "P16", "fix", _FITS,
        "R fails when scale=TRUE is combined with an na.action that is not in quotes.",
        "Any na_action works with scaling.",
    ),
    Difference(
        "P17", "fix", _FITS,
        "R scales a predictor that is constant, overall or in a fold, by zero and gives NaN.",
        "That predictor gets a scale of 1 and a coefficient of 0, and the others are unaffected.",
    ),
    Difference(
        "P18", "fix", ("predict",),
        "With scale=TRUE and x=TRUE, R scales the training rows twice when predicting by comps.",
        "They are scaled once, and model_matrix is always in the data's own units.",
    ),
    Difference(
        "P19", "fix", _ERRORS,
        "On a test set, R fails or reads the wrong variable if a predictor is transformed.",
        "The test set goes through the formula as it does in predict.",
    ),
    Difference(
        "P20", "fix", ("cvsegments",),
        "If no segment can reach the length asked for, R makes extra segments of invalid rows, "
        "or counts more short segments than there are.",
        "The rows are split as evenly as they can be.",
    ),
    Difference(
        "P21", "replay", ("cvsegments",),
        "R's random stratified segments do not shuffle the rows of a stratum, so seeds give "
        "few or no different partitions.",
        "The rows of each stratum are shuffled.",
    ),
    Difference(
        "P22", "fix", ("cvsegments",),
        "R merges stratified segments of one row into one segment, and loses a stratum labelled 0.",
        "There are as many segments as were asked for, and any labels will do.",
    ),
    Difference(
        "P23", "fix", ("cvsegments",),
        "R fails obscurely, or gives empty segments, for more segments than sets of replicates, "
        "and fails on a factor as stratify.",
        "The first is a clear error, and factors work.",
    ),
    Difference(
        "P24", "fix", (*_FITS, "crossval", "fac2seg"),
        "R accepts segments that overlap, leave rows out or are empty, and reports false errors.",
        "Segments must hold each row exactly once. Empty ones are dropped.",
    ),
    Difference(
        "P25", "fix", ("crossval",),
        "R's crossval fails with jackknife=TRUE and more than one component.",
        "It keeps the coefficients of every fold and size.",
    ),
    Difference(
        "P26", "fix", ("crossval",),
        "R's crossval fails after subset, or after validation at the default ncomp.",
        "It cross-validates the rows and the components that the model has.",
    ),
    Difference(
        "P27", "fix", ("cppls",),
        "R fails when weights meet subset, dropped rows or a data column, or Y.add meets a dot.",
        "Weights and additional responses follow the rows.",
    ),
    Difference(
        "P28", "replay", ("cppls", "Yscores"),
        "From the second component on, R's cppls removes a component's own X score from its "
        "Y score, so that the two are uncorrelated.",
        "Only earlier X scores are removed, as in the other methods.",
    ),
    Difference(
        "P29", "fix", ("scores",),
        "R's cross-validated scores mix the arbitrary signs of the folds.",
        "Each fold's signs are aligned with the model's.",
    ),
    Difference(
        "P30", "fix", ("scores",),
        "After subset or dropped rows, R's cross-validated scores hold out the wrong rows.",
        "They hold out the rows of the model's own segments.",
    ),
    Difference(
        "P31", "fix", ("scores",),
        "R's cross-validated scores fail for a list of segments, the default ncomp, transformed "
        "predictors, weights, model=FALSE or local data.",
        "They work for any cross-validated model.",
    ),
    Difference(
        "P32", "fix", ("scores", "explvar"),
        "R adds up the variance of test scores as if they were orthogonal, and can pass 100%.",
        "Each percentage is the fall in the residual sum of squares.",
    ),
    Difference(
        "P33", "fix", ("scores", "explvar"),
        "For the variance explained in cross-validation, R centres rows on the overall means, "
        "but scores them from the fold's.",
        "Rows, scores and the total all use the fold's means and scales.",
    ),
    Difference(
        "P34", "fix", ("selectNcomp",),
        "R's selectNcomp fails on a model fitted with y=TRUE.",
        "It gives the same answer with or without.",
    ),
    Difference(
        "P35", "fix", ("selectNcomp",),
        "After na.exclude drops a row, R's selectNcomp gives Inf or tests nothing.",
        "It gives the same answer as after na.omit.",
    ),
    Difference(
        "P36", "fix", ("vcov",),
        "With several responses, R's vcov gives one matrix from the sum of their variances.",
        "Each response has its own matrix.",
    ),
    Difference(
        "P37", "fix", ("var_jack", "jack_test"),
        "R's jackknife functions fail with one predictor and one response.",
        "They work at any size.",
    ),
    Difference(
        "P38", "fix", ("as_data_frame",),
        "R cannot make a table of the errors of a model from plsr, pcr or cppls.",
        "It works for any model.",
    ),
    Difference(
        "P39", "fix", ("as_data_frame",),
        "With several estimates and responses, R's table of errors mislabels the responses.",
        "Each value keeps its own labels.",
    ),
    Difference(
        "P40", "fix", ("predict",),
        "R takes the columns of a new matrix in order, whatever their names.",
        "Named columns are matched by name, and a missing one is an error.",
    ),
    Difference(
        "P41", "fix", ("predict",),
        "R codes a factor by the levels of the new data, so their order changes predictions.",
        "New data are coded by the training levels, and an unknown level is an error.",
    ),
    Difference(
        "P42", "fix", ("predict",),
        "R learns msc and stdize afresh from new data if they are nested or written with pls::.",
        "Every transform keeps what it learned from the training data.",
    ),
    Difference(
        "P43", "fix", ("predict",),
        "R cannot predict if msc or stdize was given its arguments by position.",
        "Arguments work by position and by name.",
    ),
    Difference(
        "P44", "fix", _ERRORS,
        "With center=FALSE, R's model of no components is the mean for training rows but zero "
        "for test rows.",
        "It is the training mean for every estimate.",
    ),
    Difference(
        "P45", "fix", ("mvr", "plsr"),
        "R's SIMPLS scores drift from orthogonal, which spoils its later coefficients, and its "
        "cross-validation ignores orthScores.",
        "The scores are always orthogonal, in the model and in its folds.",
    ),
    Difference(
        "P46", "fix", ("summary",),
        "R's summary counts rows left out by subset as missing, and can overlook missing ones.",
        "It counts the rows that were dropped for gaps.",
    ),
    Difference(
        "P47", "fix", ("summary",),
        "R's summary ends in an error if the data were a list.",
        "It works for any data.",
    ),
    Difference(
        "P48", "fix", ("scoreplot",),
        "Unless comps starts 1, 2, ..., R's scoreplot names the wrong components on its axes.",
        "The axes name the components that are drawn.",
    ),
    Difference(
        "P49", "fix", ("coefplot",),
        "With labels=\"numbers\", R's coefplot draws the whiskers at 1, 2, ..., and not at the "
        "wavelengths.",
        "Each whisker stands on its coefficient.",
    ),
    Difference(
        "P50", "fix", ("predplot", "scoreplot", "plot"),
        "R's plots fail on a test set with gaps, on the errors of chosen comps, and on the scores "
        "of several estimates.",
        "They are drawn.",
    ),
    Difference(
        "P51", "fix", (*_FITS, "prednames"),
        "If the only predictor is a matrix with one named column, R gives it an empty name.",
        "It keeps the column's name.",
    ),
    Difference(
        "P52", "fix", ("crossval",),
        "R's crossval standardises a response such as stdize(Y) afresh in each fold, then "
        "compares the predictions with the response in the overall units.",
        "The response keeps the same units in all folds.",
    ),
    Difference(
        "P53", "fix", ("nipalspcr",),
        "R takes NIPALS's approximate loadings for exact, which ruins the coefficients of "
        "components that are far smaller than the first.",
        "The coefficients are then built from the weights that gave the scores.",
    ),
    Difference(
        "P54", "fix", ("cppls",),
        "Where a power of 0 or trunc.pow chooses predictors by their spread, and scaling has made "
        "the spreads equal, R chooses by their rounding errors.",
        "Equal spreads are treated alike.",
    ),
    Difference(
        "P55", "fix", ("mvr", "plsr"),
        "R's wide kernel method loses the digits of components that are far smaller than the "
        "first.",
        "They are as accurate as those of the kernel method.",
    ),
    Difference(
        "P56", "fix", ("cppls",),
        "With trunc.pow, R fails if any power that it tries leaves no predictor.",
        "Such powers are passed over.",
    ),
    Difference(
        "P57", "fix", ("cppls",),
        "Where the other responses imply one, as with class indicators, R's later components can "
        "take its rounding error for a direction, which moves the coefficients by about 1%.",
        "Such a response adds no direction.",
    ),
    Difference(
        "P58", "fix", _FITS,
        "For an ordered factor of many levels, R's polynomial contrasts of high degree are "
        "rounding error, and so are their coefficients.",
        "The contrasts are accurate at every degree.",
    ),
    Difference(
        "P59", "fix", ("predict", "scores"),
        "R takes a bare matrix of new data for the finished predictors, so raw spectra skip the "
        "formula's transform, such as msc or log, and are predicted wrongly.",
        "A bare array is refused if the formula transforms its variables.",
    ),
    Difference(
        "P60", "fix", ("coef",),
        "R ignores intercept=TRUE when the coefficients of single components are asked for.",
        "The call is refused, as a single component has no intercept.",
    ),
    Difference(
        "P61", "fix", _FITS,
        "Where some predictors or components are far smaller than others, as beside a timestamp, "
        "R loses their digits. Its later components are then wrong, and often its coefficients.",
        "A fit whose error bound is too large is repeated in a form that keeps those digits.",
    ),
    Difference(
        "P62", "fix", ("mvr", "plsr", *_NIPALS),
        "Where two directions are nearly as strong, R's iteration runs out of steps and returns "
        "an unfinished component.",
        "On complete data the component is then found directly, unless you have loosened the "
        "tolerance or lowered the number of steps.",
    ),
    Difference(
        "P63", "fix", ("coef", "predict"),
        "R passes over a model size of 0, and fails if it needs that model's intercept.",
        "The model of no components has coefficients of zero, and the mean as its intercept.",
    ),
    Difference(
        "P64", "fix", _FITS,
        "In a formula, R's scale and stdize turn a constant column into NaN, so that every row "
        "is dropped and the fit fails.",
        "That column gets a scale of 1, and the other predictors are unaffected.",
    ),
    Difference(
        "P65", "fix", _FITS,
        "R fails on a factor with one level, or on text with one value in the rows that are used.",
        "It is a constant predictor.",
    ),
    Difference(
        "P66", "fix", ("update",),
        "When R updates a formula, it drops the brackets of a term such as (x > 0), which then "
        "swallows the terms beside it.",
        "Each term stays a term of its own.",
    ),
    Difference(
        "P67", "replay", ("cppls",),
        "Before pls 2.9-0, cppls does not centre the responses. Its canonical correlations and Y "
        "scores are then wrong, and with several responses or with weights so is the whole model.",
        "The responses are centred, as in 2.9-0. For the old numbers, as_r must name the release.",
    ),
    Difference(
        "P68", "replay", ("mvr", "plsr", "pcr", "cppls"),
        "With center=FALSE, pls 2.7-0 and 2.7-1 centre the folds, so the cross-validated errors "
        "are those of another model.",
        "The folds are fitted as the model is. For the old numbers, as_r must name the release.",
    ),
    Difference(
        "P69", "replay", ("mvr", "plsr", "pcr", "cppls"),
        "In pls 2.6-0, center=FALSE is ignored, and the fit is centred.",
        "The fit is not centred. For the old numbers, as_r must name the release.",
    ),
    Difference(
        "P70", "replay", ("mvr", "plsr"),
        "In pls 2.6-0, oscorespls ignores maxit, and iterates until it converges.",
        "It stops after maxit steps. For the old numbers, as_r must name the release.",
    ),
    Difference(
        "P71", "fix", ("scores",),
        "Before pls 2.9-0, scores ignores estimate and newdata, and gives the training scores.",
        "It gives the scores that were asked for, as in 2.9-0.",
    ),
)  # fmt: skip
