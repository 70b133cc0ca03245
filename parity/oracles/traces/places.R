# Where a call stands in the script, and what the script calls its arguments and its result.

statements <- if (nzchar(SCRIPT)) {
  first <- function(n) tryCatch(parse(SCRIPT, n, keep.source = TRUE), error = function(e) NULL)
  found <- first(-1)
  if (is.null(found)) { # R runs a script up to its first syntax error
    while (!is.null(more <- first(length(found) + 1))) found <- more
  }
  found
}
texts <- vapply(attr(statements, "srcref"), function(x) paste(x, collapse = "\n"), "")
running <- 1
if (nzchar(SCRIPT)) {
  addTaskCallback(function(...) {
    running <<- running + 1
    TRUE
  })
  # With options(error =), R goes on after a statement that fails.
  globalCallingHandlers(error = function(e) running <<- running + !is.null(getOption("error")))
}

# A method's frame follows that of its generic, which has the call as the user typed it.
typed_call <- function(name, at) {
  is_method <- exists(".Generic", sys.frame(at), inherits = FALSE)
  generic <- if (is_method) sys.frame(at)$.Generic
  call <- sys.call(at)
  attributes(call) <- NULL
  if (is_method) call[[1]] <- as.name(generic)
  if (!is_method && !grepl(name, head_of(call), fixed = TRUE)) call[[1]] <- as.name(name)
  call
}

place_of <- function(typed, at) {
  for (call in rev(sys.calls()[seq_len(at)])) {
    if (!is.null(source <- attr(call, "srcref")) && !is.null(place <- place_in(source))) {
      code <- tryCatch(str2lang(paste(source, collapse = "\n")), error = function(e) NULL)
      return(c(place, target = search_for(typed, code, place$line)$target))
    }
  }
  # R compiles a loop at the top of a script without its line numbers.
  line <- place_of_statement()$line
  if (is.null(line)) return(list())
  for (call in c(typed, rev(sys.calls()[seq_len(at)]))) {
    if (!is.null(found <- search_for(call, statements[[running]], line))) {
      is_own <- identical(call, typed) || head_of(call) %in% c("update", "do.call")
      return(list(file = SCRIPT, line = found$line, target = if (is_own) found$target))
    }
  }
  place_of_statement()
}

place_of_statement <- function() {
  if (running > length(statements)) return(NULL)
  list(file = SCRIPT, line = attr(statements, "srcref")[[running]][[1]])
}

# R reads a script one statement at a time, and counts lines from the start of that statement.
place_in <- function(source) {
  file <- attr(source, "srcfile")
  if (nzchar(file$filename)) {
    return(if (file.exists(file$filename)) list(file = file$filename, line = source[[1]]))
  }
  if (is.null(file$offset)) {
    text <- paste(file$lines, collapse = "\n")
    begins_it <- function(statement) startsWith(trimws(text), statement)
    found <- Position(begins_it, utils::head(texts, running), right = TRUE)
    file$offset <- if (is.na(found)) NA else attr(statements, "srcref")[[found]][[1]] - 1
  }
  if (!is.na(file$offset)) list(file = SCRIPT, line = file$offset + source[[1]])
}

# The line on which `code` makes this call, and the variable that it assigns the result to.
search_for <- function(call, code, line, target = NULL) {
  if (!is.call(code)) return(NULL)
  if (identical(code[[1]], call[[1]]) && identical(portable(code), portable(call))) {
    return(list(line = line, target = target))
  }
  assigns <- is.name(code[[1]]) && as.character(code[[1]]) %in% c("<-", "=", "<<-")
  target <- if (assigns && is.name(code[[2]])) as.character(code[[2]])
  lines <- attr(code, "srcref")
  for (i in which(vapply(as.list(code), is.call, NA))) {
    found <- search_for(call, code[[i]], if (is.null(lines)) line else lines[[i]][[1]], target)
    if (!is.null(found)) return(found)
  }
  NULL
}

variable_of <- function(call, name) {
  given <- if (call$is_automatic) statements[[running]] else as.list(call$matched)[name][[1]]
  if (is.name(given) && !grepl("^[.][.][0-9]", given)) as.character(given)
}

code_of <- function(call) strtrim(gsub(" +", " ", deparse1(portable(call))), 300)
