# Prints the seconds that cutpointr takes for 200 validation resamples, and their mean Youden index.
suppressMessages(library(cutpointr))
rows <- read.csv(commandArgs(trailingOnly = TRUE)[1])
set.seed(1)
seconds <- system.time(
  fit <- cutpointr(rows, s, y, pos_class = 1, direction = ">=", metric = youden,
                   boot_runs = 200, silent = TRUE)
)[["elapsed"]]
cat(seconds, mean(fit$boot[[1]]$youden_oob))
