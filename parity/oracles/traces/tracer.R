# Notes each outermost call of the ported packages, while R runs a user's script as it always does.
#
# A watched function keeps its own frame, arguments and caller: only its body is handed to `watch`,
# as a promise. So match.call, parent.frame and missing see what they would have seen.
# Values go to files named by their checksum. traces/format.py describes what is written.

local(envir = new.env(parent = baseenv()), {
  setting <- function(name) strsplit(Sys.getenv(paste0("CLUSTRD_PARITY_", name)), " ")[[1]]
  FOLDER <- Sys.getenv("CLUSTRD_PARITY_FOLDER")
  SCRIPT <- Sys.getenv("CLUSTRD_PARITY_SCRIPT")
  PACKAGES <- setting("PACKAGES")
  FORMULA_FUNCTIONS <- c(setting("FORMULA_FUNCTIONS"), "(")
  Sys.unsetenv("CLUSTRD_PARITY_SCRIPT") # an R that the script starts is watched, but runs other code

  # These evaluate none of their arguments: they rewrite their call, and run it where they were called.
  PASSES_TO <- list(
    plsr = "mvr", pcr = "mvr", cppls = "mvr", nipals = "mvr", nipalspcr = "mvr",
    RMSEP.mvr = "MSEP.mvr", MSEP.mvr = "mvrValstats", R2.mvr = "mvrValstats",
    validationplot = c("RMSEP.mvr", "MSEP.mvr", "R2.mvr")
  )
  OF_MODEL_FRAME <- c("formula", "data", "subset", "na.action", "Y.add")
  TERM_OPERATORS <- c("~", "+", "-", "*", "/", ":", "^", "(", "%in%")
  DEEPEST_CODE <- 30 # below this, code is a long sum in a formula, which holds only names
  NO_VALUE <- new.env()

  current <- NULL # the outermost call that is running
  stage <- "" # the watched function that was entered last
  busy <- FALSE # whether all calls are now part of the current one
  count <- 0

  # Watching ---------------------------------------------------------------------------------------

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

  # Model frames -----------------------------------------------------------------------------------

  # pls evaluates data and subset by way of model.frame, and some of them twice. Evaluating them
  # once more would change a script that draws there, so they are taken as model.frame finds them.
  watch_model_frame <- function(call, frame) {
    is_fit <- !busy && stage == "mvr" && !call$is_plot
    formula <- if (!is_left_out("formula", frame)) get("formula", frame)
    data <- if (!is_left_out("data", frame)) get("data", frame)
    is_new <- is.null(call$model_frame) && !is.null(data) &&
      (identical(data, call$values$newdata) || call$name == "crossval")
    if (is_fit || is_new) at_exit(frame, keep_model_frame, call, frame, list(formula), list(data), is_fit)
    busy <<- TRUE
  }

  keep_model_frame <- function(call, frame, formula, data, is_fit, result) {
    if (identical(result, NO_VALUE)) return()
    guarded(call, {
      formula <- if (is_fit) stats::as.formula(call$frame$formula) else formula[[1]]
      call$model_frame <- describe_frame(frame, formula, data[[1]])
      if (is_fit) {
        call$model_frame$data_variable <- variable_of(call, "data")
        call$model_frame$subset_variable <- variable_of(call, "subset")
        call$model_frame$Y_add <- variable_of(call, "Y.add")
        keep_arguments(call, except = OF_MODEL_FRAME)
      }
    })
  }

  describe_frame <- function(frame, formula, data) {
    variables <- as.list(attr(frame$formula, "variables"))[-1]
    rows <- NROW(frame$variables[[1]])
    own <- if (is.list(data)) data else list()
    home <- if (is.environment(data)) data else environment(frame$formula)
    value_of <- function(name) if (name %in% names(own)) own[[name]] else get0(name, home)
    is_column <- function(name) {
      value <- value_of(name)
      name %in% c("T", "F", "pi") || (is.atomic(value) && NROW(value) == rows)
    }
    readable <- vapply(variables, function(x) is_readable(x) && all(vapply(all.vars(x), is_column, NA)), NA)
    names <- unique(unlist(lapply(variables[readable], all.vars)))
    outside <- setdiff(names, c(names(own), "T", "F", "pi"))
    computed <- frame$varnames[!readable]
    if (length(outside) || length(computed) || !is.list(data)) {
      names <- setdiff(names, setdiff(c("T", "F", "pi"), names(own)))
      names <- c(intersect(names(own), names), setdiff(names, names(own)))
      columns <- c(lapply(names, value_of), frame$variables[!readable])
      table <- as_table(columns, c(names, computed), frame$rownames, rows)
      # A dot would now take in the added columns too, unless only the response uses them.
      if (!all(readable[-1]) || !all(outside %in% all.vars(variables[[1]]))) {
        formula <- stats::formula(stats::terms(formula, data = data))
      }
      formula <- with_names(formula, variables[!readable], computed)
    } else {
      table <- data
    }
    list(
      formula = deparse1(stats::formula(formula)),
      data = stored(table),
      outside = as.list(outside),
      computed = as.list(computed),
      has_table = is.data.frame(data),
      subset = if (!is.null(frame$subset)) stored(chosen_rows(frame$subset, frame$rownames, rows)),
      na_action = na_action_name(frame$na.action),
      has_contrasts = any(vapply(frame$variables, function(x) !is.null(attr(x, "contrasts")), NA))
    )
  }

  # Whether the port's formulas can work this variable out. Other variables go as R computed them.
  is_readable <- function(x) {
    if (!is.call(x)) return(TRUE)
    head <- head_of(x)
    parts <- as.list(x)[-1]
    is_empty <- vapply(parts, identical, NA, quote(expr = ))
    chooses_columns <- identical(unname(is_empty), c(FALSE, TRUE, FALSE))
    head %in% FORMULA_FUNCTIONS && (head != "[" || chooses_columns) &&
      all(vapply(parts[!is_empty], is_readable, NA))
  }

  # The formula with a name in place of each of these variables. A sum of thousands of terms is
  # too deep for recursion, so it is taken apart in a loop.
  with_names <- function(x, expressions, names) {
    sums <- list()
    while (is.call(x) && length(x) == 3 && head_of(x) %in% c("+", "-")) {
      sums[[length(sums) + 1]] <- list(x[[1]], with_names(x[[3]], expressions, names))
      x <- x[[2]]
    }
    at <- Position(function(other) identical(other, x), expressions)
    if (!is.na(at)) {
      x <- as.name(names[[at]])
    } else if (is.call(x) && head_of(x) %in% TERM_OPERATORS) {
      for (i in seq_along(x)[-1]) x[[i]] <- with_names(x[[i]], expressions, names)
    }
    for (sum in rev(sums)) x <- as.call(list(sum[[1]], x, sum[[2]]))
    x
  }

  head_of <- function(call) sub("^(base|stats|pls)::", "", deparse1(portable(call[[1]], 1), backtick = FALSE))

  # R pairs variables by position, whatever names their elements have.
  as_table <- function(columns, names, row_names, rows) {
    columns <- lapply(columns, function(x) {
      if (is.matrix(x)) array(x, dim(x), list(NULL, colnames(x))) else unname(x)
    })
    if (length(row_names) != rows) row_names <- .set_row_names(rows)
    structure(columns, names = names, row.names = row_names, class = "data.frame")
  }

  chosen_rows <- function(subset, row_names, rows) {
    if (is.logical(subset) && length(subset) == rows) return(as.vector(subset))
    if (!is.character(subset)) return(seq_len(rows)[as.vector(unclass(subset))])
    match(subset, if (length(row_names) == rows) row_names else seq_len(rows))
  }

  na_action_name <- function(action) {
    if (is.character(action)) return(action)
    known <- c("na.omit", "na.exclude", "na.fail", "na.pass")
    is_it <- function(name) identical(action, get(name, asNamespace("stats")))
    c(Filter(is_it, known), if (is.null(action)) "na.pass" else "a function of the script")[[1]]
  }

  # Where a call stands in the script --------------------------------------------------------------

  statements <- if (nzchar(SCRIPT)) tryCatch(parse(SCRIPT, keep.source = TRUE), error = function(e) NULL)
  texts <- vapply(attr(statements, "srcref"), function(x) paste(x, collapse = "\n"), "")
  running <- 1
  if (nzchar(SCRIPT)) {
    addTaskCallback(function(...) {
      running <<- running + 1
      TRUE
    })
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
    if (running <= length(statements)) list(file = SCRIPT, line = attr(statements, "srcref")[[running]][[1]])
  }

  # R reads a script one statement at a time, and counts lines from the start of that statement.
  place_in <- function(source) {
    file <- attr(source, "srcfile")
    if (nzchar(file$filename)) {
      return(if (file.exists(file$filename)) list(file = file$filename, line = source[[1]]))
    }
    if (is.null(file$offset)) {
      text <- paste(file$lines, collapse = "\n")
      found <- Position(function(x) startsWith(trimws(text), x), utils::head(texts, running), right = TRUE)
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

  # Files ------------------------------------------------------------------------------------------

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
      x <- if (is_definition) quote(`<function>`) else as.call(lapply(unclass(x), portable, depth + 1))
    } else if (is.list(x)) {
      x <- lapply(unclass(x), portable)
    } else if (!any(nested)) {
      return(x)
    }
    if (is.name(x)) return(x)
    kept[nested] <- lapply(kept[nested], portable)
    attributes(x) <- kept[!names(kept) %in% c("srcref", "srcfile", "wholeSrcref")]
    x
  }

  recent <- list()

  stored <- function(x) {
    if (is.function(x)) x <- na_action_name(x)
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

  # Installing -------------------------------------------------------------------------------------

  hand_over <- function(package, name, generic = NULL, class = NULL) {
    space <- asNamespace(package)
    watched <- get(name, space)
    code <- body(watched)
    if (!is.function(watched) || "UseMethod" %in% all.names(code)) return()
    # Found by way of an option, so that a copy of the function also works where we do not watch.
    body(watched) <- bquote(
      getOption("clustrd.parity.watch", function(package, name, frame, body) body)(
        .(package), .(name), environment(), .(code)
      )
    )
    unlockBinding(name, space)
    assign(name, watched, space)
    lockBinding(name, space)
    if (!is.null(generic)) registerS3method(generic, class, watched, space)
  }

  install <- function(package, ...) {
    methods <- getNamespaceInfo(package, "S3methods")
    methods <- methods[methods[, 1] != "makepredictcall", , drop = FALSE]
    for (name in setdiff(getNamespaceExports(package), methods[, 3])) hand_over(package, name)
    for (i in seq_len(nrow(methods))) hand_over(package, methods[i, 3], methods[i, 1], methods[i, 2])
    if (package == "pls" && !"clustrd.parity.watch" %in% as.character(body(stats::model.frame.default)[[1]])) {
      hand_over("stats", "model.frame.default", "model.frame", "default")
    }
    versions <- list(R = as.character(getRversion()), BLAS = basename(extSoftVersion()[["BLAS"]]), LAPACK = La_version())
    versions[[package]] <- utils::packageDescription(package)$Version
    write_line(list(versions = versions))
  }

  options(clustrd.parity.watch = watch, keep.source = TRUE)
  for (package in PACKAGES) setHook(packageEvent(package, "onLoad"), install)
})
