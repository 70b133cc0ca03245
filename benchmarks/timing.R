# Times one expression for measure.py, and writes the least time followed by the answer.
given <- setNames(as.list(commandArgs(TRUE)), c("folder", "rows", "package", "setup", "source", "seconds"))
suppressMessages(library(given$package, character.only = TRUE))

rows <- as.integer(given$rows)
layout <- read.csv(file.path(given$folder, "layout.csv"))
data <- data.frame(row.names = seq_len(rows))
for (at in seq_len(nrow(layout))) {
  values <- readBin(file.path(given$folder, at), "double", rows * max(layout$width[at], 1))
  if (layout$width[at] > 0) values <- matrix(values, rows)
  data[[as.character(layout$name[at])]] <- if (layout$factor[at]) factor(values) else values
}
invisible(suppressWarnings(eval(str2lang(given$setup))))

work <- str2lang(given$source)
since <- function(time) as.double(Sys.time() - time, units = "secs")
best <- Inf
runs <- 0
started <- Sys.time()
while (since(started) < as.double(given$seconds) || (runs < 3 && since(started) < 5)) {
  before <- Sys.time()
  answer <- suppressMessages(suppressWarnings(eval(work)))
  best <- min(best, since(before))
  runs <- runs + 1
}
writeBin(c(best, as.double(unlist(answer))), file.path(given$folder, "answer"))
