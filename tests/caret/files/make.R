# Makes caret's train objects on generated data, each with new rows and R's predictions for them.
#   Rscript make.R                   the files of the tests, in the working directory
#   Rscript make.R SEED COUNT DIR    that many, with options drawn at random
suppressMessages(library(caret))
pick <- function(...) list(...)[[sample.int(...length(), 1)]]

rows <- function(n, classes) {
  z <- rnorm(n)
  d <- data.frame(a = exp(z / 2 + rnorm(n, 0, .3)), b = 5 + z + rnorm(n, 0, .5), c = rnorm(n),
                  d = runif(n, 1, 9), e = rexp(n) - .5, rare = rep_len(c(1, rep(0, 24)), n))
  d$twin <- d$b + rnorm(n, 0, .2)
  d$g <- factor(sample(rep_len(c("u", "v", "W"), n)), c("v", "W", "u"))
  d$o <- ordered(sample(rep_len(1:3, n)))
  d$s <- sample(rep_len(c("no", "yes"), n))
  d$y <- 20 + 2 * z + d$c + (d$g == "u") + rnorm(n)
  if (classes) d$y <- cut(rank(d$y), classes, labels = c("low", "high", "top")[1:classes])
  d
}

case <- function(form = NULL, classes = 0, gaps = FALSE, n = 36, control = list(), ...) {
  d <- rows(n, classes)
  new <- rows(6, classes)[1:10]
  if (gaps) { d$c[c(2, 9)] <- NA; d$a[5] <- NA; new$c[2] <- NA }
  more <- list(..., trControl = do.call(trainControl, control))
  fit <- if (is.null(form)) {
    new <- new[1:7]
    do.call(function(...) train(d[1:7], d$y, ...), more)
  } else {
    form <- as.formula(form, globalenv())
    action <- if (length(grep("Impute", more$preProcess))) na.pass else na.omit
    do.call(function(...) train(form, d, na.action = action, ...), more)
  }
  # R cannot predict the class of a row with gaps.
  ask <- function(...) tryCatch(predict(fit, new, na.action = na.pass, ...), error = function(e) NULL)
  list(fit = fit, new = new, raw = ask(), prob = if (classes) ask(type = "prob"))
}

random_case <- function() {
  classes <- pick(0, 0, 0, 2, 2, 3)
  n <- sample(30:50, 1)
  control <- pick(
    list(method = "cv", number = 4), list(method = "repeatedcv", number = 3, repeats = 2),
    list(method = "boot", number = 4), list(method = "LGOCV", number = 3),
    list(method = "cv", number = 3), list(method = "LOOCV"), list(method = "none"),
    list(method = "timeslice", initialWindow = 22, horizon = 4, skip = 3),
    list(method = "boot632", number = 3), list(index = replicate(3, sample(n, 24), FALSE)))
  if (identical(control$method, "LOOCV")) n <- 22
  control$savePredictions <- pick("none", "all", "final")
  control$returnResamp <- pick("final", "final", "all", "none")
  control$selectionFunction <- pick("best", "tolerance", if (n > 22) "oneSE" else "best")
  control$preProcOptions <- pick(NULL, NULL, list(pcaComp = 4, cutoff = .7), list(thresh = .99))
  if (classes) control$classProbs <- pick(TRUE, TRUE, FALSE)
  if (classes == 2 && control$classProbs) control$summaryFunction <- pick(twoClassSummary, NULL)
  if (!classes) control$predictionBounds <- pick(NULL, NULL, c(TRUE, TRUE), c(18, NA))
  steps <- c(pick(NULL, NULL, "zv", "nzv", "corr", c("nzv", "corr")), pick(NULL, NULL, "medianImpute"),
             pick(NULL, "center", c("center", "scale"), "range", c("BoxCox", "center", "scale"),
                  c("YeoJohnson", "scale"), "BoxCox"), pick(NULL, NULL, NULL, "pca", "spatialSign"))
  form <- pick(NULL, NULL, "y ~ .", "y ~ .", "y ~ a * g + b + c + d", "y ~ log(a) + I(b^2) + c:d + o + s",
               "y ~ poly(d, 2) + scale(b) + a + c + factor(s)", "y ~ . - twin - g",
               if (!classes) "log(y) ~ a + b + c + d + e")
  more <- list(method = pick("pls", "kernelpls", "simpls", "widekernelpls", if (classes) "pls" else "pcr"),
               preProcess = steps, scale = if ("nzv" %in% steps) pick(NULL, TRUE),
               tuneGrid = if (identical(control$method, "none")) data.frame(ncomp = 2) else
                 pick(NULL, data.frame(ncomp = 1:4), data.frame(ncomp = c(3, 1)), data.frame(ncomp = 2)))
  gaps <- ("medianImpute" %in% steps || !is.null(form)) && runif(1) < .4
  do.call(case, c(list(form = form, classes = classes, gaps = gaps, n = n, control = control),
                  Filter(Negate(is.null), more)))
}

