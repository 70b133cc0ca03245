"""The differences from FactoMineR's HCPC, and from FactoClass."""

from clustrd_py.differences.difference import Difference

_HCPC, _FACTOCLASS = ("HCPC",), ("FactoClass",)

# fmt: off
DIFFERENCES: tuple[Difference, ...] = (
    Difference("F20", "replay", _HCPC,
        "R's tree uses the weights of the rows, which in a CA are their totals, but its k-means, "
        "its paragons and its tests of counts ignore them. The consolidation can then make the "
        "clusters worse, and report more inertia between them than there is in all.",
        "We use the weights throughout."),
    Difference("F21", "replay", _HCPC,
        "In desc.axes, R sorts the rows but not their weights, so that each row gets another's.",
        "Each row keeps its weight."),
    Difference("F22", "replay", _HCPC,
        "With kk, R scales the coordinates of a CA by the singular values a second time.",
        "We cluster the coordinates, as without kk."),
    Difference("F23", "fix", _HCPC,
        "R returns the rows of a CA in data.clust sorted along the first axis.",
        "They keep the order of the data, as for the other analyses."),
    Difference("F24", "replay", _HCPC,
        "In describing a CA, R turns a p-value above 1 into 2 minus that, so that the likeliest "
        "count of a rare column, such as 0, comes out as significant.",
        "We do not list it."),
    Difference("F25", "fix", _HCPC,
        "R fails on a matrix, a vector, a table with a column that is not numeric, a CA or an MCA "
        "of one dimension, and a kk that is not less than the number of rows. It fills the gaps "
        "of a table for the tree but not for the paragons, and loses the name of a lone column.",
        "We cluster these, by their numeric columns. Such a kk gathers nothing. We refuse gaps."),
    Difference("F26", "fix", _HCPC,
        "With nb.clust=1, R makes the suggested number of clusters. With min=1, or with min above "
        "max as for five rows or fewer, its suggestion comes from misplaced ratios. Beyond the "
        "number of distinct rows, the ratios are of rounding errors.",
        "We refuse such calls, or suggest nothing if nb_clust is given, and skip such ratios."),
    Difference("F27", "fix", _HCPC,
        "R cuts the tree at a height, so it makes fewer clusters than it was asked for if two "
        "merges tie there.",
        "We make nb_clust clusters."),
    Difference("F28", "fix", _HCPC,
        "With kk, R sorts the groups in call$X but not their clusters, so that each group is shown "
        "with another's.",
        "Each group keeps its cluster."),
    Difference("F29", "fix", _HCPC + _FACTOCLASS,
        "Where two merges cost the same, as is usual for categories, rounding picks R's. Its "
        "clusters can then change with the machine, or with the order of the columns.",
        "We take the merge with the earliest row."),
    Difference("F30", "fix", _FACTOCLASS,
        "From n.max rows on, R's consolidation gives the rows the weights of the groups, and reads "
        "the rest from beyond their end, so that its clusters depend on what is in the memory.",
        "Each row keeps its weight."),
    Difference("F31", "replay", _FACTOCLASS,
        "In clus.summ, R rounds each row's share of its cluster to four decimals. That misplaces "
        "the centre of 3,000 rows by a tenth, and puts that of over 20,000 at the origin.",
        "We round only the results."),
    Difference("F32", "replay", _FACTOCLASS,
        "R describes the columns of a PCA that are stored as integers as if they were the counts "
        "of one contingency table, and gives no means for them.",
        "We describe all the columns of a PCA by their means, as any other that cannot be counts."),
    Difference("F33", "fix", _FACTOCLASS,
        'R ignores row.w in a correspondence analysis, and takes a missing answer in "acm" for a '
        "row that lies off the centred table.",
        "We refuse both."),
    Difference("F34", "fix", _FACTOCLASS,
        "From n.max rows on, R fails unless more than n.clus of them differ, as is common in a "
        "survey with few questions.",
        "We make the exact tree of such rows."),
    Difference("F35", "fix", _HCPC + _FACTOCLASS,
        "Where a p-value is too small for a double, R gives a count an infinite test value.",
        "We give the test value, and rank by it."),
    Difference("F36", "fix", _FACTOCLASS,
        "R fails if there is only one axis to cluster, as with nfcl=1 or two proportional columns.",
        "We cluster the rows on that axis."),
)
# fmt: on
