# Fits by older releases of clustrd, from R's own data sets and generated data.
#   Rscript make.R LIBRARIES              fits.rds, with a few fits by each release
#   Rscript make.R LIBRARIES SEED ROUNDS  the same, with ROUNDS fits of every recipe by each release
# LIBRARIES has a library for each release, named like clustrd-1.3.9. Each fit is saved with its
# release, its call and its data.
given <- commandArgs(TRUE)
first_seed <- as.integer(c(given[-1], 1)[1])
rounds <- as.integer(given[3])
releases <- c("1.2.2", "1.3", "1.3.1", "1.3.2", "1.3.4", "1.3.5", "1.3.6", "1.3.6-2", "1.3.7",
              "1.3.7-2", "1.3.8", "1.3.9")

pick <- function(...) list(...)[[sample(...length(), 1)]]
numbers <- function(n, m) {
  centres <- matrix(rnorm(4 * m, sd = pick(0, 1, 2)), 4)
  x <- centres[sample(4, n, TRUE), ] + matrix(rnorm(n * m), n)
  data.frame(round(x * rep(runif(m, 1, 5), each = n) + 3, 1))
}
factors <- function(n, q) {
  data.frame(lapply(numbers(n, q), function(x) {
    cuts <- cut(rank(x, ties.method = "first") + rnorm(n), pick(2, 3, 4), labels = FALSE)
    droplevels(factor(cuts, 1:4, c("low", "mid", "high", "top")))
  }))
}
mixed <- function(n) cbind(numbers(n, pick(2, 3)), setNames(factors(n, 2), c("kind", "grade")))
some_factors <- function() pick(factors(30, 4), factors(45, 5), data.frame(lapply(factors(30, 4), as.integer)))
with_gaps <- function(x) replace(x, cbind(c(3, 9), 2), NA)
with_unused_level <- function(x) transform(x, X2 = factor(X2, c("none", levels(X2))))

