# For test_written_script.py. After a change, record it again, in this folder:
# clustrd-parity trace analysis.R --record recording
library(pls)
library(clustrd)
cars <- mtcars[1:24, c("mpg", "wt", "hp")]

set.seed(1)
cv.one <- plsr(mpg ~ ., 2, data = cars, validation = "CV", segments = 4)
cv_one <- crossval(cv.one, segments = 3)
train <- sample(24, 20)
fit <- plsr(mpg ~ log(wt) + log(hp), 2, data = cars, subset = train, validation = "CV", segments = 4)
old <- fit
fit <- plsr(mpg ~ wt + hp, 2, data = cars, subset = 3:20)
lambda <- predict(old, cars[1:3, ], ncomp = 2)
bare <- predict(old, unname(as.matrix(log(cars[1:3, -1]))), ncomp = 2)
RMSEP(old)
print(R2(old), digits = 6)
summary(fit)
list <- residuals(fit)
plot(fit)

cars <- cars[1:10, ]
weighted <- cppls(mpg ~ ., 2, data = cars, weights = 1 + 1:10 / 7)
set.seed(-5)
folds <- cvsegments(10, 3)
pls.options(plsralg = "oscorespls")
by.folds <- plsr(mpg ~ ., 2, data = cars, validation = "CV", segments = folds)
by.rows <- plsr(mpg ~ ., 2, data = cars, validation = "CV", segments = base::list(1:5, 6:10))
changed <- by.rows
changed$coefficients <- 2 * changed$coefficients
doubled <- coef(changed)
try(too.many <- plsr(mpg ~ ., 30, data = cars), silent = TRUE)
negative <- try(cppls(mpg ~ ., 1, data = cars, lower = 0.9, upper = 0.1), silent = TRUE)
after <- coef(negative)

arrests <- USArrests[1:12, ]
first <- cluspca(arrests, 3, 2, nstart = 2, seed = 7)
second <- cluspca(arrests, 2, 1, nstart = 2)
second
set.seed(2)
tuned <- tuneclus(arrests, 3:6, 2, method = "RKM", nstart = 1)
