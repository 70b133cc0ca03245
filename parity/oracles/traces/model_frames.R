# What a formula's variables were, as R's model.frame found them.

OF_MODEL_FRAME <- c("formula", "data", "subset", "na.action", "Y.add")
TERM_OPERATORS <- c("~", "+", "-", "*", "/", ":", "^", "(", "%in%")

# pls evaluates data and subset by way of model.frame, and some of them twice. Evaluating them
# once more would change a script that draws there, so they are taken as model.frame finds them.
watch_model_frame <- function(call, frame) {
  at <- depth_of(frame)
  # An argument of the fit may have a model frame of its own. mvr's is the call that it names mf.
  is_fit <- !busy && stage == "mvr" && is.call(call$frame$mf) &&
    identical(as.list(sys.call(at))[-1], as.list(call$frame$mf)[-1])
  formula <- if (!is_left_out("formula", frame)) as_the_script(get("formula", frame))
  data <- if (!is_left_out("data", frame)) as_the_script(get("data", frame))
  is_new <- is.null(call$model_frame) && !is.null(data) &&
    (identical(data, call$values$newdata) || (busy && call$name == "crossval"))
  if (is_fit || is_new) {
    at_exit(frame, keep_model_frame, call, frame, list(formula), list(data), is_fit)
  }
  # The variables and the subset are the script's own code.
  list2env(list(busy = FALSE, stage = "", formula_at = at), parent.env(environment()))
}

# Whether a formula applies this transform itself, as the port's formulas do.
is_in_formula <- function(name, frame) {
  if (!formula_at || !grepl("msc|stdize", name)) return(FALSE)
  caller <- caller_of(frame)
  is_function <- function(at) identical(sys.frame(at), caller) && !is.primitive(sys.function(at))
  !any(vapply(seq(formula_at, depth_of(frame)), is_function, NA))
}

keep_model_frame <- function(call, frame, formula, data, is_fit, result) {
  if (identical(result, NO_VALUE)) return()
  guarded(call, {
    formula <- if (is_fit) stats::as.formula(call$frame$formula) else formula[[1]]
    call$model_frame <- describe_frame(frame, formula, data[[1]])
    if (any(vapply(frame$variables, function(x) anyNA(levels(x)), NA))) {
      doubt(call, "A factor has NA as a level, which pandas calls <NA>.")
    }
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
  uses_columns <- function(x) all(vapply(all.vars(x), is_column, NA))
  readable <- vapply(variables, function(x) is_readable(x, home) && uses_columns(x), NA)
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
is_readable <- function(x, home) {
  if (!is.call(x)) return(TRUE)
  head <- head_of(x)
  if (head == "offset") return(TRUE) # for the port to refuse, as it is no predictor
  # The script may have a function of its own under one of R's names.
  usual <- get0(head, asNamespace(if (head %in% c("msc", "stdize")) "pls" else "stats"))
  if (is.name(x[[1]]) && !identical(get0(head, home, "function"), usual)) return(FALSE)
  parts <- as.list(x)[-1]
  is_empty <- vapply(parts, identical, NA, quote(expr = ))
  chooses_columns <- identical(unname(is_empty), c(FALSE, TRUE, FALSE))
  head %in% FORMULA_FUNCTIONS && (head != "[" || chooses_columns) &&
    all(vapply(parts[!is_empty], is_readable, NA, home))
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

head_of <- function(call) {
  sub("^(base|stats|pls)::", "", deparse1(portable(call[[1]], 1), backtick = FALSE))
}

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
