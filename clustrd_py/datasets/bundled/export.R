# Writes the bundled data sets from R's own copies, bit for bit. Run it in this folder.
for (name in c("iris", "USArrests", "mtcars", "quakes")) {
  saveRDS(getExportedValue("datasets", name), paste0(name, ".rds"))
}
