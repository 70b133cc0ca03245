# Writes subsets.RData: a table, a subset that keeps its row numbers, and fits that dropped rows.
library(pls)
air <- airquality
early <- subset(na.omit(air), Month < 9)
fit <- plsr(Ozone ~ Wind + Temp, 2, data = air)
hot <- drop(coef(plsr(Ozone ~ Wind + Temp, 2, data = early, subset = Temp > 80)))
bare <- local({
  flowers <- iris
  fit <- plsr(Sepal.Length ~ Species + Petal.Width, 2, data = flowers, model = FALSE)
  rm(flowers)
  fit
})
save(air, early, fit, hot, bare, file = "subsets.RData", compress = "xz")
