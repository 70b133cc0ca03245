# Sourced by regression.R.
calibrate <- function(table, ...) {
  fit <- pls::plsr(mpg ~ ., data = table, ...)
  fit
}
