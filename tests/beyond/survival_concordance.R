# Freezes survival::concordance on simulated data. Run from this folder:
#   Rscript survival_concordance.R > survival_concordance.json
library(survival)
set.seed(1)

numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ","), "]")

frozen <- function(name, y, x, weight = rep(1, length(y)), cluster = seq_along(y)) {
  fit <- concordance(y ~ x, weights = weight, cluster = cluster)
  sprintf(
    '"%s": {\n"y": %s,\n"x": %s,\n"weight": %s,\n"cluster": %s,\n"concordance": %.17g, "variance": %.17g}',
    name, numbers(y), numbers(x), numbers(weight), numbers(cluster), fit$concordance, fit$var
  )
}

y <- round(rnorm(60), 4)
x <- round(y + rnorm(60), 4)
cases <- c(
  frozen("continuous", y, x),
  frozen("tied", round(y), round(x)),
  frozen("binary", as.numeric(y > 0.5), round(x, 1)),
  frozen("weighted", round(y, 1), round(x, 1), weight = round(runif(60, 0.2, 3), 2)),
  frozen("clustered", round(y, 1), round(x, 1), cluster = rep(1:15, each = 4))
)
cat("{", paste(cases, collapse = ",\n"), "}\n", sep = "")
