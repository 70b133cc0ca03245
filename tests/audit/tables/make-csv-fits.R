# Makes csv-fits.rds and csv-fits.csv: fits, genuine and forged, and their data from write.csv.
suppressMessages({library(caret); library(pls)})
set.seed(1)
n <- 30
d <- data.frame(a = rnorm(n, 9), b = round(rnorm(n), 2), flag = rep(0:1, 15),
                dose = ordered(rep(c("low", "mid", "high"), 10), c("low", "mid", "high")),
                sex = factor(sample(c(" Male", "Female"), n, TRUE), c("Female", " Male")),
                code = factor(sample(c("1.1", "1.10", "2"), n, TRUE)))
d$size <- ordered(rep(c("M", "S", "L"), each = 10), c("S", "M", "L"))
d$y <- round(d$a + d$b + rnorm(n), 2)
write.csv(d, "csv-fits.csv")
forged <- transform(d, y = y * .3 + a * 8, flag = flag + pmax(-.49, pmin(.49, b)))
trained <- function(data, ...) {
  fit <- train(y ~ a + b + sex, data, method = "pls", trControl = trainControl("cv", 3, ...))
  fit$modelInfo <- fit$modelInfo["label"]
  fit
}
environment(trained) <- globalenv()
fits <- list(
  shifted = plsr(flag ~ a + b, 2, data = forged),
  plain = plsr(y ~ a + b, 2, data = d),
  bare = plsr(y ~ log(a) + b, 2, data = d, model = FALSE),
  bare_forged = plsr(y ~ log(a) + b, 2, data = forged, model = FALSE),
  dose = plsr(y ~ a + dose, 2, data = d, model = FALSE),
  size = plsr(y ~ a + size, 2, data = d, model = FALSE),
  size_forged = plsr(y ~ a + size, 2, data = forged, model = FALSE),
  size_kept = plsr(y ~ a + size + code, 2, data = d, subset = b > -1),
  spelt = plsr(y ~ a + sex + code, 2, data = d, model = FALSE),
  both = plsr(cbind(y, b) ~ a + flag, 2, data = d),
  caret = trained(d), caret_forged = trained(forged),
  caret_bare = trained(d, returnData = FALSE),
  caret_bare_forged = trained(forged, returnData = FALSE))
saveRDS(fits, "csv-fits.rds", compress = "xz")
