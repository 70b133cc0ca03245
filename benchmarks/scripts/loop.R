# 200 random splits of a small table. Each call takes R about a millisecond.
library(pls)
set.seed(1)
errors <- replicate(200, {
  train <- sample(32, 24)
  fit <- plsr(mpg ~ ., 3, data = mtcars[train, ], scale = TRUE)
  mean((predict(fit, mtcars[-train, ], ncomp = 3) - mtcars$mpg[-train])^2)
})
