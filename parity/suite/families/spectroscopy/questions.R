# The questions that the family puts to R, where one call of a package does not ask them.

rows_filtered <- function(X, ...) {
  structure(t(apply(X, 1, signal::sgolayfilt, ...)), dimnames = dimnames(X))
}

# The same filter from orthogonal polynomials. It only smooths.
rows_smoothed <- function(X, p, n) {
  basis <- cbind(1 / sqrt(n), poly(seq_len(n), p))
  starts <- pmin(pmax(seq_len(ncol(X)) - n %/% 2, 1), ncol(X) - n + 1)
  sapply(seq_len(ncol(X)), function(j) {
    X[, starts[j] + 0:(n - 1)] %*% basis %*% basis[j - starts[j] + 1, ]
  })
}

rows_detrended <- function(X, wav = seq_len(ncol(X)), p = 2, snv = TRUE) {
  prospectr::detrend(X, wav, p) * if (snv) 1 else apply(X, 1, sd)
}

# R keeps what msc has learned only if msc is the outermost call, so here each call remembers it.
through_formula <- function(formula, data, new, ncomp) {
  references <- list()
  msc <- function(X) {
    key <- deparse1(substitute(X))
    if (is.null(references[[key]])) references[[key]] <<- colMeans(X)
    unclass(pls::msc(X, references[[key]]))[, ]
  }
  snv <- prospectr::standardNormalVariate
  savgol <- rows_filtered
  detrend <- rows_detrended
  environment(formula) <- environment()
  fit <- pls::plsr(formula, ncomp, data = data, validation = "LOO")
  list(
    coefficients = coef(fit, intercept = TRUE)[, 1, 1],
    PRESS = c(fit$validation$PRESS),
    predicted = predict(fit, new, ncomp)[, 1, 1]
  )
}

# Rounding decides which of the two most distant rows R lists first. Without it, the later one.
split_rows <- function(...) {
  found <- prospectr::kenStone(...)
  if (!any(c("init", "group") %in% ...names())) found$model[1:2] <- sort(found$model[1:2], TRUE)
  found
}

fitted_by_mdatools <- function(X, Y, ncomp, ...) {
  suppressWarnings(mdatools::pls(X, Y, ncomp, ...))
}

plain <- function(x) matrix(x, nrow(x))

vip_by_response <- function(X, Y, ncomp, ...) {
  plain(mdatools::vipscores(fitted_by_mdatools(X, Y, ncomp, ...), ncomp))
}

selectivity <- function(X, Y, ncomp, ...) {
  plain(mdatools::selratio(fitted_by_mdatools(X, Y, ncomp, ...), ncomp))
}

# SR wants the rows as the model sees them, and reads the first response only.
selectivity_of_fit <- function(fit, ncomp) {
  X <- scale(model.matrix(fit), FALSE, if (is.null(fit$scale)) FALSE else fit$scale)
  X <- scale(X, fit$Xmeans, FALSE)
  B <- fit$coefficients
  drop(sapply(seq_len(ncol(B)), function(j) {
    unname(plsVarSel::SR(list(coefficients = B[, j, , drop = FALSE]), ncomp, X))
  }))
}

distances_from <- function(model, rows) {
  found <- predict(model, rows)$xdecomp
  cbind(found$T2[, model$ncomp], found$Q[, model$ncomp])
}

# Without lim.type, the limits are those that the port documents, from R's own distances.
diagnostics <- function(X, Y, ncomp, new = NULL, alpha = 0.05, lim.type = NULL, center = TRUE, ...) {
  fit <- function(rows, ...) {
    fitted_by_mdatools(X[rows, ], Y[rows, , drop = FALSE], ncomp, center = center, ...)
  }
  n <- nrow(X)
  model <- fit(seq_len(n), alpha = alpha, lim.type = c(lim.type, "chisq")[1], ...)
  found <- distances_from(model, if (is.null(new)) X else new)
  limits <- c(model$T2lim[1, ncomp], model$Qlim[1, ncomp])
  if (is.null(lim.type) && is.null(new)) {
    dof <- 2 * mean(found[, 2])^2 / var(found[, 2])
    limits <- c(
      (n - 1) * (n - center) / n * qbeta(1 - alpha, ncomp / 2, (n - ncomp - center) / 2),
      qgamma(1 - alpha, dof / 2, dof / 2 / mean(found[, 2]))
    )
  } else if (is.null(lim.type)) {
    held <- NULL
    for (rows in split(seq_len(n), seq_len(n) %% 20)) {
      held <- rbind(held, distances_from(fit(-rows, ...), X[rows, , drop = FALSE]))
    }
    limits <- apply(held, 2, function(d) {
      top <- sort(d, TRUE)[seq_len(max(n %/% 5, 2) + 1)]
      beyond <- max(0, -log(alpha * (n + 1))) * (mean(head(top, -1)) - min(top))
      quantile(d, 1 - alpha, type = 6) + beyond
    })
  }
  shares <- t(found) / limits
  scores <- model$calres$xdecomp$scores
  given <- predict(model, if (is.null(new)) X else new)$xdecomp$scores
  lapply(list(
    T2 = found[, 1], Q = found[, 2], T2_limit = limits[1], Q_limit = limits[2],
    leverage = center / n + rowSums(given %*% solve(crossprod(scores)) * given),
    flag = if (isTRUE(grepl("^dd", lim.type))) colSums(shares) > 1 else colSums(shares > 1) > 0
  ), as.vector)
}

metrics <- function(X, Y, ncomp, new, measured, ...) {
  model <- fitted_by_mdatools(X, Y, ncomp, cv = 1, x.test = new, y.test = measured, ...)
  lapply(c(train = "cal", CV = "cv", test = "test"), function(name) {
    found <- model$res[[name]]
    n <- nrow(found$y.ref)
    lapply(list(
      n = rep(n, ncol(Y)), RMSEP = found$rmse[, ncomp], bias = found$bias[, ncomp],
      slope = found$slope[, ncomp], R2 = found$r2[, ncomp],
      # mdatools divides the squares in SEP by n.
      SEP = found$sep[, ncomp] * sqrt(n / (n - 1)), RPD = found$rpd[, ncomp] * sqrt((n - 1) / n),
      RPIQ = apply(found$y.ref, 2, IQR) / found$rmse[, ncomp]
    ), as.vector)
  })
}
