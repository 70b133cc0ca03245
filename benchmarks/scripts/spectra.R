# A calibration of 300 made-up spectra: a split, three models, their validation and predictions.
library(pls)
set.seed(1)
bands <- outer(seq(0, 1, length.out = 700), runif(8), function(x, at) exp(-(x - at)^2 / 0.004))
amounts <- matrix(runif(300 * 8), 300)
samples <- data.frame(y = amounts[, 1] + rnorm(300, sd = 0.02))
samples$NIR <- amounts %*% t(bands) + rnorm(300 * 700, sd = 0.01)
train <- sample(300, 220)
for (fitter in c(plsr, pcr)) {
  fit <- fitter(y ~ NIR, 15, data = samples[train, ], validation = "CV")
  size <- selectNcomp(fit, "onesigma")
  print(RMSEP(fit, newdata = samples[-train, ]))
  predicted <- predict(fit, samples[-train, ], ncomp = size)
}
scattered <- crossval(plsr(y ~ msc(NIR), 10, data = samples[train, ]), 5)
summary(scattered)
