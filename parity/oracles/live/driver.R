# Runs one program as a script would: in the global environment, with its packages attached.

OPERATORS <- c("~", "+", "-", "*", "/", "^", ":", "(", "%in%")

versions <- function(package) {
  if (package == "base") {
    return(list(
      R = as.character(getRversion()),
      BLAS = basename(extSoftVersion()[["BLAS"]]),
      LAPACK = La_version()
    ))
  }
  tryCatch(
    {
      suppressMessages(loadNamespace(package))
      setNames(list(packageDescription(package)$Version), package)
    },
    error = function(e) list(error = conditionMessage(e))
  )
}

exports <- function(package) {
  space <- asNamespace(package)
  methods <- getNamespaceInfo(space, "S3methods")
  exported <- getNamespaceExports(space)
  functions <- split(c(exported, methods[, 3]), c(exported, methods[, 1]))
  lapply(functions, function(names) {
    arguments <- unlist(lapply(names, function(name) names(formals(get(name, space)))))
    paste(unique(arguments), collapse = " ")
  })
}

refuse <- function(...) stop(errorCondition(paste0(...), class = "parity_refusal"))

# Parsing runs nothing. What is parsed may call only the functions that the port allows.
check_calls <- function(term, allowed) {
  if (!is.call(term)) return(invisible())
  head <- term[[1]]
  if (is.call(head) && identical(head[[1]], quote(`::`)) &&
      as.character(head[[2]]) %in% c("base", "stats", "pls")) {
    head <- head[[3]]
  }
  if (!is.name(head) || !as.character(head) %in% c(OPERATORS, allowed)) {
    refuse("The formula calls ", deparse(head)[1], ", which is not allowed, so R did not run it.")
  }
  parts <- as.list(term)[-1]
  for (part in parts[vapply(parts, is.call, NA)]) check_calls(part, allowed)
}

as_argument <- function(x, allowed) {
  if (inherits(x, "parity_symbol")) return(as.name(unclass(x)))
  if (!inherits(x, "parity_formula")) return(x)
  formula <- tryCatch(str2lang(unclass(x)), error = function(e) NULL)
  if (!is.call(formula)) refuse("R cannot read the formula ", encodeString(x, quote = '"'), ".")
  check_calls(formula, allowed)
  formula
}

quietly <- function(code) {
  capture.output(value <- suppressMessages(suppressWarnings(code)))
  value
}

run_ours <- function(step, arguments, home) {
  call <- as.call(c(str2lang(step$head), arguments))
  if (is.name(call[[1]]) && !exists(step$head, home, mode = "function")) {
    refuse("The installed R has no function ", step$head, ". Its packages may be too old.")
  }
  if (!is.null(step$seed)) set.seed(step$seed)
  quietly(eval(call, home))
}

# The reply also has the names under which each paired function got its arguments.
run <- function(packages, allowed, variables, steps) {
  home <- globalenv()
  kinds <- RNGkind()
  attached <- search()
  on.exit({
    detach_all_but(attached) # or one package's names could hide another's in a later call
    if (!identical(RNGkind(), kinds)) RNGkind(kinds[1], kinds[2], kinds[3])
    rm(list = ls(home, all.names = TRUE), envir = home)
  })
  for (package in packages) suppressMessages(library(package, character.only = TRUE))
  if ("pls" %in% packages) {
    settings <- pls::pls.options()
    on.exit(pls::pls.options(settings), add = TRUE, after = FALSE)
  }
  spelling <- vector("list", length(steps))
  reply <- tryCatch(
    {
      for (at in seq_along(steps)) {
        step <- steps[[at]]
        list2env(variables, home) # each time, as a user's file may clear the workspace
        arguments <- lapply(step$arguments, as_argument, allowed)
        if (step$is_paired) {
          tell <- function(names) spelling[at] <<- list(names)
          value <- run_paired(step, arguments, variables, tell)
        } else {
          value <- run_ours(step, arguments, home)
        }
        variables[step$target] <- list(value)
      }
      list(value = if (step$is_paired) as_data(value) else value)
    },
    parity_refusal = function(e) list(refused = conditionMessage(e)),
    error = function(e) list(error = paste(conditionMessage(e), collapse = " "))
  )
  c(reply, list(names = spelling))
}
