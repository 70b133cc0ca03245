# Fits of one release of pls, on generated data.
#   Rscript make-older-pls.R LIBRARY FILE SEED ROUNDS
# LIBRARY holds that release. Each round makes one fit of each recipe. The committed files are
# older-pls/RELEASE.rds, each made with the seed 1 and one round of every third recipe (ROUNDS 0).
given <- commandArgs(TRUE)
suppressMessages(library(pls, lib.loc = given[1]))
release <- packageDescription("pls", given[1])$Version
rounds <- as.integer(given[4])
set.seed(as.integer(given[3]) * 1000 + as.integer(gsub("\\D", "", release)))

pick <- function(...) list(...)[[sample(...length(), 1)]]
spectra <- function(n = 16, gaps = FALSE) {
  X <- round(matrix(rnorm(n * 3), n) %*% matrix(runif(18), 3) + rnorm(n * 6, 5, 0.3), 2) +
    rep(1:6, each = n)
  Y <- round(X %*% matrix(rnorm(12), 6) + rnorm(2 * n), 2)
  if (gaps) X[cbind(c(2, 5), c(1, 3))] <- NA
  f <- factor(rep_len(c("a", "b", "c"), n))
  data.frame(y = Y[, 1], Y = I(Y), X = I(X), u = round(runif(n, 1, 9), 1), z = round(rnorm(n), 1),
             f = f, classes = I(diag(3)[f, ]))
}
# Each recipe gives a call on `d`, and the data.
regression <- function(method, data = spectra(), ..., center = pick(NULL, NULL, TRUE, FALSE),
                       validation = pick("none", "CV", "CV", "LOO"),
                       formula = pick("y ~ X", "Y ~ X", "y ~ msc(X)", "Y ~ stdize(X) + z",
                                      "log(u) ~ X + f * z", "y ~ poly(u, 2) + scale(z) + X")) {
  name <- pick("mvr", switch(method, svdpc = "pcr", cppls = "cppls", "plsr"))
  arguments <- list(formula = str2lang(formula), ncomp = pick(1, 2, 3, 4), method = method,
                    scale = pick(NULL, TRUE), center = center, validation = validation,
                    segments = if (validation == "CV") 4, x = pick(NULL, NULL, TRUE),
                    jackknife = if (validation == "CV") pick(NULL, TRUE), ...)
  list(call = as.call(c(as.name(name), Filter(Negate(is.null), arguments), data = quote(d))), d = data)
}
changed <- function(made, ...) {
  made$call[names(list(...))] <- list(...)
  made
}
crossvalidated <- function(made) {
  made$call[c("validation", "segments", "jackknife")] <- NULL
  made$call <- call("crossval", made$call, segments = 4)
  made
}
usual <- function() pick("kernelpls", "widekernelpls", "simpls", "oscorespls", "svdpc")
recipes <- list(
  function() regression("cppls", formula = "Y ~ X", center = NULL),
  function() regression("kernelpls"),
  function() regression("widekernelpls"),
  function() regression(usual(), formula = pick("y ~ X", "Y ~ X"), center = FALSE, validation = "CV"),
  function() regression("simpls"),
  function() regression("oscorespls"),
  function() regression("oscorespls", formula = "Y ~ X", maxit = 2),
  function() regression("svdpc"),
  function() regression("cppls"),
  function() regression("cppls", formula = pick("y ~ X", "Y ~ X"), weights = quote(rep(c(1, 3), 8)),
                        Y.add = pick(NULL, quote(u))),
  function() regression("cppls", formula = pick("y ~ X", "Y ~ X"), lower = 0.2, upper = 0.8,
                        trunc.pow = pick(NULL, NULL, TRUE)),
  function() regression("cppls", formula = "classes ~ X"),
  function() crossvalidated(regression(pick(usual(), "cppls"), formula = "Y ~ X + z", center = FALSE)),
  function() regression("cppls", formula = pick("y ~ X", "Y ~ X"), Y.add = quote(u)),
  function() regression(usual(), spectra(18, TRUE), formula = "y ~ X", subset = 2:18),
  function() regression("cppls", formula = "y ~ X", center = NULL),
  function() crossvalidated(regression(pick(usual(), "cppls"), formula = "Y ~ X")),
  function() changed(regression(pick(usual(), "cppls"), formula = "Y ~ X", validation = "CV"),
                     segments = list(1:6, 6:11, 12:16))
)

# Extreme units, nearly collinear predictors, and responses far from zero.
in_units <- function(x) x * rep(10^sample(c(-6, -3, 0, 0, 3, 6, 9), ncol(x), TRUE), each = nrow(x))
collinear <- function(x) cbind(x[, -1], x[, 2] + x[, 3] + rnorm(nrow(x), sd = pick(0, 1e-8, 1e-6, 1e-2)))
far <- function(x) x + pick(1e2, 1e4, 1e6)
hard <- function(method, variable, change) {
  data <- spectra()
  data[[variable]] <- I(change(unclass(data[[variable]])))
  data$y <- unclass(data$Y)[, 1]
  changed(regression(method, data, formula = pick("y ~ X", "Y ~ X")), ncomp = pick(2, 4, 6))
}
hard_recipes <- list(
  function() hard(usual(), "X", in_units),
  function() hard("cppls", "X", in_units),
  function() hard(usual(), "X", collinear),
  function() hard("cppls", "X", collinear),
  function() hard("cppls", "Y", far),
  function() changed(hard("cppls", "Y", far), weights = quote(rep(c(1, 3), 8)))
)

# Calls on which R fails are drawn again.
fits <- list()
for (make in if (rounds) rep(c(recipes, hard_recipes), rounds) else recipes[seq(1, length(recipes), 3)]) {
  repeat {
    made <- make()
    d <- made$d
    fit <- tryCatch(suppressWarnings(eval(made$call)), error = function(e) NULL)
    if (!is.null(fit)) break
  }
  fit$fit.time <- 0
  fits[[length(fits) + 1]] <- list(call = made$call, fit = fit, release = release)
}
saveRDS(fits, given[2], compress = "xz")
