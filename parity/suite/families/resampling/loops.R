# The plain way to do each job: a loop of fits by pls, each on its own rows.

fit_to <- function(formula, ncomp, data, rows, model) {
  do.call(pls::mvr, c(list(formula, ncomp = ncomp, data = data[rows, , drop = FALSE]), model))
}

responses_of <- function(formula, data) as.matrix(model.response(model.frame(formula, data)))

# The rows of each group, or each row alone.
units_of <- function(data, groups) {
  unname(split(seq_len(nrow(data)), if (is.null(groups)) seq_len(nrow(data)) else data[[groups]]))
}

strata_of <- function(data, units, stratify) {
  first <- sapply(units, `[`, 1)
  unname(split(seq_along(units), if (is.null(stratify)) 1 else data[[stratify]][first]))
}

importance <- function(fit) {
  W <- unclass(if (is.null(fit$loading.weights)) fit$projection else fit$loading.weights)
  explained <- colSums(unclass(fit$Yloadings)^2) * colSums(unclass(fit$scores)^2)
  c(sqrt(nrow(W) * W^2 %*% (explained / colSums(W^2)) / sum(explained)))
}

resample_loop <- function(formula, ncomp, data, model, times, fraction = if (replace) 1 else 0.9,
                          replace = FALSE, groups = NULL, stratify = NULL) {
  units <- units_of(data, groups)
  Y <- responses_of(formula, data)
  each <- lapply(seq_len(times), function(j) {
    drawn <- lapply(strata_of(data, units, stratify), function(s) {
      s[sample(length(s), floor(fraction * length(s)), replace)]
    })
    rows <- unlist(units[unlist(drawn)])
    fit <- fit_to(formula, ncomp, data, rows, model)
    predicted <- predict(fit, data)
    errors <- (predicted - c(Y))[-rows, , , drop = FALSE]
    list(
      counts = tabulate(rows, nrow(data)),
      coefficients = matrix(coef(fit, intercept = TRUE), ncol = ncol(Y)),
      PRESS = unname(colSums(errors^2)),
      predictions = matrix(predicted[, , ncomp], ncol = ncol(Y)),
      vip = importance(fit)
    )
  })
  sapply(names(each[[1]]), simplify = FALSE, function(name) {
    first <- each[[1]][[name]]
    array(unlist(lapply(each, `[[`, name)), c(if (is.matrix(first)) dim(first) else length(first), times))
  })
}

permutation_loop <- function(formula, ncomp, data, model, nperm, segments = 10,
                             segment.type = "random", statistic = "Q2", groups = NULL,
                             stratify = NULL) {
  units <- units_of(data, groups)
  name <- all.vars(formula)[1]
  if (is.factor(data[[name]])) data[[name]] <- diag(nlevels(data[[name]]))[data[[name]], ]
  folds <- pls::cvsegments(length(units), segments, type = segment.type)
  best <- function(donors) {
    for (u in seq_along(units)) order[units[[u]]] <- units[[donors[u]]][1]
    data[[name]] <- Y <- as.matrix(data[[name]])[order, , drop = FALSE]
    predicted <- array(0, c(dim(Y), ncomp))
    for (fold in folds) {
      held <- unlist(units[fold])
      predicted[held, , ] <- predict(fit_to(formula, ncomp, data, -held, model), data)[held, , ]
    }
    max(apply(predicted, 3, function(fitted) switch(statistic,
      Q2 = 1 - sum((fitted - Y)^2) / sum(scale(Y, scale = FALSE)^2),
      accuracy = mean(max.col(fitted, "first") == max.col(Y, "first"))
    )))
  }
  order <- seq_len(nrow(data))
  observed <- best(seq_along(units))
  permuted <- replicate(nperm, {
    donors <- seq_along(units)
    for (s in strata_of(data, units, stratify)) donors[s] <- s[sample(length(s))]
    best(donors)
  })
  pvalue <- (1 + sum(permuted >= observed - 1e-8)) / (1 + nperm)
  list(observed = observed, permuted = permuted, pvalue = pvalue)
}

# What mvr_dcv means to do, with its default strategy.
double_loop <- function(formula, ncomp, data, model, repl, sdfact = 2, segments0 = 4,
                        length.seg0 = NULL, segments = 10, length.seg = NULL, groups = NULL) {
  units <- units_of(data, groups)
  Y <- responses_of(formula, data)
  split_up <- function(among, k, length) {
    if (!is.null(length)) k <- ceiling(length(among) / length)
    unname(lapply(pls::cvsegments(length(among), k), function(places) among[places]))
  }
  held_out <- function(training, held) {
    fit <- fit_to(formula, ncomp, data, unlist(units[training]), model)
    predict(fit, data)[unlist(units[held]), , , drop = FALSE]
  }
  predopt <- array(0, c(dim(Y), repl))
  optcomp <- NULL
  for (r in seq_len(repl)) {
    outer <- split_up(seq_along(units), segments0, length.seg0)
    for (j in seq_along(outer)) {
      training <- unlist(outer[-j])
      errors <- do.call(rbind, lapply(split_up(training, segments, length.seg), function(held) {
        truth <- Y[unlist(units[held]), ]
        apply((held_out(setdiff(training, held), held) - c(truth))^2, 3, mean)
      }))
      means <- colMeans(errors)
      margin <- sdfact * sd(errors[, which.min(means)]) / sqrt(nrow(errors))
      optcomp <- c(optcomp, size <- unname(which(means <= min(means) + margin)[1]))
      predopt[unlist(units[outer[[j]]]), , r] <- held_out(training, outer[[j]])[, , size]
    }
  }
  list(predopt = predopt, optcomp = matrix(optcomp, ncol = repl))
}
