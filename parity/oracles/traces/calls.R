# Which calls are outermost, and what each was given and gave.

# These leave their arguments alone. They rewrite their call, and run it where they were called.
PASSES_TO <- list(
  plsr = "mvr", pcr = "mvr", cppls = "mvr", nipals = "mvr", nipalspcr = "mvr",
  RMSEP.mvr = "MSEP.mvr", MSEP.mvr = "mvrValstats", R2.mvr = "mvrValstats",
  validationplot = c("RMSEP.mvr", "MSEP.mvr", "R2.mvr")
)
NO_VALUE <- new.env()

current <- NULL # the outermost call that is running
stage <- "" # the watched function that was entered last
busy <- FALSE # whether all calls are now part of the current one
formula_at <- 0 # the depth of the model.frame that is evaluating a formula, if one is
count <- 0

watch <- function(package, name, frame, body) {
  before <- list(current = current, stage = stage, busy = busy, formula_at = formula_at)
  on.exit(list2env(before, parent.env(environment())))
  if (name == "model.frame.default") {
    if (!is.null(current)) watch_model_frame(current, frame)
    return(as_itself(body, frame))
  }
  goes_on <- name %in% PASSES_TO[[stage]]
  stage <<- name
  if (busy || (if (goes_on) is.null(current) else is_inner(name, frame))) {
    return(as_itself(body, frame))
  }
  formula_at <<- 0
  if (!goes_on) current <<- begin(package, name, frame)
  call <- current
  if (!call$is_plot) guarded(call, enter(call, name, frame))
  as_itself(body, frame, call)
}

# Whether a package made this call. In a worker, the call that it is part of is another process's.
is_inner <- function(name, frame) {
  if (is.null(current) && nzchar(SCRIPT)) return(FALSE)
  environmentName(topenv(caller_of(frame))) %in% PACKAGES || is_in_formula(name, frame)
}

# R names the innermost call in an error or a warning, which must not be one of ours.
as_itself <- function(body, frame, call = NULL) {
  is_ours <- function(condition) {
    named <- conditionCall(condition)
    is.call(named) && identical(names(named), c("", "", "error", "warning")) &&
      identical(named[[3]], quote(on_error))
  }
  renamed <- function(condition) `[[<-`(condition, "call", sys.call(depth_of(frame)))
  on_error <- function(e) {
    if (!is.null(call)) call$error <- conditionMessage(e)
    if (is_ours(e)) stop(renamed(e))
  }
  on_warning <- function(w) {
    if (!is_ours(w)) return()
    warning(renamed(w))
    invokeRestart("muffleWarning")
  }
  withCallingHandlers(body, error = on_error, warning = on_warning)
}

begin <- function(package, name, frame) {
  call <- new.env()
  call$id <- count <<- count + 1
  call$package <- package
  call$name <- name
  call$is_plot <- grepl("plot", name)
  at <- depth_of(frame)
  typed <- typed_call(name, at)
  # R prints the value of a statement by a call of its own, print(x), which the script lacks.
  call$is_automatic <- at == 2 && identical(typed, quote(print(x))) &&
    running <= length(statements) && !identical(statements[[running]], typed)
  if (call$is_automatic) typed <- as.call(list(quote(print), statements[[running]]))
  place <- tryCatch(place_of(typed, at), error = function(e) place_of_statement())
  note(call, c(list(package = package, name = name, code = code_of(typed)), place))
  if (call$is_plot) note(call, list(finished = TRUE)) else at_exit(frame, finish, call)
  call
}

enter <- function(call, name, frame) {
  if (name == call$name) {
    call$method_was_left_out <- name %in% names(PASSES_TO) && is_left_out("method", frame)
  }
  if (name %in% c("MSEP.mvr", "R2.mvr")) {
    call$first_model <- frame$object
    if (!is_left_out("estimate", frame)) call$estimate <- forced(call, "estimate", frame)
  }
  if (name %in% names(PASSES_TO)) return()
  at <- depth_of(frame)
  call$definition <- sys.function(at)
  call$frame <- frame
  call$matched <- match.call(call$definition, sys.call(at), envir = caller_of(frame))
  formal <- setdiff(names(formals(call$definition)), "...")
  call$given <- formal[!vapply(formal, is_left_out, NA, frame)]
  for (name in setdiff(intersect(names(call$matched), formal), call$given)) {
    doubt(call, "The script passes on ", name, " with no value, which is not R's default for it.")
  }
  if (stage == "mvr") return() # whose arguments wait for its model frame, as they do unwatched
  keep_arguments(call)
  busy <<- TRUE
}

finish <- function(call, result) {
  before <- busy
  busy <<- TRUE
  on.exit(busy <<- before)
  guarded(call, note(call, outcome(call, result)))
  if (!is.null(call$trouble)) note(call, list(trouble = call$trouble))
  if (isTRUE(call$made_state) && identical(call$state, random_state())) set_random_state(NULL)
}

outcome <- function(call, result) {
  failed <- identical(result, NO_VALUE)
  if (!failed && grepl("^(print|summary)[.]", call$name)) result <- printed_words(call)
  names <- names(call$values)
  arguments <- lapply(seq_along(call$values), function(i) {
    name <- if (is.null(names)) "" else names[[i]]
    list(name = name, value = stored(call$values[[i]]), variable = variable_of(call, name))
  })
  has_arguments <- !is.null(call$values) && !(failed && isTRUE(call$lacks_argument))
  list(
    finished = !failed || !is.null(call$error),
    arguments = if (has_arguments) arguments,
    model_frame = call$model_frame,
    settings = if (!is.null(call$settings)) stored(call$settings),
    state = if (!is.null(call$state) && !identical(call$state, random_state())) stored(call$state),
    doubts = if (length(call$doubts)) as.list(call$doubts),
    result = if (!failed) stored(result),
    error = if (failed) call$error
  )
}

# A reason why the port's call may not be quite R's.
doubt <- function(call, ...) call$doubts <- union(call$doubts, paste0(...))

# A fault of ours must not stop the user's script.
guarded <- function(call, work) {
  tryCatch(work, error = function(e) call$trouble <- conditionMessage(e))
}

caller_of <- function(frame) do.call(parent.frame, list(), envir = frame)

depth_of <- function(frame) Position(function(other) identical(other, frame), sys.frames())

at_exit <- function(frame, action, ...) {
  code <- as.call(c(action, list(...), as.call(list(quote(returnValue), NO_VALUE))))
  do.call(on.exit, list(code, add = TRUE), envir = frame)
}

# Printed again under R's default options, which are those that the port prints by.
printed_words <- function(call) {
  old <- options(digits = 7, width = 80, scipen = 0, OutDec = ".", show.signif.stars = TRUE)
  on.exit(options(old))
  shown <- utils::capture.output(invisible(do.call(call$definition, call$values, quote = TRUE)))
  shown <- shown[seq_len(match("Call:", shown, length(shown) + 1) - 1)]
  scan(text = gsub("[\u2018\u2019']", "", shown), what = "", quote = "", quiet = TRUE)
}
