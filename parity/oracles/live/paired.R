# A call of a function that a user has paired. It leaves R as it was, since all calls share one R.

run_paired <- function(step, arguments, values, tell_names) {
  home <- globalenv()
  restore <- keep_session()
  on.exit(restore())
  stream <- get0(".Random.seed", home, inherits = FALSE)
  options(device = function(...) grDevices::pdf(NULL))
  if (nzchar(step$package)) suppressMessages(library(step$package, character.only = TRUE))
  defined <- new.env(parent = home)
  if (nzchar(step$source)) read_source(step$source, defined)
  # What the file itself drew must not move a stream that earlier calls began.
  if (!is.null(step$seed)) set.seed(step$seed)
  else if (is.null(stream)) set.seed(1)
  else assign(".Random.seed", stream, home)

  f <- find_function(step, defined)
  head <- if (step$is_code) "paired" else step$head
  scope <- list2env(values, parent = defined)
  assign(head, f, scope)
  given <- names(arguments)
  names(arguments) <- vapply(as.character(given), spelt, "", f, head, defined, USE.NAMES = FALSE)
  tell_names(names(arguments))
  call <- as.call(c(as.name(head), arguments))
  if (!is.primitive(f)) {
    tryCatch(match.call(f, call), error = function(e) {
      refuse(
        "R's function cannot take this call: ", conditionMessage(e), ". Its arguments are (",
        toString(names(formals(f))), "). Rename or drop one with parity.port's arguments=."
      )
    })
  }
  quietly(eval(call, scope))
}

detach_all_but <- function(attached) {
  for (name in setdiff(search(), attached)) {
    suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
  }
}

keep_session <- function() {
  attached <- search()
  loaded <- loadedNamespaces()
  settings <- options()
  folder <- getwd()
  sinks <- sink.number()
  function() {
    while (sink.number() > sinks) sink()
    grDevices::graphics.off()
    setwd(folder)
    detach_all_but(attached)
    # A package that was loaded just now needs the options that it has set.
    added <- if (all(loadedNamespaces() %in% loaded)) setdiff(names(options()), names(settings))
    options(c(settings, setNames(vector("list", length(added)), added)))
  }
}

read_source <- function(file, defined) {
  setwd(dirname(file))
  tryCatch(
    quietly(source(file, local = defined, encoding = "UTF-8")),
    error = function(e) refuse("R cannot run ", basename(file), ": ", conditionMessage(e))
  )
}

find_function <- function(step, defined) {
  name <- step$head
  if (step$is_code) {
    code <- tryCatch(str2lang(name), error = function(e) {
      refuse("R cannot read the code in r=: ", conditionMessage(e))
    })
    return(eval(code, defined))
  }
  # A namesake from elsewhere must not stand in, unless it is the generic of a method here.
  if (nzchar(step$source)) {
    place <- basename(step$source)
    known <- c(ls(defined, all.names = TRUE), ls(globalenv()))
    is_here <- name %in% known || any(startsWith(known, paste0(name, "."))) &&
      is_generic(get0(name, defined, "function"))
    f <- get0(name, defined, "function")
  } else if (nzchar(step$package)) {
    place <- paste("R's package", step$package)
    space <- asNamespace(step$package)
    generics <- if (step$package != "base") getNamespaceInfo(space, "S3methods")[, 1]
    is_here <- name %in% c(names(space), getNamespaceExports(space), generics)
    f <- get0(name, space, "function")
  } else {
    place <- "R without package= or source="
    is_here <- TRUE
    defaults <- intersect(c(getOption("defaultPackages"), "base"), .packages())
    found <- lapply(paste0("package:", defaults), function(package) {
      get0(name, as.environment(package), "function", inherits = FALSE)
    })
    f <- Find(is.function, found)
  }
  if (!is_here || is.null(f)) refuse(place, " has no function ", name, ". Check r=.")
  f
}

is_generic <- function(f) is.primitive(f) || is.function(f) && "UseMethod" %in% all.names(body(f))

# Python cannot write na.rm, and R would let na_rm vanish in the dots of a generic.
spelt <- function(name, f, head, defined) {
  if (!grepl("_", name, fixed = TRUE)) return(name)
  functions <- list(f)
  if (is_generic(f)) {
    top <- if (is.primitive(f)) baseenv() else topenv(environment(f))
    for (place in c(defined, top, top[[".__S3MethodsTable__."]])) {
      methods <- names(place)[startsWith(names(place), paste0(head, "."))]
      functions <- c(functions, Filter(is.function, mget(methods, place)))
    }
  }
  known <- unlist(lapply(functions, function(f) names(as.list(args(f)))))
  fits <- c(known[known == name], known[chartr(".", "_", known) == name])
  c(fits, known[paste0(known, "_") == name], name)[[1]]
}

# Nothing of a result may drop out of sight. What has no values stands as text.
as_data <- function(x) {
  if (is.null(x)) return(NULL)
  if (is.function(x) || is.language(x)) return("<R code>")
  if (typeof(x) == "S4") return(as_data(attributes(x)[names(attributes(x)) != "class"]))
  if (is.complex(x)) return(as_data(list(Re = Re(x), Im = Im(x))))
  if (is.raw(x)) return(as.integer(x))
  if (!is.atomic(x) && !is.list(x)) return(paste0("<R ", typeof(x), ">"))
  if (inherits(x, c("Date", "POSIXt"))) return(as.character(x))
  if (is.pairlist(x)) x <- as.list(x)
  kept <- attributes(x)
  if (is.list(x)) {
    if (!length(x)) return(numeric())
    x <- lapply(unclass(x), as_data)
    if (!is.null(kept$names) && is.null(kept$row.names)) {
      named <- nzchar(kept$names)
      kept$names[named] <- make.unique(chartr(".", "_", kept$names[named]), "_")
    } else if (!is.null(kept$names)) {
      kept$names <- make.unique(kept$names, "_")
    }
  }
  others <- setdiff(names(kept), c("names", "dim", "dimnames", "levels", "class", "row.names"))
  kept[others] <- lapply(kept[others], as_data)
  attributes(x) <- kept
  x
}
