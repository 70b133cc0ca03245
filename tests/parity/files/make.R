# Writes the files of test_saved.py and test_printed.py. Run it in this folder: Rscript make.R
suppressMessages({library(clustrd); library(pls); library(tibble)})

seg <- cluspca(USArrests, 3, 2, nstart = 5, seed = 1)
cars <- mtcars[c("mpg", "disp", "hp", "wt", "qsec")]
set.seed(1)
model <- plsr(mpg ~ ., 3, data = cars, validation = "CV", segments = 4, jackknife = TRUE)
errors <- RMSEP(model)
pca <- prcomp(USArrests, scale. = TRUE)
means <- aggregate(. ~ Species, iris, mean)
counts <- table(mtcars$cyl)
best.size <- 2
helper <- function() stop("never run")
save(seg, model, errors, pca, means, counts, best.size, helper, file = "results.RData",
     compress = "xz")

few <- iris[seq(1, 150, 5), ]
mixed <- cluspcamix(few, 3, 2, method = "mixedFKM", nstart = 3, seed = 1)
tuned <- tuneclus(few[1:4], 3:4, 2, dst = "low", nstart = 3, seed = 1)
coded <- tuneclus(data.frame(lapply(mtcars[c("cyl", "gear", "carb")], factor), row.names = rownames(mtcars)),
                  3, 2, method = "clusCA", nstart = 3, seed = 1)
stable <- local_bootclus(few[1:4], 3, 2, nboot = 2, nstart = 3, seed = 1)
tests <- jack.test(model)
set.seed(2)
folds <- cvsegments(32, 4)
again <- crossval(pcr(mpg ~ scale(disp) + hp + wt, 2, data = cars), segments = folds)
gaps <- cars
gaps$hp[c(3, 9)] <- NA
gappy <- nipals(mpg ~ ., 2, data = gaps)
powered <- cppls(mpg ~ ., 2, data = cars)
old <- model
old[c("nobj", "nobjOrig", "center")] <- NULL
saveRDS(list(mixed = mixed, tuned = tuned, coded = coded, stable = stable, tests = tests, folds = folds,
             powered = powered, gappy = gappy, old = old, validation = model$validation,
             several = list(again, list(size = 2L))),
        "fits.rds", compress = "xz")

orders <- tibble(
  id = 3e9 + 1:3, day = as.Date("2024-02-28") + c(0, 1, NA),
  at = as.POSIXct("2024-06-01 12:00", tz = "Europe/Paris") + 0:2,
  size = factor(c("S", "L", "S"), c("S", "L")), paid = c(TRUE, NA, FALSE), sum = c(1.5, NA, 1e6))
nested <- tibble(a = 1:2, b = list(1:100, 2))
heavy <- mtcars[mtcars$wt > 5, 1:3]
flowers <- iris[c(51, 3), 1:2]
crossed <- table(cyl = mtcars$cyl, gear = mtcars$gear)
fitted <- predict(model, ncomp = 2)
slopes <- coef(model, 1:3)
column <- scale(cars$wt)
centred <- colMeans(scale(cars))
set.seed(1)
groups <- kmeans(USArrests, 3)
nothing <- NULL; none <- character(); gap <- NA; title <- "café"
save(orders, nested, heavy, flowers, crossed, fitted, slopes, column, centred, groups, nothing,
     none, gap, title, file = "plain.RData", compress = "xz")

# Each object beside what R prints for it, at two widths.
wide <- matrix(sin(1:24) * 10^(-3:2), 4, dimnames = list(paste(900 + 2 * 0:3, "nm"), paste(1:6, "comps")))
objects <- list(
  vector = c(pi * 10^(-2:9), NA, NaN, Inf, -Inf, 0), named = wide[1, ], matrix = wide,
  bare = unname(wide[rep(1:4, 3), ]), cars = head(mtcars), iris = iris[c(1, 51, 101), ],
  text = c("a b", NA, "NA", "say \"hi\""), flags = c(a = TRUE, b = NA), factor = few$Species,
  counts = table(cyl = mtcars$cyl), crossed = crossed, slopes = slopes, tibble = as_tibble(few[1:10, ]),
  spaced = table(band = rep(rownames(wide), 1:4), size = colnames(wide)[c(1:6, 1:4)]),
  small = tibble(p = c(1.03e-9, 4.5e-12)), orders = as.data.frame(orders), cluster = groups$cluster,
  states = data.frame(state = c("New York", "New Jersey"), `per cent` = c(5.9, 2.7), check.names = FALSE))
shown <- function(x, width) {
  options(width = width)
  paste(capture.output(print(x)), collapse = "\n")
}
samples <- lapply(objects, function(x) list(value = x, text = c(shown(x, 80), shown(x, 45))))
line <- summary(lm(mpg ~ wt + qsec + am + drat, mtcars))$coefficients
samples$stars <- list(value = line, text = rep(paste(capture.output(printCoefmat(line)), collapse = "\n"), 2))
samples$kable <- list(value = wide, text = rep(paste(knitr::kable(wide), collapse = "\n"), 2))
saveRDS(samples, "printed.rds", compress = "xz")
