# Writes the files beside it, from R's own data sets and generated data. Needs clustrd and pls.
#   Rscript make.R                 the committed files
#   Rscript make.R SEED ROUNDS     only genuine.rds and hard.rds, with other draws and ROUNDS
#                                  times as many fits
suppressMessages({library(clustrd); library(pls)})
given <- as.integer(commandArgs(TRUE))
first_seed <- c(given, 1)[1]
rounds <- c(given[-1], 1)[1]

quietly <- function(code) {
  capture.output(value <- suppressMessages(suppressWarnings(code)))
  value
}
pick <- function(...) list(...)[[sample(...length(), 1)]]

numbers <- function(n, m) {
  centres <- matrix(rnorm(4 * m, sd = pick(0, 1, 2)), 4)
  x <- centres[sample(4, n, TRUE), ] + matrix(rnorm(n * m), n)
  data.frame(round(x * rep(runif(m, 1, 5), each = n) + 3, 1))
}
factors <- function(n, q) {
  data.frame(lapply(numbers(n, q), function(x) {
    droplevels(cut(rank(x, ties.method = "first") + rnorm(n), pick(2, 3, 4), labels = FALSE) |>
      factor(levels = 1:4, labels = c("low", "mid", "high", "top")))
  }))
}
mixed <- function(n) cbind(numbers(n, pick(2, 3)), setNames(factors(n, 2), c("kind", "grade")))
cars <- data.frame(lapply(mtcars[c("cyl", "vs", "am", "gear", "carb")], factor))
spectra <- function(n, gaps = FALSE) {
  X <- round(matrix(rnorm(n * 3), n) %*% matrix(runif(18), 3) + rnorm(n * 6, 5, 0.3), 2) +
    rep(1:6, each = n)
  Y <- round(X %*% matrix(rnorm(12), 6) + rnorm(2 * n), 2)
  if (gaps) X[cbind(c(2, 5, 9), c(1, 3, 4))] <- NA
  data.frame(y = Y[, 1], Y = I(Y), X = I(X), u = round(runif(n, 1, 9), 1), z = round(rnorm(n), 1),
             f = factor(rep_len(c("a", "b", "c"), n)))
}

# Each recipe gives a call on `d`, and the data.
recipe <- function(name, data, ...) {
  list(call = as.call(c(as.name(name), Filter(Negate(is.null), list(...)), data = quote(d))), d = data)
}
clustering <- function(name, data, k = pick(2, 3, 3, 4, 5), ndim = sample(min(k, 3), 1), ...) {
  recipe(name, data, nclus = k, ndim = ndim, nstart = pick(1, 2, 5), seed = sample(999, 1), ...)
}
metric <- function(name, data, methods, rotation = pick("none", "none", "varimax", "promax"), ...) {
  clustering(name, data, method = sample(methods, 1), rotation = rotation, ...,
             alpha = pick(NULL, NULL, NULL, 1, 0.25, 0.8, 1 / 3),
             center = pick(NULL, NULL, NULL, FALSE), scale = pick(NULL, NULL, FALSE))
}
categorical <- function(method, ...) {
  data <- pick(cars, factors(30, 4), factors(45, 5), data.frame(lapply(factors(30, 4), as.integer)))
  if (method != "MCAk" && runif(1) < 0.15) data[3, 2] <- NA
  clustering("clusmca", data, method = method, gamma = pick(TRUE, FALSE), ...)
}
tuning <- function() {
  method <- pick("RKM", "FKM", "mixedRKM", "clusCA", "iFCB", "MCAk")
  data <- switch(method, RKM = , FKM = numbers(30, 4), mixedRKM = mixed(30), factors(30, 4))
  recipe("tuneclus", data, nclusrange = 3:4, ndimrange = pick(1:2, 2:3), method = method,
         criterion = pick("asw", "ch", "crit"), dst = pick("full", "low"), nstart = 2,
         seed = pick(NULL, 7, 8, 9))
}
regression <- function(method, data = spectra(16), ...,
                       formula = pick("y ~ X", "Y ~ X", "y ~ msc(X)", "Y ~ stdize(X) + z",
                                      "log(u) ~ X + f * z", "y ~ poly(u, 2) + scale(z) + X")) {
  validation <- pick("none", "CV", "CV", "LOO")
  recipe("mvr", data, formula = str2lang(formula), ncomp = pick(1, 2, 3, 4), method = method,
         scale = pick(NULL, TRUE), center = pick(NULL, NULL, NULL, FALSE), validation = validation,
         segments = if (validation == "CV") 4, x = pick(NULL, NULL, TRUE),
         jackknife = if (validation == "CV") pick(NULL, TRUE), ...)
}
crossvalidated <- function(made) {
  made$call[c("validation", "segments", "jackknife")] <- NULL
  made$call <- call("crossval", made$call, segments = 4)
  made
}
recipes <- list(
  "40" = function() metric("cluspca", pick(USArrests, numbers(25, 4), numbers(30, 3)), c("RKM", "FKM")),
  "3" = function() metric("cluspca", quakes[1:700, 1:4], c("RKM", "FKM"), ndim = 2, k = 3),
  "2" = function() metric("cluspca", numbers(25, 3) + 1000, "FKM", ndim = 2, k = 3),
  "3" = function() metric("cluspca", numbers(25, 4), "RKM", k = 1, ndim = 2),
  "2" = function() metric("cluspca", numbers(20, 4), "RKM", k = 3, smartStart = rep_len(1:3, 20)),
  "24" = function() metric("cluspcamix", mixed(30), c("mixedRKM", "mixedRKM", "mixedFKM"), "none"),
  "2" = function() metric("cluspcamix", mixed(25), "mixedRKM", "none", k = 1, ndim = 2),
  "2" = function() metric("cluspcamix", numbers(25, 4), "mixedRKM"),
  "18" = function() categorical("clusCA"),
  "20" = function() categorical("iFCB"),
  "24" = function() categorical("MCAk", alphak = pick(NULL, NULL, 0.3, 0.75, 1)),
  "2" = function() categorical("clusCA", k = 1, ndim = 2),
  "2" = function() clustering("clusmca", factors(14, 5), k = 8, ndim = 2),
  "14" = tuning,
  "36" = function() regression(pick("kernelpls", "widekernelpls", "simpls", "oscorespls", "svdpc")),
  "8" = function() regression(pick("nipalspls", "nipalspc")),
  "4" = function() regression(pick("nipalspls", "nipalspc"), spectra(16, TRUE), formula = "y ~ X"),
  "3" = function() regression("kernelpls", spectra(18, TRUE), formula = "y ~ X", subset = 2:18),
  "4" = function() regression("cppls"),
  "2" = function() regression("cppls", formula = "Y ~ X", lower = 0.2, upper = 0.8),
  "2" = function() regression("cppls", formula = "y ~ X", Y.add = quote(u)),
  "2" = function() regression("cppls", formula = "Y ~ X", weights = quote(rep(c(1, 3), 8))),
  "3" = function() crossvalidated(regression("kernelpls", formula = "Y ~ X + z"))
)

