# Writes the test files of read_r. Run it in this folder, in a UTF-8 locale; it needs pls, tibble
# and bit64.

frame <- data.frame(
  number = c(1 / 3, NA, -Inf),
  count = c(1L, NA, 3L),
  flag = c(TRUE, NA, FALSE),
  text = c("Næs 東京", NA, "a \"b\"\\? \n"),
  size = factor(c("small", NA, "large"), c("small", "medium", "large"), ordered = TRUE),
  day = as.Date(c("2024-02-29", NA, "1066-10-14")),
  byte = as.raw(c(0, 10, 255)),
  root = c(1i, 2, NA),
  row.names = c("α", "b", "c")
)
saveRDS(frame, "gzip.rds")
saveRDS(frame, "bzip2.rds", compress = "bzip2")
saveRDS(frame, "xz.rds", compress = "xz")
saveRDS(frame, "plain.rds", compress = FALSE)
saveRDS(frame, "ascii.rds", ascii = TRUE, compress = FALSE)
writeBin(serialize(frame, NULL, ascii = NA), "hexadecimal.rds")
saveRDS(frame, "version2.rds", version = 2)
writeBin(serialize(frame, NULL, xdr = FALSE), "native.rds")
save(frame, file = "ascii.RData", ascii = TRUE)
save(frame, file = "xz.RData", compress = "xz", version = 2)
save(list = character(), file = "empty.RData")
saveRDS("caf\xe9", "unmarked.rds", version = 2)

local({
  spectra <- data.frame(y = c(1.5, 2.5, 3.5), row.names = c("s1", "s2", "s3"))
  spectra$NIR <- I(matrix(1:6 / 2, 3, dimnames = list(NULL, c("902 nm", "900 nm"))))
  spectra$design <- matrix(1:6, 3)
  spectra$batch <- factor(c("b", "a", "b"))
  scaled <- data.frame(x = 1:3)
  scaled$z <- scale(scaled$x)
  nested <- tibble::tibble(
    id = 1:2, inner = tibble::tibble(a = c("p", "q"), b = 3:4), cells = list(1:2, "x")
  )
  clock <- data.frame(id = 1:2)
  clock$time <- strptime(c("2021-07-01 12:30:15", NA), "%F %T", tz = "UTC")
  subset <- iris[c(5, 2), 1:2]
  first_rows <- iris[1:3, 1:2]
  no_rows <- iris[0, ]
  no_columns <- USArrests[1:2, 0]
  same_names <- data.frame(a = 1, a = 2, check.names = FALSE)
  tibble <- tibble::tibble(x = 1:2, `a b` = c("u", NA))
  save(list = ls(), file = "frames.RData")
})

local({
  null <- NULL
  scalars <- list(1.5, 2L, TRUE, "a", 1i, NA, NA_integer_, NA_character_, NA_real_)
  named <- c(a = 1, b = 2)
  named_one <- c(a = 1)
  empty <- numeric()
  matrix <- matrix(1:6, 2, dimnames = list(row = c("r", "s"), NULL))
  gappy_matrix <- matrix(c(1L, NA, 3L, 4L), 2)
  logical_matrix <- matrix(c(TRUE, NA, FALSE, TRUE), 2)
  text_matrix <- matrix(c("a", NA, "c", "d"), 2)
  array <- array(1:12 / 2, c(2, 3, 2), list(c("a", "b"), NULL, comps = c("1 comps", "2 comps")))
  counts <- table(kind = c("x", "y", "x"))
  scaled <- scale(cbind(a = c(1, 3), b = c(10, 30)), scale = FALSE)
  with_na_level <- addNA(factor(c("a", NA)))
  plain_list <- list(a = 1, b = list(2, NULL))
  odd_names <- list(a = 1, 2, a = 3)
  classed <- structure(list(size = 3:4), class = c("mine", "list"), note = "kept")
  segments <- structure(list(1:2, 3:4), type = "random")
  latin1 <- iconv("café", "UTF-8", "latin1")
  day <- as.Date("2020-01-02")
  instants <- as.POSIXct(c("2021-07-01 12:00:00.25", NA), tz = "Europe/Oslo")
  waits <- as.difftime(c(1.5, NA), units = "hours")
  big <- bit64::as.integer64(c("9007199254740993", NA))
  save(list = ls(), file = "values.RData")
})

