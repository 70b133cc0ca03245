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
count <- 0

watch <- function(package, name, frame, body) {
  is_model_frame <- name == "model.frame.default"
  if (if (is_model_frame) is.null(current) else busy) return(body)
  before <- list(current = current, stage = stage, busy = busy)
  on.exit(list2env(before, parent.env(environment())))
  if (is_model_frame) {
    watch_model_frame(current, frame)
    return(body)
  }
  at <- Position(function(other) identical(other, frame), sys.frames())
  goes_on <- name %in% PASSES_TO[[stage]]
  stage <<- name
  if (!goes_on) {
    if (environmentName(topenv(caller_of(frame))) %in% PACKAGES) return(body)
    current <<- begin(package, name, frame, at)
  }
  call <- current
  if (is.null(call)) return(body) # a worker's share of a call that another process notes
  if (!call$is_plot) guarded(call, enter(call, name, frame, at))
  withCallingHandlers(body, error = function(e) call$error <- conditionMessage(e))
}

begin <- function(package, name, frame, at) {
  call <- new.env()
  call$id <- count <<- count + 1
  call$name <- name
  call$is_plot <- grepl("plot", name)
  typed <- typed_call(name, at)
  # R prints the value of a statement by a call of its own, print(x), which the script lacks.
  is_automatic <- at == 2 && identical(typed, quote(print(x))) && running <= length(statements) &&
    !identical(statements[[running]], typed)
  if (is_automatic) typed <- as.call(list(quote(print), statements[[running]]))
  place <- tryCatch(place_of(typed, at), error = function(e) place_of_statement())
  note(call, c(list(package = package, name = name, code = code_of(typed)), place))
  call$is_automatic <- is_automatic
  if (call$is_plot) note(call, list(finished = TRUE)) else at_exit(frame, finish, call)
  call
}

enter <- function(call, name, frame, at) {
  if (name == call$name) {
    call$method_was_left_out <- name %in% names(PASSES_TO) && is_left_out("method", frame)
  }
  if (name %in% c("MSEP.mvr", "R2.mvr")) {
    call$first_model <- frame$object
    if (!is_left_out("estimate", frame)) call$estimate <- list(estimate = get("estimate", frame))
  }
  if (name %in% names(PASSES_TO)) return()
  call$definition <- sys.function(at)
  call$frame <- frame
  call$matched <- match.call(call$definition, sys.call(at), envir = caller_of(frame))
  formal <- setdiff(names(formals(call$definition)), "...")
  call$given <- formal[!vapply(formal, is_left_out, NA, frame)]
  if (name == "mvr") return() # whose arguments wait for its model frame, as they do unwatched
  keep_arguments(call)
  busy <<- TRUE
}

# An argument may itself call a watched function, or draw. So the state is taken last.
keep_arguments <- function(call, except = character()) {
  frame <- call$frame
  values <- c(
    mget(setdiff(call$given, except), frame),
    if ("..." %in% names(formals(call$definition))) eval(quote(list(...)), frame)
  )
  if (call$method_was_left_out) values$method <- NULL
  if (stage == "mvrValstats" && call$name != stage) {
    values <- c(values[names(values) != "estimate"], call$estimate)
    call$mixes_models <- !identical(call$first_model$validation, values$object$validation)
  }
  call$values <- values
  call$settings <- settings()
  if (is.null(random_state())) set.seed(NULL) # as R would, at its first draw
  call$state <- random_state()
}

finish <- function(call, result) {
  before <- busy
  busy <<- TRUE
  on.exit(busy <<- before)
  guarded(call, note(call, outcome(call, result)))
  if (!is.null(call$trouble)) note(call, list(trouble = call$trouble))
}

outcome <- function(call, result) {
  failed <- identical(result, NO_VALUE)
  if (!failed && grepl("^(print|summary)[.]", call$name)) result <- printed_words(call)
  names <- names(call$values)
  arguments <- lapply(seq_along(call$values), function(i) {
    name <- if (is.null(names)) "" else names[[i]]
    list(name = name, value = stored(call$values[[i]]), variable = variable_of(call, name))
  })
  list(
    finished = !failed || !is.null(call$error),
    arguments = if (!is.null(call$values)) arguments,
    model_frame = call$model_frame,
    settings = if (!is.null(call$settings)) stored(call$settings),
    state = if (!is.null(call$state) && !identical(call$state, random_state())) stored(call$state),
    mixes_models = if (isTRUE(call$mixes_models)) TRUE,
    result = if (!failed) stored(result),
    error = if (failed) call$error
  )
}

# A fault of ours must not stop the user's script.
guarded <- function(call, work) {
  tryCatch(work, error = function(e) call$trouble <- conditionMessage(e))
}

caller_of <- function(frame) do.call(parent.frame, list(), envir = frame)

at_exit <- function(frame, action, ...) {
  code <- as.call(c(action, list(...), as.call(list(quote(returnValue), NO_VALUE))))
  do.call(on.exit, list(code, add = TRUE), envir = frame)
}

is_left_out <- function(name, frame) {
  !exists(name, frame, inherits = FALSE) || eval(call("missing", as.name(name)), frame)
}

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

settings <- function() {
  found <- if (isNamespaceLoaded("pls")) asNamespace("pls")$.pls.data$options
  if (!is.numeric(found$parallel)) found$parallel <- NULL # a cluster, which changes no result
  list(pls = found, contrasts = unname(as.character(getOption("contrasts"))))
}

# Printed again under R's default options, which are those that the port prints by.
printed_words <- function(call) {
  old <- options(digits = 7, width = 80, scipen = 0, OutDec = ".", show.signif.stars = TRUE)
  on.exit(options(old))
  shown <- utils::capture.output(invisible(do.call(call$definition, call$values, quote = TRUE)))
  shown <- shown[seq_len(match("Call:", shown, length(shown) + 1) - 1)]
  scan(text = gsub("[\u2018\u2019']", "", shown), what = "", quote = "", quiet = TRUE)
}
