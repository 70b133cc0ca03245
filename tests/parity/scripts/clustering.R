# For test_trace.py, where R may lack clustrd. After a change, record it again, in this folder:
# clustrd-parity trace clustering.R --record clustering
library(clustrd)
set.seed(3)
arrests <- USArrests[sample(50, 20), ]
cars <- data.frame(lapply(mtcars[c("cyl", "vs", "gear", "carb")], factor))

segments <- cluspca(as.matrix(arrests), 3, 2, rotation = "varimax", nstart = 3)
refined <- cluspca(arrests, 3, 2, method = "FKM", smartStart = segments$cluster, seed = 1)
tandem <- cluspca(arrests, 4, 2, alpha = 1, nstart = 5, seed = 2)
kinds <- lapply(c("clusCA", "iFCB"), function(method) clusmca(cars, 3, 2, method, nstart = 2))
mixed <- cluspcamix(cbind(cars[1:2], mtcars[c("mpg", "wt")]), 3, 2, nstart = 2)
tuned <- tuneclus(arrests, 3:4, 2, method = "RKM", nstart = 2, seed = 4)
stable <- local_bootclus(arrests, 3, 2, method = "RKM", nboot = 2, nstart = 2, seed = 5)
summary(segments)
