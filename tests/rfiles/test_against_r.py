"""Files that live R writes from its own data sets and code."""

import numpy as np
import pandas as pd
import pytest
import xarray

from clustrd_py import read_r
from clustrd_py.rfiles import Call, r_class

pytestmark = pytest.mark.needs_r

# Each data set as a line of its values in R's order, with numbers in exact hexadecimal.
SAVE_DATA_SETS = r"""
sets <- mget(ls("package:datasets"), as.environment("package:datasets"))
saveRDS(sets, "xdr.rds", compress = FALSE)
writeBin(serialize(sets, NULL, ascii = NA), "ascii.rds")
writeBin(serialize(sets, NULL, xdr = FALSE, version = 2), "native.rds")
flat <- function(x) {
  if (is.list(x)) return(unlist(lapply(unclass(x), flat)))
  text <- if (is.factor(x) || is.character(x)) as.character(x) else sprintf("%a", as.double(x))
  ifelse(is.na(as.vector(x)), "NA", text)
}
for (x in sets) cat(paste(flat(x), collapse = "\t"), "\n", sep = "")
"""

# R parses our text of each function body, and must get the code that it saved.
SAVE_CODE = """
bodies <- lapply(Filter(is.function, as.list(asNamespace("stats"), sorted = TRUE)), body)
saveRDS(Filter(is.call, bodies), "code.rds", compress = FALSE)
"""
PARSE_CODE = """
saved <- readRDS("code.rds")
ours <- parse("ours.R", keep.source = FALSE, encoding = "UTF-8")
stopifnot(length(saved) == length(ours))
cat(names(saved)[!mapply(function(a, b) identical(deparse(a), deparse(b)), saved, ours)])
"""


def flat(value):
    if isinstance(value, pd.DataFrame):
        return [item for _, column in value.items() for item in flat(column)]
    if isinstance(value, dict):
        return [item for part in value.values() for item in flat(part)]
    if isinstance(value, xarray.DataArray):
        return value.to_numpy().ravel(order="F").tolist()
    return value.tolist() if isinstance(value, pd.Series) else [value]


def test_every_value_of_r_s_data_sets(run_r, tmp_path):
    lines = run_r(SAVE_DATA_SETS).splitlines()
    assert len(lines) > 100
    for form in ("xdr", "ascii", "native"):
        for (name, value), line in zip(
            read_r(tmp_path / f"{form}.rds").items(), lines, strict=True
        ):
            for ours, theirs in zip(flat(value), line.split("\t"), strict=True):
                if pd.isna(ours):
                    assert theirs == "NA", name
                elif isinstance(ours, pd.Timestamp):
                    assert (ours - pd.Timestamp(0)).days == float.fromhex(theirs), name
                else:
                    assert ours == (theirs if isinstance(ours, str) else float.fromhex(theirs)), (
                        name
                    )


def test_r_reads_back_the_text_of_its_own_code(run_r, tmp_path):
    run_r(SAVE_CODE)
    calls = read_r(tmp_path / "code.rds").values()
    assert sum(isinstance(call, Call) for call in calls) > 500
    (tmp_path / "ours.R").write_text("\n".join(map(str, calls)), encoding="utf-8")
    assert run_r(PARSE_CODE) == ""


def test_a_workspace_with_plots_models_and_a_package_s_byte_code(run_r, tmp_path):
    run_r("""
        pdf(NULL); dev.control("enable"); plot(mpg ~ wt, mtcars)
        picture <- recordPlot()
        fancy <- if (requireNamespace("ggplot2")) ggplot2::ggplot(mtcars) + ggplot2::geom_point()
        code <- as.list(asNamespace("utils"))
        model <- glm(am ~ wt, binomial, mtcars)
        counter <- setRefClass("Counter", fields = list(n = "numeric"))$new(n = 1)
        last <- matrix(1:4, 2, dimnames = list(c("r", "s"), c("u", "v")))
        save(picture, fancy, code, model, counter, last, file = "all.RData", compress = FALSE)
    """)
    workspace = read_r(tmp_path / "all.RData")
    assert r_class(workspace["picture"]) == ("recordedplot",)
    assert str(workspace["model"]["formula"]) == "am ~ wt"
    assert np.array_equal(workspace["model"]["y"], workspace["model"]["data"]["am"])
    assert workspace["last"].to_dict() == {"u": {"r": 1, "s": 2}, "v": {"r": 3, "s": 4}}