local({
  ragged <- structure(list(long = 1:3, short = 1:2), class = "data.frame", row.names = 1:3)
  never <- .Date(Inf)
  elsewhere <- .POSIXct(60, "Mars/Olympus")
  save(list = ls(), file = "awkward.RData")
})

# Version 3 keeps these vectors in compact forms, and version 2 has R write them out in full.
compact <- function() {
  numbers <- c(1e5, 123456.7, 1 / 3, 0.1 + 0.2, 1e-4, 1234567890123456, 1e15, -0, NA, NaN, -Inf)
  under_scipen <- function(scipen) {
    before <- options(scipen = scipen)
    on.exit(options(before))
    as.character(numbers)
  }
  list(
    rising = 1:5, falling = 3:-2, real = 3e9:(3e9 + 2), real_falling = as.numeric(5:1),
    text = as.character(numbers), integer_text = as.character(c(100000L, NA, -1L)),
    plain_text = under_scipen(100), short_text = under_scipen(-4),
    sorted = sort(c(b = 2, a = 1)), wrapped = .Internal(wrap_meta(c("x", NA), 0L, 0L)),
    sorted_factor = sort(factor(c(10, 2, 10)))
  )
}
saveRDS(compact(), "compact.rds")
saveRDS(compact(), "expanded.rds", version = 2)

calls <- c(
  alist(
    y ~ a + b:c - 1, ~ (a + b)^2 | g, log(y) ~ msc(NIR)[, 1:10] + I(-x^2 / 2) %in% `a b`,
    pls::plsr(y ~ ., ncomp = 3L, data = d[d$train & !d@x, , drop = FALSE], tol = 1e-8),
    f("a\n\"é\"\\", NULL, NA, TRUE, 1e5, `if` = x[[1]], ...), function(x, y = 2) x %% y,
    if (a) b else c, for (i in x) a <- b, while (a) break, (f)(x), a^-b,
    c(NA_real_, NaN, NA_integer_, NA_character_), system("touch ran")
  ),
  call("*", quote(a + b), quote(c)), call("-", 1, quote(a - b)), call("$", quote(a + b), quote(c)),
  call("+", quote(!a), quote(!b)), call("<-", quote(a), quote(if (b) c)),
  call("+", 1, 2, 3), call("f", 1:3, c(a = 1.5, b = NA), c("a", "b"), list(a = 1, 2))
)
saveRDS(setNames(calls, vapply(calls, deparse1, "")), "calls.rds")
saveRDS(reformulate(paste0("x", 1:3000), "y"), "long-formula.rds", compress = "xz")

fit_inside <- function(d, k, unused, lazy = stop("never forced"), ...) {
  pls::plsr(mpg ~ wt + hp, ncomp = k, data = d)
}
fit <- compiler::cmpfun(function() fit_inside(mtcars[1:6, ], 1 + 1, extra = mtcars))()
fit$fit.time <- NULL
saveRDS(fit, "fit-in-function.rds")

# Byte code first: the names of the attributes after it are references to symbols inside it.
code <- compiler::cmpfun(eval(bquote(function(x, dim, dimnames = .(y ~ x)) {
  for (levels in x) switch(levels, class = sum(dim(x)), names = function(z) dimnames[[z]])
})))
after <- matrix(1:6, 2, dimnames = list(c("r", "s"), NULL))
loop <- new.env()
loop$self <- loop
delayedAssign("trap", file.create("ran"), assign.env = loop)
makeActiveBinding("active", function() file.create("ran"), loop)
account <- setClass("Account", representation(balance = "numeric"))(balance = 2)
inert <- list(sum, `if`, new("externalptr"), .BaseNamespaceEnv, asNamespace("stats"),
              as.environment("package:stats"), emptyenv())
last <- factor(c(u = "b", v = "a"))
kept <- c("code", "after", "loop", "account", "inert", "last")
suppressWarnings({
  save(list = kept, file = "workspace.RData")
  save(list = kept, file = "workspace-ascii.RData", ascii = TRUE, compress = TRUE)
})

many <- list2env(setNames(as.list(1:2000), paste0("x", 1:2000)))
save(list = paste0("x", 1:2000), envir = many, file = "2000-objects.RData", compress = "xz")
