# Held-out scores of gstat's automatic fit, as CSV, for each NAME_train.csv and NAME_test.csv in a folder.
suppressMessages(library(gstat))
folder <- commandArgs(trailingOnly = TRUE)[1]
cat("name,rmse,coverage\n")
for (file in list.files(folder, "_train.csv$")) {
  name <- sub("_train.csv", "", file)
  train <- read.csv(file.path(folder, file))
  test <- read.csv(file.path(folder, paste0(name, "_test.csv")))
  scores <- c(NA, NA)
  try(capture.output(suppressWarnings({
    model <- fit.variogram(variogram(value ~ 1, ~ x + y, train), vgm(c("Sph", "Exp", "Mat")), fit.kappa = TRUE)
    kriged <- krige(value ~ 1, ~ x + y, train, test, model, debug.level = 0)
    error <- kriged$var1.pred - test$value
    scores <- c(sqrt(mean(error^2)), mean(abs(error) <= qnorm(0.95) * sqrt(kriged$var1.var)))
  })), silent = TRUE)
  cat(name, scores, sep = ",")
  cat("\n")
}
