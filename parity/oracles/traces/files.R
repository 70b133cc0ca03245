# Values and notes on disk. format.py describes them.

DEEPEST_CODE <- 30 # below this, code is a long sum in a formula, which holds only names

# Without functions and environments, which may hold all of the script's variables.
portable <- function(x, depth = 0) {
  if (depth > DEEPEST_CODE) return(x)
  if (depth > 0 && !is.language(x) && !is.null(x) && !(is.atomic(x) && length(x) <= 1)) {
    return(as.name(paste0("<", class(x)[[1]], ">")))
  }
  if (is.environment(x)) return(globalenv())
  if (is.function(x)) return(NULL)
  if (is.name(x) || is.null(x)) return(x)
  kept <- attributes(x)
  nested <- vapply(kept, is.recursive, NA)
  if (is.call(x)) {
    is_definition <- identical(x[[1]], quote(`function`))
    if (is_definition) return(quote(`<function>`))
    x <- as.call(lapply(unclass(x), portable, depth + 1))
  } else if (is.list(x)) {
    x <- lapply(unclass(x), portable)
  } else if (!any(nested)) {
    return(x)
  }
  kept[nested] <- lapply(kept[nested], portable)
  attributes(x) <- kept[!names(kept) %in% c("srcref", "srcfile", "wholeSrcref")]
  x
}

recent <- list()

stored <- function(x) {
  if (is.function(x)) x <- if (identical(x, stats::kmeans)) "kmeans" else na_action_name(x)
  if (isNamespaceLoaded("data.table")) recent <<- list() # it changes objects where they lie
  for (known in recent) if (identical(known$value, x, num.eq = FALSE)) return(known$checksum)
  draft <- tempfile("draft", FOLDER)
  saveRDS(portable(x), draft, version = 2, compress = FALSE)
  checksum <- unname(tools::md5sum(draft))
  file.rename(draft, file.path(FOLDER, paste0(checksum, ".rds")))
  recent <<- c(list(list(value = x, checksum = checksum)), utils::head(recent, 15))
  checksum
}

note <- function(call, facts) {
  write_line(c(list(id = call$id, time = as.numeric(Sys.time())), facts))
}

write_line <- function(facts) {
  file <- file(file.path(FOLDER, paste0(Sys.getpid(), ".jsonl")), "ab")
  on.exit(close(file))
  writeLines(as_json(facts), file, useBytes = TRUE)
}

as_json <- function(x) {
  if (is.list(x)) {
    x <- x[!vapply(x, is.null, NA)]
    items <- vapply(x, as_json, "")
    if (is.null(names(x))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste0('"', names(x), '":', items, collapse = ","), "}"))
  }
  if (is.logical(x)) return(if (x) "true" else "false")
  if (is.numeric(x)) return(sprintf("%.17g", as.double(x)))
  codes <- utf8ToInt(iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte"))
  letters <- intToUtf8(codes, multiple = TRUE)
  special <- codes < 32 | codes %in% c(34, 92)
  letters[special] <- sprintf("\\u%04x", codes[special])
  paste0('"', paste(letters, collapse = ""), '"')
}
