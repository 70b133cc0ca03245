# Partitions and bootstraps from clustrd, on generated data, with options drawn at random.
# Rscript make.R SEED ROUNDS FOLDER [BOOTSTRAP ROUNDS]
suppressMessages(library(clustrd))
given <- commandArgs(TRUE)
set.seed(as.integer(given[1]))
folder <- given[3]
methods <- c("RKM", "FKM", "mixedRKM", "mixedFKM", "clusCA", "iFCB", "MCAk")
pick <- function(...) list(...)[[sample(...length(), 1)]]

table_for <- function(method, n) {
  group <- sample(4, n, TRUE)
  apart <- pick(0.5, 1, 2)
  number <- function() (rnorm(4, sd = apart)[group] + rnorm(n) + pick(0, 3)) * pick(1, 1, 4)
  category <- function(m = pick(2, 3, 4)) {
    factor(letters[ifelse(runif(n) < 0.5, sample(m, 4, TRUE)[group], sample(m, n, TRUE))])
  }
  counts <- if (method %in% methods[1:2]) c(5, 0) else if (method %in% methods[3:4]) c(3, 2) else c(0, 5)
  columns <- c(replicate(counts[1], number(), FALSE), replicate(counts[2], category(), FALSE))
  as.data.frame(setNames(columns, paste0("v", 1:5)))
}
quietly <- function(name, x, options) {
  state <- .Random.seed
  on.exit(assign(".Random.seed", state, globalenv()))
  capture.output(result <- try(suppressWarnings(do.call(name, c(list(x), options))), TRUE))
  if (!inherits(result, "try-error")) result
}

partitions <- list()
for (round in seq_len(as.integer(given[2]))) for (method in methods) {
  x <- table_for(method, if (method == "FKM" && round %% 4 == 2) 700 else pick(40, 80, 150))
  k <- pick(2, 3, 3, 4, 5)
  options <- list(nclus = k, ndim = min(3, pick(k - 1, k - 1, k - 1, 1, 2)), method = method,
                  nstart = pick(1, 3), seed = sample(1000, 1))
  name <- c("cluspca", "cluspcamix", "clusmca", "clusmca")[(match(method, methods) + 1) %/% 2]
  if (name != "clusmca") options <- c(options, pick(NULL, NULL, list(scale = FALSE), list(center = FALSE)))
  if (method %in% c("RKM", "mixedRKM")) options$alpha <- pick(NULL, NULL, NULL, 0.25, 0.8, 1)
  if (method == "RKM" && options$ndim > 1) options$rotation <- pick("none", "varimax", "promax")
  if (method == "MCAk") options$alphak <- pick(0.5, 0.5, 0.3, 0.8, 1)
  if (is.null(fit <- quietly(name, x, options))) next
  x$segment <- as.integer(fit$cluster)
  file <- sprintf("%s-%d.csv", method, round)
  write.csv(x, file.path(folder, file))
  partitions[[file]] <- list(options = options, criterion = as.numeric(fit$criterion))
}
saveRDS(partitions, file.path(folder, "partitions.rds"))

bootstraps <- list()
for (round in seq_len(as.integer(given[4]))) for (method in methods) for (local in c(FALSE, TRUE)) {
  x <- table_for(method, pick(40, 60))
  options <- list(method = method, nboot = pick(2, 3), nstart = 2, seed = sample(1000, 1))
  options <- c(options, if (local) list(nclus = pick(2, 3)) else list(nclusrange = pick(2, 3, 2:3, 3:4)))
  if (method %in% methods[1:2]) options$scale <- pick(TRUE, FALSE)
  name <- if (local) "local_bootclus" else "global_bootclus"
  if (is.null(result <- quietly(name, x, options))) next
  bootstraps[[sprintf("%s_%s_%d", name, method, round)]] <- list(x = x, options = options, result = result)
}
saveRDS(bootstraps, file.path(folder, "bootstraps.rds"), compress = "xz")
