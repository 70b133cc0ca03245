# Writes levels.rds and no-frames.RData here: fits whose coding depends on R's locale or on its contrasts.
suppressMessages({library(pls); library(clustrd)})
set.seed(1)
n <- 48
text <- data.frame(
  a = sample(c("z", "ö", "å", "ä", "b"), n, TRUE), b = sample(c("ch", "d", "h:1", "Hus"), n, TRUE)
)
d <- cbind(text, x = round(rnorm(n), 2), y = round(rnorm(n), 2), f = factor(sample(0:2, n, TRUE)))
models <- clusterings <- list()
keep <- function(name, fit, data = d) {
  environment(fit$terms) <- attr(attr(fit$model, "terms"), ".Environment") <- globalenv()
  models[[name]] <<- list(fit = fit, data = data, predicted = predict(fit, data))
}
for (locale in c("sv", "cs")) {
  icuSetCollate(locale = locale)
  keep(paste(locale, "main"), plsr(y ~ x + a + b, 2, data = d, scale = TRUE))
  keep(paste(locale, "crossed"), pcr(y ~ b + b:x + a:f, 2, data = d))
  keep(paste(locale, "code"), plsr(y ~ log(x + 9) + factor(a) + b, 2, data = d))
  for (method in c("clusCA", "iFCB", "MCAk")) {
    fit <- clusmca(cbind(text, f = d$f), 3, 2, method, nstart = 1, seed = 1)
    clusterings[[paste(locale, method)]] <- list(fit = fit, levels = lapply(text, \(x) levels(factor(x))))
  }
  fit <- cluspcamix(transform(d, a = factor(a), b = factor(b)), 3, 2, nstart = 1, seed = 1)
  clusterings[[paste(locale, "mixed")]] <- list(fit = fit, levels = lapply(text, \(x) levels(factor(x))))
}
icuSetCollate(locale = "root")
for (contrast in c("contr.sum", "contr.helmert", "contr.SAS", "contr.poly")) {
  old <- options(contrasts = c(contrast, "contr.treatment"))
  keep(contrast, plsr(y ~ x * f + a + ordered(b), 2, data = d))
  # With levels 0, 1 and 2, the names f1 and f2 are also those of the default contrasts.
  keep(paste(contrast, "alone"), plsr(y ~ x + f, 2, data = d))
  options(old)
}
own <- d
contrasts(own$f, 1) <- cbind(trend = c(-1, 0, 3))
keep("own matrix", plsr(y ~ x + f, 2, data = own), own)
own <- transform(d, f = addNA(replace(f, 1:9, NA)))
keep("NA level", plsr(y ~ x + f, 2, data = own), own)

many <- function(k) {
  level <- c(1:k, sample(k, 30, TRUE))
  data.frame(y = round(rnorm(k + 30), 2), x = round(rnorm(k + 30), 2), o = ordered(level))
}
own <- many(24)
keep("P58 scaled", plsr(y ~ x * o, 2, data = own, scale = TRUE), own)
own <- many(54)
keep("P58 54", plsr(y ~ x + o, 3, data = own, validation = "CV"), own)
keep("P58 54 scaled", plsr(y ~ x + o, 2, data = own, scale = TRUE), own)
own <- many(95)
keep("P58 95", plsr(y ~ x + o, 2, data = own), own)

# Without a model frame, the rows come from x or from the workspace.
own <- many(24)
from_x <- plsr(y ~ x + o, 2, data = own, model = FALSE, x = TRUE)
icuSetCollate(locale = "sv")
kept <- other_x <- other_y <- d
of_kept <- plsr(y ~ x + a, 2, data = kept, model = FALSE, subset = a != "b")
of_other_x <- plsr(y ~ x + a, 2, data = other_x, model = FALSE)
of_other_y <- plsr(y ~ x + a, 2, data = other_y, model = FALSE)
other_x$x <- 2 * d$x
other_y$y <- rev(d$y)
save(from_x, kept, other_x, other_y, of_kept, of_other_x, of_other_y, file = "no-frames.RData")
saveRDS(list(models = models, clusterings = clusterings), "levels.rds", compress = "xz")
