# fuzzyclus from its definition, with X written out and no acceleration. Where the centres are
# free, e1071::cmeans makes the steps. Without smartStart it starts from k-means, which suits only
# data with one clear solution.
function(data, nclus, ndim = nclus - 1, m = NULL, scale = TRUE, rotation = "none", nstart = 100,
         smartStart = NULL) {
  data <- as.data.frame(data)
  n <- nrow(data)
  numeric <- vapply(data, is.numeric, NA)
  p <- sum(numeric)
  x <- base::scale(as.matrix(data[numeric]) + 0, scale = FALSE)
  if (scale && p) x <- sweep(x, 2, sqrt(colSums(x^2) / (n - all(numeric))), "/")
  z <- do.call(cbind, lapply(which(!numeric), function(j) {
    levels <- levels(factor(data[[j]]))
    ones <- outer(as.character(data[[j]]), levels, function(a, b) (!is.na(a) & a == b) + 0)
    `colnames<-`(ones, paste(names(data)[j], levels, sep = "."))
  }))
  if (!is.null(z)) {
    weight <- 1 / sqrt(if (p) colMeans(z) else colSums(z))
    x <- cbind(x, sweep(base::scale(z, scale = FALSE), 2, weight, "*"))
  }
  spanned <- min(ndim, nclus - 1)

  flat <- function(w) {
    means <- crossprod(w, x) / colSums(w)
    middle <- rep(crossprod(rowSums(w), x) / sum(w), each = nclus)
    apart <- means - middle
    axes <- eigen(crossprod(apart * sqrt(colSums(w))), TRUE)$vectors[, 1:spanned, drop = FALSE]
    list(axes = axes, centres = apart %*% tcrossprod(axes) + middle)
  }
  start <- if (is.null(smartStart)) kmeans(x, nclus, 100, nstart)$cluster else smartStart
  repeat {  # reduced k-means
    hard <- outer(start, 1:nclus, "==") + 0
    begun <- flat(hard)
    scores <- x %*% begun$axes
    # Categories can tie exactly. Scores cut to 12 digits of their range settle that everywhere.
    sampled <- scores[seq(1, n, 1 + n %/% 32), , drop = FALSE]
    unit <- 2^(floor(log2(0.77 * max(diff(apply(sampled, 2, range))))) - 39)
    after <- kmeans(round(scores / unit), round(begun$centres %*% begun$axes / unit))$cluster
    if (all(after == start)) break
    start <- after
  }
  distances <- function(centres) {
    matrix(rowSums((x[rep(1:n, nclus), ] - centres[rep(1:nclus, each = n), ])^2), n)
  }
  memberships <- function(centres, m) {
    d <- pmax(distances(centres), 1e-300)
    if (ndim >= nclus - 1 && m >= 1.05 && !anyDuplicated(centres) && min(d) > 1e-6 * mean(d)) {
      unit <- sqrt(mean(d))  # with the limits above, this keeps the powers in cmeans finite
      return(cmeans(x / unit, centres / unit, 1, m = m)$membership)
    }
    u <- (d[cbind(1:n, max.col(-d, "first"))] / d)^(1 / (m - 1))
    u / rowSums(u)
  }
  settle <- function(m) {
    u <- hard
    for (step in 1:20000) {
      before <- u
      u <- memberships(flat(u^m)$centres, m)
      if (max(abs(u - before)) < 1e-13 + 1e-14 / (m - 1)) break  # rounding grows as m nears 1
    }
    u[, max.col(overlap(u) > 1 - 1e-6, "first")]  # centres that have run together are one
  }
  overlap <- function(u) {
    shared <- function(a, b) 2 * sum(pmin(u[, a], u[, b])) / sum(u[, c(a, b)])
    outer(1:nclus, 1:nclus, Vectorize(shared))
  }
  is_clear <- function(u) {
    both <- table(start, max.col(u, "first"))
    jaccard <- both / (outer(rowSums(both), colSums(both), "+") - both)
    max(overlap(u)[upper.tri(diag(nclus))]) <= 0.5 && min(apply(jaccard, 1, max)) > 0.5
  }

  directions <- x / sqrt(pmax(rowSums(x^2), 1e-300))
  largest <- eigen(crossprod(directions) / n, TRUE)$values[1]
  critical <- if (largest < 0.5 - 1e-12) 1 / (1 - 2 * largest) else Inf
  for (m in if (is.null(m)) 1 + signif(min(1, (critical - 1) / 2) * (2 / 3)^(0:24), 2) else m) {
    if (is_clear(u <- settle(m))) break
  }
  u <- u[, order(-tabulate(max.col(u, "first"), nclus))]
  cluster <- max.col(u, "first")
  fit <- flat(u^m)
  closest <- if (anyDuplicated(t(u))) 0 else min(dist(fit$centres))
  axes <- fit$axes
  if (ndim > spanned) {
    rest <- eigen(crossprod(x - x %*% tcrossprod(axes)), TRUE)$vectors
    axes <- cbind(axes, rest[, seq_len(ndim - spanned)])
  }
  if (rotation != "none" && ndim > 1) axes <- axes %*% match.fun(rotation)(axes)$rotmat
  rownames(axes) <- colnames(x)
  attcoord <- axes[seq_len(p), , drop = FALSE]
  if (!p) {  # rows and categories get the balance that clusCA gives them for the start
    ratio <- nclus * mean(rowSums((begun$axes * weight)^2)) / sum((begun$centres %*% begun$axes)^2)
    attcoord <- axes * weight / ratio^0.25
    axes <- axes * ratio^0.25
  }
  centroid <- fit$centres %*% axes
  loss <- sum(u^m * distances(fit$centres))
  as_cmeans <- list(membership = u, centers = fit$centres)
  list(
    membership = unname(u), cluster = cluster, size = tabulate(cluster, nclus), criterion = loss,
    m = m, critical_m = critical, overlap = overlap(u), obscoord = unname(x %*% axes),
    centroid = unname(centroid), attcoord = attcoord,
    attcatcoord = if (p && !is.null(z)) crossprod(z, u %*% centroid) / colSums(z),
    indexes = c(
      fclustIndex(as_cmeans, x, "partition.coefficient"),
      fclustIndex(as_cmeans, x, "partition.entropy"),
      xb = loss / n / closest^2,
      fs = loss - sum(colSums(u^m) * rowSums(fit$centres^2))
    )
  )
}
