# Writes proc.json: simulated data, and what pROC says about it.
# Run it in this folder with `Rscript freeze_proc.R`. The tests need only the JSON file.
suppressMessages(library(pROC))
set.seed(20240607)

simulate <- function(positives, negatives, shift, shape) {
  y <- sample(rep(c(1, 0), c(positives, negatives)))
  shared <- rnorm(length(y))
  score <- function(shift) shape(0.7 * shared + 0.7 * rnorm(length(y)) + shift * y)
  list(y = y, a = score(shift), b = score(0.7 * shift))
}
untied <- function(x) round(x, 6)
data <- list(
  normal = simulate(40, 60, 1.3, untied),
  small = simulate(9, 12, 1, untied),
  skewed = simulate(15, 85, 1.8, function(x) untied(exp(x))),
  rounded = simulate(60, 45, 1, function(x) round(x, 1)),
  five_levels = simulate(55, 70, 1.2, function(x) findInterval(x, c(-0.5, 0.2, 0.9, 1.6))),
  reversed = simulate(25, 30, -0.5, function(x) round(2 * x))
)

curve_of <- function(set, score) roc(set$y, set[[score]], levels = c(0, 1), direction = "<")
test_of <- function(...) with(roc.test(...), c(statistic, p.value))
partial <- function(curve, span, focus, correct) {
  area <- auc(curve, partial.auc = span, partial.auc.focus = focus, partial.auc.correct = correct,
              allow.invalid.partial.auc.correct = TRUE)
  as.numeric(area)
}

results <- function(set) {
  a <- curve_of(set, "a")
  b <- curve_of(set, "b")
  other <- curve_of(data$normal, "b")
  whole <- function(...) test_of(..., method = "venkatraman", boot.n = 1000, progress = "none")
  c(set, list(
    auc = auc(a), variance = var(a), interval = ci.auc(a)[c(1, 3)],
    interval_90 = ci.auc(a, conf.level = 0.9)[c(1, 3)],
    paired = test_of(a, b, paired = TRUE), paired_interval = roc.test(a, b)$conf.int,
    paired_greater = test_of(a, b, alternative = "greater"),
    unpaired = test_of(a, other, paired = FALSE),
    unpaired_less = test_of(a, other, paired = FALSE, alternative = "less"),
    fpr_0_20 = c(partial(a, c(1, 0.8), "sp", FALSE), partial(a, c(1, 0.8), "sp", TRUE)),
    fpr_13_47 = c(partial(a, c(0.87, 0.53), "sp", FALSE), partial(a, c(0.87, 0.53), "sp", TRUE)),
    tpr_90_100 = c(partial(a, c(1, 0.9), "se", FALSE), partial(a, c(1, 0.9), "se", TRUE)),
    tpr_35_80 = c(partial(a, c(0.8, 0.35), "se", FALSE), partial(a, c(0.8, 0.35), "se", TRUE)),
    binormal = auc(smooth(a, method = "binormal")),
    venkatraman_paired = whole(a, b, paired = TRUE),
    venkatraman_unpaired = whole(a, other, paired = FALSE)
  ))
}

plans <- expand.grid(auc = c(0.62, 0.73, 0.9), kappa = c(1, 3))
power <- with(plans, list(
  auc = auc, ratio = kappa,
  positives = mapply(function(a, k) power.roc.test(auc = a, kappa = k, power = 0.9)$ncases, auc, kappa),
  power_of_20 = mapply(function(a, k) power.roc.test(auc = a, ncases = 20, ncontrols = 20 * k)$power, auc, kappa),
  one_sided = mapply(function(a, k) {
    power.roc.test(auc = a, ncases = 20, ncontrols = 20 * k, alternative = "one.sided")$power
  }, auc, kappa)
))

json <- function(x, indent = "") {
  if (!is.list(x)) return(paste0("[", paste(sprintf("%.15g", as.numeric(x)), collapse = ", "), "]"))
  inner <- paste0(indent, " ")
  entries <- paste0(inner, '"', names(x), '": ', sapply(x, json, inner), collapse = ",\n")
  paste0("{\n", entries, "\n", indent, "}")
}
writeLines(json(list(data = suppressWarnings(lapply(data, results)), power = power)), "proc.json")