recipe <- function(name, data, ...) {
  list(name = name, arguments = Filter(Negate(is.null), list(...)), data = data)
}
clustering <- function(name, data, k = pick(2, 3, 3, 4, 5), ndim = min(k - 1, pick(1, 2, 2, 3)), ...) {
  recipe(name, data, nclus = k, ndim = ndim, nstart = pick(1, 2, 4), seed = sample(999, 1), ...)
}
metric <- function(name, data, method, ..., alpha = NULL) {
  clustering(name, data, method = method, ..., alpha = alpha,
             center = pick(NULL, NULL, NULL, FALSE), scale = pick(NULL, NULL, FALSE))
}
categorical <- function(method, data = some_factors(), ...) {
  clustering("clusmca", data, method = method, gamma = pick(TRUE, FALSE), ...)
}
tuning <- function(method, data, seed = sample(999, 1), dst = pick("full", "low")) {
  recipe("tuneclus", data, nclusrange = 3:4, ndimrange = 2:3, method = method, nstart = 2,
         criterion = pick("asw", "ch", "crit"), dst = dst, seed = seed)
}
bootstrap <- function(name, ...) {
  method <- pick("RKM", "FKM", "mixedRKM", "clusCA", "iFCB")
  data <- switch(method, RKM = , FKM = numbers(40, 4), mixedRKM = mixed(40), factors(60, 4))
  made <- recipe(name, data, ..., ndim = 2, method = method, nboot = 2, nstart = 2, seed = sample(999, 1))
  c(made, sample_kind = pick("Rejection", "Rounding"))
}
rotation <- function() pick("varimax", "promax")
recipes <- list(
  RKM = function() metric("cluspca", pick(USArrests, numbers(25, 4)), "RKM"),
  FKM = function() metric("cluspca", numbers(30, 4), "FKM"),
  alpha = function() metric("cluspca", numbers(30, 4), "RKM", alpha = pick(0.25, 0.8, 1, 1)),
  rotated = function() metric("cluspca", numbers(25, 4), pick("RKM", "FKM"), k = pick(3, 4), ndim = 2, rotation = rotation()),
  large = function() metric("cluspca", quakes[1:700, 1:4], pick("RKM", "FKM"), k = 3, ndim = 2, rotation = pick("none", "varimax")),
  PCA = function() metric("cluspca", numbers(25, 4), "RKM", k = 1, ndim = 2),
  smartStart = function() metric("cluspca", numbers(20, 4), "RKM", k = 3, smartStart = rep_len(1:3, 20)),
  crowded = function() metric("cluspca", numbers(14, 4), "RKM", k = 7, ndim = 2),
  mixedRKM = function() metric("cluspcamix", mixed(30), "mixedRKM", alpha = pick(NULL, NULL, 0.8, 1)),
  mixedFKM = function() metric("cluspcamix", mixed(30), "mixedFKM", alpha = pick(NULL, 0.25)),
  mixed_rotated = function() metric("cluspcamix", mixed(30), "mixedRKM", k = 3, ndim = 2, rotation = rotation()),
  PCAMIX = function() metric("cluspcamix", mixed(25), "mixedRKM", k = 1, ndim = 2),
  clusCA = function() categorical("clusCA"),
  gaps = function() categorical(pick("clusCA", "iFCB"), with_gaps(factors(30, 4))),
  unused_level = function() categorical("clusCA", with_unused_level(factors(30, 4)), k = 3, ndim = 2),
  iFCB = function() categorical("iFCB"),
  MCAk = function() categorical("MCAk", alphak = pick(NULL, NULL, 0.3, 0.75)),
  tandem_MCA = function() categorical("MCAk", alphak = 1, k = 3, ndim = 2),
  MCA = function() categorical("clusCA", k = 1, ndim = 2),
  tuned_numbers = function() tuning(pick("RKM", "FKM"), numbers(30, 4)),
  tuned_mixed = function() tuning("mixedRKM", mixed(30)),
  tuned_factors = function() tuning(pick("clusCA", "clusCA", "iFCB", "MCAk"), some_factors()),
  tuned_codes = function() tuning("clusCA", data.frame(lapply(factors(30, 4), as.integer)), dst = "full"),
  tuned_unseeded = function() tuning("RKM", numbers(30, 4), seed = NULL),
  global = function() bootstrap("global_bootclus", nclusrange = pick(3, 3:4)),
  local = function() bootstrap("local_bootclus", nclus = 3)
)
few <- list(
  "1.2.2" = c("RKM", "FKM", "clusCA", "iFCB", "tandem_MCA", "gaps", "MCA", "tuned_numbers", "tuned_unseeded"),
  "1.3" = c("mixedRKM", "mixed_rotated", "PCA", "unused_level", "tuned_factors"),
  "1.3.2" = c("rotated", "MCA", "PCAMIX"),
  "1.3.5" = c("clusCA", "mixed_rotated", "MCAk", "global", "local"),
  "1.3.7-2" = c("mixedRKM", "unused_level", "tuned_mixed", "tuned_codes"),
  "1.3.8" = c("mixed_rotated", "smartStart"),
  "1.3.9" = c("alpha", "mixedRKM", "crowded", "global", "local")
)

made <- list()
for (release in releases) {
  paths <- .libPaths()
  .libPaths(c(file.path(given[1], paste0("clustrd-", release)), paths))
  suppressMessages(library(clustrd))
  stopifnot(packageVersion("clustrd") == release)
  kinds <- if (is.na(rounds)) few[[release]] else rep(names(recipes), rounds)
  for (at in seq_along(kinds)) {
    for (attempt in 1:3) {  # a release may lack the function, or fail on these options
      set.seed(first_seed * 1e5 + match(release, releases) * 1e3 + at * 4 + attempt)
      one <- recipes[[kinds[at]]]()
      suppressWarnings(RNGkind(sample.kind = c(one$sample_kind, "Rejection")[1]))
      capture.output(fit <- try(silent = TRUE, suppressMessages(suppressWarnings(
        do.call(one$name, c(list(quote(one$data)), one$arguments))
      ))))
      RNGkind(sample.kind = "Rejection")
      if (!inherits(fit, "try-error")) break
    }
    if (inherits(fit, "try-error")) message(release, " ", kinds[at], ": ", attr(fit, "condition")$message)
    else made[[paste(release, kinds[at], at)]] <- c(one, list(release = release, fit = fit))
  }
  unloadNamespace("clustrd")
  .libPaths(paths)
}
saveRDS(made, "fits.rds", compress = "xz")
