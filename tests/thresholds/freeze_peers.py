"""Write peers.json: the answers of dcurves and of R's cutpointr on one simulated sample."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

CUTPOINTR = """
suppressMessages(library(cutpointr))
d <- read.csv(file("stdin"))
cat(as.character(packageVersion("cutpointr")), "")
goals <- list(youden, accuracy, F1_score, cohens_kappa, prod_sens_spec, roc01)
for (i in seq_along(goals)) {
  method <- if (i == 6) minimize_metric else maximize_metric
  cat(max(cutpointr(d$risk, d$y, pos_class = 1, neg_class = 0, direction = ">=", method = method,
      metric = goals[[i]], break_ties = max, tol_metric = 1e-12)$optimal_cutpoint), "")
}
"""
GOALS = ("youden", "accuracy", "f1", "kappa", "g_mean", "closest")


def main():
    sys.modules.setdefault("lifelines", ModuleType("lifelines"))  # Only survival data needs it.
    from dcurves import dca

    generator = np.random.default_rng(4)
    risk = generator.beta(1.2, 2.5, 150).round(2).clip(0.01, 0.99)
    data = pd.DataFrame({"y": (generator.random(150) < risk).astype(int), "risk": risk})
    frozen = {**data.to_dict("list"), "thresholds": [k / 20 for k in range(1, 20)], "dcurves": []}
    for prevalence in (None, 0.1):
        table = dca(data, "y", ["risk"], frozen["thresholds"], prevalence=prevalence)
        model, everybody = (table[table.model == name] for name in ("risk", "all"))
        frozen["dcurves"].append(
            {
                "prevalence": prevalence,
                "y": model.net_benefit.tolist(),
                "treat_all": everybody.net_benefit.tolist(),
                "interventions_avoided": model.net_intervention_avoided.tolist(),
            }
        )
    printed = subprocess.check_output(["Rscript", "-e", CUTPOINTR], input=data.to_csv(), text=True)
    r_version, *cuts = printed.split()
    frozen["cutpointr"] = dict(zip(GOALS, map(float, cuts), strict=True))
    frozen["versions"] = {"dcurves": version("dcurves"), "cutpointr": r_version}
    Path(__file__).with_name("peers.json").write_text(json.dumps(frozen) + "\n")


if __name__ == "__main__":
    main()
