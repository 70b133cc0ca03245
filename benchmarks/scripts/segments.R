# A segmentation: choose the numbers of clusters and dimensions, fit, and check the stability.
library(clustrd)
tuned <- tuneclus(quakes[1:300, ], 3:5, 2:3, method = "RKM", nstart = 10, seed = 1)
fit <- cluspca(quakes[1:300, ], tuned$nclusbest, tuned$ndimbest, rotation = "varimax", seed = 1)
cars <- data.frame(lapply(mtcars[c("cyl", "vs", "am", "gear", "carb")], factor))
kinds <- clusmca(cars, 3, 2, seed = 1)
stable <- local_bootclus(USArrests, 3, 2, method = "RKM", nboot = 5, nstart = 10, seed = 1)
