# The values of a call's arguments, and R's options and random state as the call begins.

# An argument may itself call a watched function, or draw. So the state is taken last.
keep_arguments <- function(call, except = character()) {
  frame <- call$frame
  values <- list()
  for (name in setdiff(call$given, except)) values <- c(values, forced(call, name, frame))
  if ("..." %in% names(formals(call$definition))) values <- c(values, forced_dots(call, frame))
  if (call$method_was_left_out) values$method <- NULL
  if (stage == "mvrValstats" && call$name != stage) {
    values <- c(values[names(values) != "estimate"], call$estimate)
    if (!identical(call$first_model$validation, values$object$validation)) {
      doubt(
        call, "R fits the model inside this call more than once, and mixes the results of ",
        "different random segments. Assign the model to a variable first."
      )
    }
  }
  if (Sys.getlocale("LC_COLLATE") != Sys.getenv("LC_ALL")) {
    doubt(call, "The script sorts text by another locale than the port does.")
  }
  call$values <- values
  call$settings <- settings()
  call$made_state <- is.null(random_state())
  if (call$made_state) set.seed(NULL) # as R would, at its first draw
  call$state <- random_state()
}

# A list with the argument's value. If it has none, its error waits until R asks for it.
forced <- function(call, name, frame) {
  before <- random_state()
  tryCatch(
    {
      value <- as_the_script(mget(name, frame))
      code <- call$matched[[name]]
      drew <- !is.null(before) && !identical(before, random_state())
      if (drew && call$package == "clustrd" && is.call(code)) draw_later(call, name, before)
      value
    },
    error = function(e) {
      call$lacks_argument <- TRUE
      delayedAssign(name, stop(e), assign.env = frame)
      list()
    }
  )
}

forced_dots <- function(call, frame) {
  names <- eval(quote(...names()), frame)
  values <- list()
  for (i in seq_len(eval(quote(...length()), frame))) {
    value <- tryCatch(list(as_the_script(eval(call("...elt", i), frame))), error = function(e) NULL)
    if (is.null(value)) call$lacks_argument <- TRUE else names(value) <- c(names[i], "")[[1]]
    values <- c(values, value)
  }
  values
}

# The calls that an argument makes are the script's own.
as_the_script <- function(value) {
  before <- stage
  stage <<- ""
  on.exit(stage <<- before)
  value
}

# clustrd sets the seed and draws before it looks at some of its arguments. So an argument that
# draws is undone, and evaluated when R comes to it.
draw_later <- function(call, name, state) {
  set_random_state(state)
  caller <- caller_of(call$frame)
  delayedAssign(name, assign.env = call$frame, {
    is_first <- identical(call$state, random_state())
    call$values[name] <- list(eval(call$matched[[name]], caller))
    if (is_first) {
      call$state <- random_state()
    } else {
      doubt(call, "R draws ", name, " amid the call's own draws. Assign it to a variable first.")
    }
    call$values[[name]]
  })
}

is_left_out <- function(name, frame) {
  !exists(name, frame, inherits = FALSE) || eval(call("missing", as.name(name)), frame)
}

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

set_random_state <- function(state) {
  if (is.null(state)) return(rm(".Random.seed", envir = globalenv()))
  assign(".Random.seed", state, globalenv())
}

settings <- function() {
  found <- if (isNamespaceLoaded("pls")) asNamespace("pls")$.pls.data$options
  if (!is.numeric(found$parallel)) found$parallel <- NULL # a cluster, which changes no result
  list(pls = found, contrasts = unname(as.character(getOption("contrasts"))))
}
