"""The differences from clustrd."""

from clustrd_py.differences.difference import Difference

_PCA, _MCA, _MIX, _TUNE = ("cluspca",), ("clusmca",), ("cluspcamix",), ("tuneclus",)
_GLOBAL, _LOCAL = ("global_bootclus",), ("local_bootclus",)
_FITS, _BOOTSTRAPS = _PCA + _MCA + _MIX, _GLOBAL + _LOCAL

# fmt: off
DIFFERENCES: tuple[Difference, ...] = (
    Difference("C1", "fix", _FITS + _TUNE,
        "R's fitted() returns NULL.",
        "We return each row's centroid or cluster."),
    Difference("C2", "replay", _PCA + _MIX,
        "From 700 rows on, R ranks eigenvalues by absolute value, so that FKM, and any alpha "
        "below 0.5, picks the subspace in which the clusters are worst.",
        "We pick the best one at every size."),
    Difference("C3", "fix", _PCA + _MIX,
        "With alpha below 0.5, rounding can make R treat a symmetric matrix as a general one and "
        "pick the worst subspace. It is usual far from the origin, and rare on centred data.",
        "We pick the best one."),
    Difference("C4", "replay", _PCA + _MIX,
        "With nclus=1, R always centres the columns, and cluspca never scales them.",
        "We follow center and scale."),
    Difference("C5", "fix", _PCA + _MIX,
        "R fails on a PCA in one dimension or of fewer rows than columns, and on rotating one "
        "dimension.",
        "We fit these. A rotation leaves one dimension as it is."),
    Difference("C6", "replay", _FITS,
        "In the tandem analysis (alpha=1 or alphak=1) the first start always wins, whatever "
        "nstart is.",
        "The start with the least within-cluster sum of squares wins, and the first on a tie."),
    Difference("C7", "follow", _PCA + _MIX,
        "With smartStart, R still starts from random loadings, so the result can be worse than "
        "the partition given.",
        "We do the same."),
    Difference("C8", "fix", _FITS,
        "R refills an empty cluster from a misnumbered list of rows, and fails or loses the "
        "cluster when the list runs out.",
        "We pick R's rows while the list lasts, and then any row that is not alone."),
    Difference("C9", "fix", _PCA + _MIX,
        "From 700 rows on, R fails on a column named group or trueOrd.",
        "Names do not matter."),
    Difference("C10", "fix", _FITS,
        "R fails when no start has a loss under 1e12 (1e6 for iFCB and MCAk).",
        "We fit data in any units."),
    Difference("C11", "fix", _FITS,
        "A missing number, a constant column under scaling, or a missing level in MCAk gives an "
        "unrelated error in R.",
        "The error names the column and the rows."),
    Difference("C12", "replay", _MCA,
        "A start that happens to miss a label loses that cluster, so R can return fewer clusters "
        "than nclus (iFCB fails).",
        "Such a start cannot win. If all are such, we split their largest clusters."),
    Difference("C13", "replay", _MCA,
        "R's MCAk returns the centroids of the round before last, which can lie far from their "
        "clusters.",
        "We give the centroids and the criterion of the partition that is returned."),
    Difference("C14", "follow", _MCA,
        "MCAk weighs its two terms in one way to fit the scores, and in another for its loss.",
        "We do the same."),
    Difference("C15", "fix", _MCA,
        "With alphak=1, R fails in one dimension, and when k-means leaves a cluster empty. Its "
        "MCA fails on a constant column, and if just one dimension has above-average inertia.",
        "We fit these, and refill the cluster as the other methods do."),
    Difference("C16", "fix", _MCA,
        "R's iFCB and MCAk fail on an unused level, and MCAk on a single column.",
        "We drop the level, and fit the column."),
    Difference("C17", "replay", _MCA,
        "With nclus=1, R ignores ndim and returns the dimensions of above-average inertia.",
        "We return ndim dimensions, with R's numbers."),
    Difference("C18", "fix", _MCA,
        "R refuses more dimensions than there are columns, and with alphak=1 more than have "
        "above-average inertia.",
        "We allow as many as the categories span."),
    Difference("C19", "fix", _PCA + _MIX,
        "Where columns are linearly dependent, as a factor's indicators always are, FKM and "
        "mixedFKM in R pick directions in which every score is zero, and cluster rounding error.",
        "We keep the loadings in the row space of the data, and start mixedFKM from the best "
        "partition of mixedRKM. Columns count as dependent if they are so to 6 digits, which can "
        "move the loadings in their 6th digit."),
    Difference("C20", "fix", _MIX,
        "R fails on any rotation of a mixed fit.",
        "We rotate the loadings of the columns and the categories together."),
    Difference("C21", "fix", _MIX,
        "R fails on text or logical columns beside factors, and on data with no numeric column.",
        "We treat such columns as factors, and fit."),
    Difference("C22", "fix", _MIX,
        "R fails with nclus=1 from 700 rows on, and on printing a fit with nclus=1 or without "
        "factors.",
        "We fit and print these."),
    Difference("C23", "fix", _MIX,
        "R silently drops text and logical columns if there is no factor, and scales the "
        "rounding error of a constant column.",
        "We treat such columns as factors, and refuse to scale a constant."),
    Difference("C24", "fix", _TUNE,
        "When cells tie for best, R mixes up their rows and columns, and returns another cell or "
        "fails.",
        "We take the first tied cell, by dimensions and then by clusters."),
    Difference("C25", "fix", _TUNE,
        "For mixed data, R's tuneclus ignores alpha, center, scale and rotation.",
        "We pass them on."),
    Difference("C26", "follow", _TUNE,
        "Gower's dissimilarity treats numeric codes as numbers, although clusmca treats them as "
        "categories.",
        "We do the same: make them Categorical to compare them as categories."),
    Difference("C27", "fix", _TUNE,
        "With no seed argument, R fits the best cell again from other starts, so the fit it "
        "returns is not the one it scored.",
        "We return the fit that was scored."),
    Difference("C28", "fix", _TUNE,
        "R refuses a grid whose first cell has no more clusters than dimensions, and fails on "
        "text columns.",
        "We leave that cell blank, and treat text as factors."),
    Difference("C29", "fix", _BOOTSTRAPS,
        "R's bootstraps run mixedRKM when asked for mixedFKM, and global_bootclus ignores "
        "alphak, smartStart and, for mixed data, alpha.",
        "We pass them on."),
    Difference("C30", "replay", _BOOTSTRAPS,
        "R's bootstraps turn each category into a two-level variable of its own, so they assess "
        "another analysis than clusmca's.",
        "We refit the analysis that clusmca does."),
    Difference("C31", "replay", _BOOTSTRAPS,
        "R's bootstraps weigh the categories of mixed data differently from cluspcamix.",
        "We refit the analysis that cluspcamix does."),
    Difference("C32", "replay", _GLOBAL,
        "With two clusters R applies Yates' correction, so that equal partitions have a "
        "concordance below 1.",
        "We apply none."),
    Difference("C33", "replay", _BOOTSTRAPS,
        "R's bootstraps assign rows to the nearest cluster mean in raw units, ignoring the "
        "scaling and the reduced space.",
        "We assign them as predict does."),
    Difference("C34", "fix", _BOOTSTRAPS,
        "R overwrites a column named clu.",
        "Names do not matter."),
    Difference("C35", "fix", _BOOTSTRAPS,
        "R's local_bootclus fails on alpha with a mixed or categorical method, and on integer or "
        "text codes; both bootstraps fail when a resample makes a column constant.",
        "We run these."),
    Difference("C36", "fix", ("plot",),
        "R's plot fails on a clusmca fit of integer columns, and with cludesc=TRUE on a cluspca "
        "fit with nclus=1 of 700 rows or more.",
        "We draw these."),
    Difference("C37", "fix", ("plot",),
        "From 10 clusters on, R's plot of clusmca gives the points of a cluster the tag, colour "
        "and shape of another's centroid. It returns the bar plots only with subplot=TRUE.",
        "Points match their centroid, and all panels are returned."),
    Difference("C38", "fix", _MCA,
        "R's MCAk inverts a singular matrix for each variable, and on some data takes rounding "
        "error for an eigenvalue. The category scores and the loss are then wrong, and through "
        "the loss the search can end elsewhere.",
        "We take the category means directly."),
    Difference("C39", "replay", _MCA,
        "R's MCAk keeps its cluster centres from one round to the next, while LAPACK gives the "
        "scores arbitrary signs. A flip ends the search early, with centroids far from their "
        "clusters, so the result varies with the machine.",
        "Each round's scores are turned to agree in sign with those of the round before."),
    Difference("C40", "fix", _FITS,
        "With as many dimensions as clusters, the last dimension of RKM, clusCA and iFCB is "
        "arbitrary. R lets rounding error pick it, and it then steers the search. iFCB fails "
        "if the clusters do not differ at all on a dimension, as can happen in a random start.",
        "We take the dimension with the most remaining variance."),
    Difference("C41", "fix", _PCA + _MIX,
        "With scale=FALSE and columns in very different units, R loses the small eigenvalues "
        "beside the large ones. FKM, which wants the smallest, can then return rounding error.",
        "We find each eigenvalue to the accuracy of its own units."),
)
# fmt: on
