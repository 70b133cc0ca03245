# Notes each outermost call of the ported packages, while R runs a user's script as it always does.
#
# A watched function keeps its own frame, arguments and caller: only its body is handed to `watch`,
# as a promise. So match.call, parent.frame and missing see what they would have seen.

local(envir = new.env(parent = baseenv()), {
  setting <- function(name) strsplit(Sys.getenv(paste0("CLUSTRD_PARITY_", name)), " ")[[1]]
  FOLDER <- Sys.getenv("CLUSTRD_PARITY_FOLDER")
  SCRIPT <- Sys.getenv("CLUSTRD_PARITY_SCRIPT")
  FUNCTIONS <- setting("FUNCTIONS")
  PACKAGES <- unique(sub("::.*", "", FUNCTIONS))
  FORMULA_FUNCTIONS <- c(setting("FORMULA_FUNCTIONS"), "(")
  Sys.unsetenv("CLUSTRD_PARITY_SCRIPT") # an R that the script starts runs other code

  for (part in c("calls.R", "arguments.R", "model_frames.R", "places.R", "files.R")) {
    sys.source(file.path(dirname(Sys.getenv("R_TESTS")), part), environment(), keep.source = FALSE)
  }

  is_watched <- function(code) is.call(code) && "clustrd.parity.watch" %in% as.character(code[[1]])

  hand_over <- function(package, name, generic = NULL, class = NULL) {
    listed <- paste0(package, "::", c("*", gsub(".", "_", name, fixed = TRUE)))
    if (package != "stats" && !any(listed %in% FUNCTIONS)) return()
    space <- asNamespace(package)
    watched <- get(name, space)
    code <- body(watched)
    # A generic has its methods watched. model.frame.default stays watched if pls is reloaded.
    if ("UseMethod" %in% all.names(code) || is_watched(code)) return()
    # Found by way of an option, so that a copy of the function also works where we do not watch.
    body(watched) <- bquote(
      getOption("clustrd.parity.watch", function(package, name, frame, body) body)(
        .(package), .(name), environment(), .(code)
      )
    )
    unlockBinding(name, space)
    assign(name, watched, space)
    lockBinding(name, space)
    if (is.null(generic)) return()
    # In .Rprofile, R's own packages are not yet attached.
    has_generic <- function(owner) exists(generic, asNamespace(owner), inherits = FALSE)
    owner <- Find(has_generic, c(package, "base", "stats", "graphics", "utils"))
    registerS3method(generic, class, watched, asNamespace(owner))
  }

  install <- function(package) {
    methods <- getNamespaceInfo(package, "S3methods")
    methods <- methods[methods[, 1] != "makepredictcall", , drop = FALSE]
    for (name in setdiff(getNamespaceExports(package), methods[, 3])) hand_over(package, name)
    for (i in seq_len(nrow(methods))) {
      hand_over(package, methods[i, 3], methods[i, 1], methods[i, 2])
    }
    if (package == "pls") hand_over("stats", "model.frame.default", "model.frame", "default")
    blas <- basename(extSoftVersion()[["BLAS"]])
    versions <- list(R = as.character(getRversion()), BLAS = blas, LAPACK = La_version())
    versions[[package]] <- utils::packageDescription(package)$Version
    write_line(list(versions = versions))
  }

  options(clustrd.parity.watch = watch, keep.source = TRUE)
  unwatched <- function(...) write_line(list(unwatched = paste0(...)))
  for (package in PACKAGES) {
    setHook(packageEvent(package, "onLoad"), function(name, ...) {
      failed <- function(e) unwatched(name, " could not be watched: ", conditionMessage(e))
      tryCatch(install(name), error = failed)
    })
  }
  setHook(packageEvent("callr", "onLoad"), function(...) {
    unwatched("The script uses callr, whose R processes cannot be watched.")
  })
})
