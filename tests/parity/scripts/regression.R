# The ways in which scripts reach pls. test_trace.py names each call by its line.
library(pls)
source("house.R")
set.seed(as.integer(commandArgs(trailingOnly = TRUE)[1]))
train <- sample(32, 24)
X <- as.matrix(mtcars[, 3:7])
y <- mtcars$mpg

fit <- plsr(y ~ X, 3, subset = train, scale = TRUE, validation = "CV", length = 6)
size <- selectNcomp(fit, "randomization", nperm = 99)
predict(fit, X[-train, ], ncomp = which.min(RMSEP(fit)$val[1, 1, -1]))
fits <- lapply(1:2, function(k) {
  do.call(pls::pcr, list(mpg ~ wt + hp + qsec, k, data = mtcars, validation = "CV"))
})
for (model in fits) {
  shown <- R2(model, "all")
}
own <- calibrate(mtcars[sample(32, 20), ], 2, validation = "CV", segments = list(a = 1:9, b = 10:20))
heavy <- plsr(mpg ~ log(hp) + factor(am), data = mtcars, subset = wt > 2 & cyl != 6)
dollars <- plsr(mtcars$mpg ~ mtcars$wt + I(mtcars$hp^2), 2)
summary(dollars)
resampled <- pcr(mpg ~ wt + hp, data = mtcars, subset = sample(32, replace = TRUE))
pls.options(plsralg = "simpls")
again <- update(heavy, ncomp = 1)
validated <- crossval(plsr(y ~ msc(X), 2, data = data.frame(y, X = I(X))), cvsegments(32, 4))
coef(readRDS("earlier.rds"), intercept = TRUE)
weighted <- cppls(mpg ~ wt + hp, 2, data = mtcars, weights = rep(1:2, 16))
plot(fit, ncomp = selectNcomp(fit, "onesigma"))
fit
cat(sys.nframe(), runif(1), fit$validation$PRESS, own$Xmeans, file = "seen.txt")