keep <- function(x, file, whole = FALSE) {
  if (!whole) x$fit$modelInfo <- NULL
  # The final model's formula keeps every variable of the function that made it.
  if (!whole) environment(x$fit$finalModel$terms) <- globalenv()
  if (!whole) environment(attr(x$fit$finalModel$model, "terms")) <- globalenv()
  saveRDS(x, file, compress = "xz")
}

if (length(given <- commandArgs(TRUE))) {
  set.seed(as.integer(given[1]))
  for (i in seq_len(as.integer(given[2]))) {
    x <- try(suppressWarnings(random_case()))
    if (!inherits(x, "try-error")) saveRDS(x, sprintf("%s/%03d.rds", given[3], i))
  }
} else {
  set.seed(1)
  cv <- list(method = "cv", number = 3, savePredictions = "all")
  keep(case("y ~ log(a) + poly(d, 2) + b * g + o", method = "pls", preProcess = c("center", "scale"),
            control = c(cv, selectionFunction = "oneSE")), "formula.rds")
  keep(case(method = "pcr", gaps = TRUE, preProcess = c("nzv", "medianImpute", "YeoJohnson", "pca"),
            control = list(method = "boot632", number = 3)), "steps.rds")
  keep(case("y ~ .", 2, method = "simpls", preProcess = c("zv", "corr", "range"), metric = "ROC",
            control = c(cv, classProbs = TRUE, summaryFunction = twoClassSummary)), "roc.rds")
  keep(case(NULL, 3, n = 21, method = "kernelpls", preProcess = c("zv", "BoxCox", "spatialSign"),
            control = list(method = "LOOCV", selectionFunction = "tolerance")), "loo.rds")
  keep(case(NULL, 2, n = 35, method = "pls", control = c(cv, sampling = "down")), "sampling.rds")
  keep(case(method = "pls", metric = "worst", maximize = FALSE, control = c(cv,
            summaryFunction = function(data, ...) c(worst = max(abs(data$obs - data$pred))))), "custom.rds")
  keep(case("y ~ a + b + g", method = "pls", preProcess = "scale",
            control = c(cv, returnData = FALSE)), "no-data.rds")
  keep(case(method = "pls", preProcess = "expoTrans", control = cv), "lacking.rds")
  fit <- plsda(iris[seq(1, 150, 5), 1:4], iris$Species[seq(1, 150, 5)], ncomp = 2)
  new <- iris[c(2, 52, 102), 1:4]
  saveRDS(list(fit = fit, new = new, raw = predict(fit, new),
               prob = predict(fit, new, type = "prob")[, , 1]), "plsda.rds", compress = "xz")
  saveRDS(structure(list(error = 0.1, model = pls::plsr(mpg ~ wt + hp, data = mtcars)),
                    class = "wrapper"), "wrapper.rds", compress = "xz")
  saveRDS(train(mpg ~ ., mtcars, method = "pls", preProcess = c("center", "scale"),
                tuneGrid = data.frame(ncomp = 1), trControl = trainControl("cv", 3)),
          "whole.rds", compress = "xz")
}