# Tables in extreme units, nearly collinear ones, names that R respells, and unsound validation.
in_units <- function(x) x * rep(10^sample(c(-6, -3, 0, 0, 3, 6, 9), ncol(x), TRUE), each = nrow(x))
collinear <- function(x) {
  x[, ncol(x)] <- x[, 1] + x[, 2] + rnorm(nrow(x), sd = pick(0, 1e-8, 1e-6, 1e-4, 1e-2))
  x
}
hard_spectra <- function(change) {
  data <- spectra(16)
  data$X <- I(change(unclass(data$X)))
  data
}
hard_regression <- function(change) {
  made <- regression(pick("kernelpls", "widekernelpls", "simpls", "oscorespls", "svdpc", "cppls",
                          "nipalspls", "nipalspc"), hard_spectra(change), formula = pick("y ~ X", "Y ~ X"))
  made$call$ncomp <- pick(2, 4, 6)
  if (runif(1) < 0.5) made$call$scale <- NULL
  made
}
awkward <- function(data) {
  names(data) <- sample(c("a b", "2nd", "\u03b4C13", "x.1", "x", "if", "cost ($)", "gr\u00f6\u00dfe"), ncol(data))
  rownames(data) <- paste(pick("row", "\u00e9t\u00e9"), sample(nrow(data)))
  data
}
hard_recipes <- list(
  "16" = function() hard_regression(in_units),
  "16" = function() hard_regression(collinear),
  "3" = function() regression("kernelpls", cbind(y = rnorm(16), awkward(mixed(16))), formula = "y ~ ."),
  "10" = function() metric("cluspca", in_units(numbers(25, 4)), c("RKM", "FKM")),
  "10" = function() metric("cluspca", collinear(numbers(25, 4)), c("RKM", "FKM")),
  "2" = function() metric("cluspcamix", cbind(in_units(numbers(25, 3)), kind = factors(25, 2)[, 1]),
                          "mixedRKM", "none"),
  "2" = function() metric("cluspca", awkward(numbers(25, 4)), "RKM"),
  "3" = function() metric("cluspcamix", awkward(mixed(25)), "mixedRKM", "none"),
  "4" = function() clustering("clusmca", awkward(factors(25, 4)), method = pick("clusCA", "iFCB", "MCAk")),
  "2" = function() crossvalidated(recipe("nipals", spectra(16, TRUE), formula = y ~ X, ncomp = 2)),
  "1" = function() crossvalidated(recipe("nipalspcr", spectra(16), formula = y ~ X, ncomp = 3)),
  "2" = function() regression(pick("nipalspls", "nipalspc"), transform(spectra(16), y = replace(y, 4, NA)),
                              formula = "y ~ X"),
  "2" = function() recipe("mvr", spectra(16), formula = Y ~ X, ncomp = 2, method = pick("simpls", "cppls"),
                          validation = "CV", jackknife = TRUE, segments = list(1:6, 6:11, 12:pick(14, 16)))
)

