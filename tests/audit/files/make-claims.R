# Writes claims.rds here: genuine fits, and edits of them that a defect of R or the call could hide.
suppressMessages({library(pls); library(clustrd); library(MASS)})
genuine <- edited <- list()
keep <- function(name, code) {
  set.seed(1)
  capture.output(fit <- suppressWarnings(code))
  if (inherits(fit, "mvr")) fit$fit.time <- 0
  genuine[[name]] <<- fit
}
edit <- function(name, of, code) {
  f <- genuine[[of]]
  eval(substitute(code))
  edited[[name]] <<- f
}
cars <- Cars93[1:50, c("Price", "Type", "Cylinders", "Horsepower", "Weight")]
cantons <- swiss[1:20, 1:4]
air <- transform(airquality[1:24, c(1, 3, 4)], day = as.Date("1973-05-01") + (0:23)^2)

# Components of rounding error: a level without rows, a level with one, and an orthogonal design.
keep("no vans", plsr(Price ~ Type + Horsepower + Weight, data = cars, subset = Type != "Van", validation = "CV"))
keep("rare level", pcr(Price ~ Cylinders + Weight, data = droplevels(cars[-(2:25), ]), validation = "LOO"))
copies <- split(1:24, rep(1:3, each = 8))
design <- cbind(expand.grid(a = c(-.7, .7), b = c(-.7, .7), c = c(-.7, .7), copy = 1:3)[1:3], yield = npk$yield)
keep("orthogonal", plsr(yield ~ ., 2, data = design, validation = "CV", segments = copies))
errors_times <- function(f, factor) {
  y <- f$model[[1]]
  f$validation$pred[, , f$ncomp] <- y + (f$validation$pred[, , f$ncomp] - y) * factor
  f$validation$PRESS[f$ncomp] <- f$validation$PRESS[f$ncomp] * factor^2
  f
}
edit("errors cut", "no vans", f <- errors_times(f, 0.1))
edit("errors trimmed", "no vans", f <- errors_times(f, 0.95))
edit("errors raised", "no vans", f <- errors_times(f, 2))
edit("kernel moved", "orthogonal", f <- errors_times(f, 2))
keep("simpls", plsr(Murder ~ ., data = as.data.frame(state.x77)[1:25, ], method = "simpls"))
edit("one coefficient", "simpls", f$coefficients[3, , 7] <- f$coefficients[3, , 7] * 1.005)

keep("tuned", tuneclus(cantons, 3:4, 2, nstart = 1, seed = 1))
with_best <- function(f, value) {
  cells <- as.numeric(as.character(f$critgrid[[1]]))
  f$critgrid[[1]] <- factor(replace(cells, which.max(cells), value))
  f$critbest <- value
  f
}
edit("silhouette doubled", "tuned", f <- with_best(f, 0.95))
edit("silhouette nudged", "tuned", f <- with_best(f, round(f$critbest + 0.003, 3)))
keep("refitted", {
  repeat {  # until the fit returned is not the one scored
    fit <- tuneclus(cantons, 3:4, 2, nstart = 1)
    if (abs(weighted.mean(fit$cluasw, fit$clusobjbest$size) - fit$critbest) > 0.02) break
  }
  fit
})
keep("MCAk", clusmca(na.omit(survey)[, c(1, 4, 5, 7, 8, 9)], 3, 2, method = "MCAk", nstart = 3, seed = 1))
edit("categories swapped", "MCAk", f$attcoord[1:2, ] <- f$attcoord[2:1, ])
with_categories <- function(f, new) {  # and the criterion that follows from them
  sums <- do.call(rbind, lapply(f$odata, function(x) rowsum(f$obscoord, x)))
  f$criterion <- f$criterion - 0.5 * sum(sums * (new - f$attcoord))
  f$attcoord[] <- new
  f
}
edit("swapped with criterion", "MCAk", f <- with_categories(f, f$attcoord[c(2, 1, 3:nrow(f$attcoord)), ]))

keep("plain", plsr(Fertility ~ ., 2, data = cantons, validation = "CV", segments = 5))
keep("curved", pcr(Ozone ~ poly(Temp, degree = 2) + scale(Wind), 2, data = air))
edit("formula", "plain", f$call$formula <- quote(Fertility ~ Education))
edit("response", "plain", f$call$formula <- quote(log(Fertility) ~ .))
edit("scale", "plain", f$call$scale <- TRUE)
edit("center", "plain", f$call$center <- FALSE)
edit("ncomp", "plain", f$call$ncomp <- 3)
edit("method", "plain", f$call$method <- "simpls")
edit("function", "plain", f$call[[1]] <- quote(pcr))
edit("validation method", "plain", f$validation$method <- "LOO")
edit("segment type", "plain", attr(f$validation$segments, "type") <- "leave-one-out")
edit("called LOO", "plain", f$call$validation <- "LOO")
edit("logged", "plain", attr(f$terms, "predvars")[[3]] <- quote(log(Agriculture)))
edit("polynomial", "curved", attr(f$terms, "predvars")[[3]]$coefs$alpha <- c(60, 60))
edit("both centres", "curved", {
  attr(f$terms, "predvars")[[4]]$center <- 0
  attr(f$model, "terms") <- f$terms
})

# Calls that differ from the fit, or seem to, with no edit.
keep("updated", update(genuine$plain, . ~ . - Education + log(Education), scale = TRUE))
keep("crossval", crossval(plsr(Fertility ~ ., 2, data = cantons, validation = "LOO"), segments = 4))
passing <- function(...) plsr(...)
scaled <- TRUE
keep("dots", passing(Fertility ~ .^2, 1 + 1, data = cantons, scale = scaled, method = "simp"))
model <- Fertility ~ Education * Agriculture - 1
keep("variables", plsr(model, data = cantons, scale = scaled))
scaled <- FALSE
keep("lowered", plsr(Fertility ~ ., 3, data = cantons[1:5, ], validation = "CV", segments = 2))
keep("replicates", plsr(Fertility ~ ., 2, data = cantons, validation = "CV", segments = cvsegments(20, 10, nrep = 2)))
keep("added", cppls(Fertility ~ poly(Agriculture, 2) * Education, 2, Y.add = Examination, data = cantons))
keep("dot removed", plsr(Fertility ~ Education * Agriculture + log(Education) - ., data = cantons))
keep("own scale", mvr(Fertility ~ splines::bs(Education, 3) + offset(Agriculture), 2, data = cantons, scale = c(1, 2, 3)))

keep("Date", plsr(Ozone ~ Wind + day, data = air))
keep("POSIXct", plsr(Ozone ~ Wind + day, 1, data = transform(air, day = as.POSIXct(day) + 30)))
keep("difftime", plsr(Ozone ~ Wind + day, data = transform(air, day = difftime(day, day[1], units = "weeks"))))
keep("part of a day", plsr(Ozone ~ Wind + day, data = transform(air, day = day + Wind / 25)))
edit("date moved", "Date", f$model$day[3] <- f$model$day[3] + 4)
saveRDS(list(genuine = genuine, edited = edited), "claims.rds", compress = "xz")
