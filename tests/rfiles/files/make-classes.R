# Writes classes.rds here: columns whose class gives their numbers another meaning.
library(haven)
frame <- data.frame(
  codes = labelled_spss(c(1, 8, 9, NA), c(Yes = 1, Refused = 9), na_values = c(8, 9)),
  range = labelled_spss(c(1L, 97L, 99L, -1L), na_values = -1L, na_range = c(97L, 98L)),
  open = labelled_spss(c(1, -5, 0, 99), na_range = c(-Inf, 0)),
  text = labelled_spss(c("a", "DK", NA, "b"), na_values = "DK"),
  text_range = labelled_spss(c("a", "X", "y", "Z"), na_range = c("x", "y")),
  labelled = labelled(c(1, 2, 9, tagged_na("a")), c(Refused = 9)),
  big = bit64::as.integer64(c("9007199254740993", "1", NA, "-2")),
  period = lubridate::period(c("1H 30M", "2d 5S", NA, "1y 1m")),
  clock = hms::hms(minutes = c(1, 90, NA, 0)),
  weeks = as.difftime(c(1, 0.5, NA, 2), units = "weeks"),
  day = data.table::as.IDate(c("2020-02-29", NA, "1969-12-31", "2000-01-01")),
  na_level = addNA(factor(c("<NA>", NA, "b", "b")))
)
missing <- sapply(frame, is.na)
seconds <- as.numeric(frame$period)
frame$cube <- structure(factor(rep(c("a", "b"), 8), c("b", "a"), ordered = TRUE), dim = c(4, 2, 2))
saveRDS(list(frame = frame, missing = missing, seconds = seconds), "classes.rds")