# Calls on which R fails are drawn again.
save_fits <- function(recipes, file) {
  set.seed(first_seed)
  fits <- list()
  for (at in rep(seq_along(recipes), rounds * as.integer(names(recipes)))) {
    repeat {
      made <- recipes[[at]]()
      d <<- made$d
      next_seed <- sample(1e6, 1)
      fit <- tryCatch(quietly(eval(made$call, globalenv())), error = function(e) NULL)
      set.seed(next_seed)
      if (!is.null(fit)) break
    }
    if (inherits(fit, "mvr")) fit$fit.time <- 0
    fits[[length(fits) + 1]] <- list(call = made$call, fit = fit)
  }
  saveRDS(fits, file, compress = "xz")
}
save_fits(hard_recipes, "hard.rds")
save_fits(recipes, "genuine.rds")
if (length(given)) quit()

rkm <- quietly(cluspca(USArrests, 4, 2, rotation = "varimax", nstart = 5, seed = 3))
saveRDS(rkm, "rkm.rds")
edited <- rkm
edited$cluster["Ohio"] <- edited$cluster["Ohio"] %% 4 + 1
saveRDS(edited, "rkm-edited.rds")
saveRDS(quietly(cluspca(quakes[1:700, 1:4], 3, 2, method = "FKM", nstart = 2, seed = 1)),
        "fkm-700-rows.rds", compress = "xz")

set.seed(1)
motors <- mtcars
motors$gear <- factor(motors$gear)
motors$wt[4] <- NA
transformed <- plsr(log(mpg) ~ poly(hp, 2) + scale(wt) + gear * sqrt(disp), 3, data = motors,
                    validation = "CV", na.action = na.exclude)
new_rows <- transform(motors[5:9, ], hp = hp + 10)
predicted <- predict(transformed, new_rows)
unknown <- plsr(mpg ~ splines::ns(hp, 2) + wt, 2, data = mtcars)
summed <- local({
  old <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(old))
  plsr(mpg ~ gear + hp, 2, data = motors)
})
cut_down <- rkm
cut_down$odata <- NULL
models <- list(clusters = list(rkm, note = "kept"), pcr = pcr(mpg ~ ., 3, data = mtcars))
nested <- data.frame(size = 1)
nested$fit <- list(rkm)
store <- list2env(list(fit = rkm))
store$self <- store
save(nested, store, transformed, new_rows, predicted, unknown, summed, cut_down, models, file = "workspace.RData")

saveRDS(plsr(mpg ~ log(hp) + wt + qsec, 2, data = mtcars, subset = cyl > 4, validation = "LOO",
             model = FALSE), "without-frame.rds")
saveRDS(mtcars, "mtcars.rds")

d <- spectra(16)
relearned <- crossval(plsr(y ~ msc(X), 3, data = d), segments = 4)
saveRDS(relearned, "crossval-msc.rds")
saveRDS(d, "spectra.rds")
cube <- cbind(expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1)), y = c(1, 3, 2, 5, 4, 4, 7, 9))
wide <- data.frame(y = rnorm(20), X = I(matrix(rnorm(400), 20) %*% diag(0.35^(1:20))))
defects <- quietly(list(
  P14 = plsr(y ~ ., data = cube, method = "simpls"),
  P17 = plsr(mpg ~ ., 2, data = cbind(mtcars, same = 1), scale = TRUE),
  P24 = plsr(y ~ X, 2, data = d, validation = "CV", segments = list(1:5, 5:10)),
  P45 = plsr(y ~ X, 18, data = wide, method = "simpls"),
  C3 = cluspca(iris[1:4] + 100, 3, 2, method = "FKM", center = FALSE, scale = FALSE, nstart = 3, seed = 1),
  C23 = cluspcamix(transform(iris[1:60 * 2, ], Species = as.character(Species)), 3, 2, nstart = 2, seed = 1),
  C24 = tuneclus(transform(cluster::ruspini, z = x + y), 4:5, 1:3, nstart = 5, seed = 1)
))
noise <- data.frame(y = rnorm(40), X = I(matrix(rnorm(1000), 40) / 30 + diag(40)[, 1:25]))
flat <- data.frame(Y = I(matrix(rnorm(48), 12)), X = I(matrix(rnorm(36), 12)))
for (n in 20:60) {  # R fails unless centring leaves rounding error in the constant column
  constant <- try(quietly(cluspcamix(cbind(mixed(n), same = 1), 3, 2, nstart = 1, seed = 1)), TRUE)
  if (is.list(constant)) break
}
saveRDS(quietly(list(
  plsr(y ~ X, data = noise, method = "widekernelpls"),
  plsr(y ~ X, data = noise, method = "oscorespls"),
  nipalspcr(y ~ ., data = cube),
  cppls(Y ~ X, 2, data = flat, lower = 0.1, upper = 0.9),
  constant
)), "undetermined.rds", compress = "xz")
saveRDS(defects, "defects.rds", compress = "xz")

isotopes <- setNames(mtcars[c("mpg", "wt", "hp")], c("y", "\u03b4C13", "hp"))
saveRDS(eval(bquote(plsr(y ~ .(as.name("\u03b4C13")) + hp, 2, data = isotopes))), "isotope.rds")
