"""The register of differences, for a terminal and as the page of the docs."""

import re
import textwrap
from collections.abc import Iterable

from clustrd_py.differences import Difference

_TREATMENTS = {
    "replay": "Fixed, and `as_r` gives R's numbers",
    "fix": "Fixed",
    "follow": "Followed: the port gives R's numbers",
}
_INTRODUCTION = """\
# Differences from R

<!-- Made by: clustrd-parity differences --markdown > docs/differences.md -->

clustrd-py gives R's answer, except where R crashes, gives a false result, ignores an argument, or gives an answer that
depends on the machine. Such a fault is a *defect* of R, and this page, the *register*, lists all that we know. Where R's search
for clusters is merely weaker than it could be, the port does as R does.

Each entry has an id, by which warnings and reports name it. `clustrd-parity differences C2` prints one entry.

| an id that starts with | is about |
|---|---|
| C | clustrd |
| P | pls |
| F | FactoMineR and FactoClass |
| L | poLCA |
| E | cluster, factoextra and e1071 |
| S | the packages that are used beside pls |

You need not look for the entries that touch your analysis. A result lists the ids of those that changed it in `differs_from_r`.
If its clusters, coefficients, cross-validation segments or indexes differ from R's, it also gives one `RDifferenceWarning` that
says why. Some defects are set off by rounding error, so only a run of R can tell whether they occur in a given call. A clustering
lists those in `may_differ_from_r`, and shows them when it is printed.

The entries are in three tables, by what the port does.

- **Fixed, and `as_r` gives R's numbers.** The port is right by default. To match a published result, pass `as_r=True`.
- **Fixed.** The port is always right, and has no way to repeat the defect.
- **Followed.** The port does as R does.

## Published results to recheck

These defects give a plausible wrong answer, with no error. If the fit was saved,
[`clustrd-parity audit`](audit.md) shows what changes. Otherwise, repeat the call in Python, and compare.

| a result that used | may have | see |
|---|---|---|
| FKM, or `alpha` below 0.5, on 700 rows or more, from clustrd 1.3 on | the worst subspace, and so the wrong clusters | C2 |
| FKM on uncentred data, or rarely on centred data | the same | C3 |
| mixedFKM, or FKM on linearly dependent or wide data | clusters of rounding error | C19 |
| `scale=FALSE` on columns in very different units | small dimensions of rounding error and, in FKM, the wrong clusters | C41 |
| `cluspca` with `nclus=1` | an unscaled PCA | C4 |
| MCAk | wrong centroids, category scores and criterion, and a partition that varies by machine | C13, C38, C39 |
| a tandem analysis (`alpha=1` or `alphak=1`) | the partition of a single start | C6 |
| `tuneclus` with tied cells, with options for mixed data, or with no `seed` | another fit than the one reported | C24, C25, C27 |
| either bootstrap | the stability of another analysis | C29 to C33 |
| a rotation in clustrd 1.3.1 to 1.3.5, on fewer than 700 rows | wrong centroids | [releases](older-clustrd.md) |
| a rotation in `cluspcamix` of clustrd 1.3.8 | scores and centroids that leave out the factors | [releases](older-clustrd.md) |
| clusCA up to clustrd 1.3.5 | a criterion and coordinates on another scale than today's | [releases](older-clustrd.md) |
| `cluspca` or `cluspcamix` before clustrd 1.4.0, or any method of 1.2.2 | another partition than the same seed gives today | [releases](older-clustrd.md) |
| `clusmca` with missing values, up to clustrd 1.3 | each gap counted as a category | [releases](older-clustrd.md) |
| `tuneclus` on numeric codes, up to clustrd 1.3.7-2 | other distances, and so another choice | [releases](older-clustrd.md) |
| `catdes` on numeric columns with gaps | test values that are too large | F41 |
| `poLCA` with `na.rm=FALSE` and an empty row, or with unused codes | an unfinished fit, or too large an AIC and BIC | L2, L4 |
| Hopkins's statistic from factoextra 2.0 | too high a value | E1 |
| `nipals` or `nipalspcr` with gaps or several responses | wrong fitted values, coefficients and errors | P1 to P7 |
| `cppls` before pls 2.9-0 | wrong canonical correlations and, with several responses or `weights`, wrong coefficients and errors | P67 |
| `center=FALSE` in pls 2.6-0 | a centred fit | P69 |
| `center=FALSE` with `validation` in pls 2.7-0 or 2.7-1 | the cross-validated errors of the centred model | P68 |
| `scores` with `newdata` or `estimate` before pls 2.9-0 | the training scores | P71 |
| `cppls` with `weights` | wrong coefficients | P12, P13 |
| more components than the data support, as by default | very large coefficients | P14 |
| a timestamp, or other predictors in very different units, without scaling | wrong coefficients for the larger models | P45, P55, P61 |
| an ordered factor of 23 or more levels | coefficients of rounding error | P58 |
| stratified, overlapping or incomplete segments | wrong cross-validated errors | P21, P22, P24 |
| `predict` on reordered columns or levels, after `pls::msc`, or on a bare matrix | wrong predictions | P40 to P42, P59 |
"""  # noqa: E501


def register_text(differences: Iterable[Difference]) -> str:
    return "\n\n".join(
        "\n".join(
            [
                f"{difference.id} ({', '.join(difference.functions)}). "
                + _TREATMENTS[difference.treatment].replace("`", ""),
                textwrap.fill(
                    difference.r_does, 100, initial_indent="  R:    ", subsequent_indent=" " * 8
                ),
                textwrap.fill(
                    difference.we_do, 100, initial_indent="  Port: ", subsequent_indent=" " * 8
                ),
            ]
        )
        for difference in differences
    )


def register_markdown(differences: Iterable[Difference]) -> str:
    differences = list(differences)
    lines = [_INTRODUCTION]
    for treatment, title in _TREATMENTS.items():
        if rows := [
            _row(difference) for difference in differences if difference.treatment == treatment
        ]:
            header = "| id | functions | what R does | what the port does |\n|---|---|---|---|"
            lines += [f"## {title}\n", header, *rows, ""]
    return "\n".join(lines).rstrip()


def _row(difference: Difference) -> str:
    functions = ", ".join(f"`{name}`" for name in difference.functions)
    texts = (re.sub(r"([|*<$~])", r"\\\1", text) for text in (difference.r_does, difference.we_do))
    return f"| {' | '.join([difference.id, functions, *texts])} |"
