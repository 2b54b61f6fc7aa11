"""The sources of measures and methods. docs/references.md lists the same."""

import re

REFERENCES: dict[str, str] = {
    "Austin and Steyerberg 2019": (
        "Austin PC, Steyerberg EW (2019). The Integrated Calibration Index (ICI) and related "
        "metrics for quantifying the calibration of logistic regression models. Statistics in "
        "Medicine 38, 4051-4065."
    ),
    "Benjamini, Hechtlinger and Stark 2019": (
        "Benjamini Y, Hechtlinger Y, Stark PB (2019). Confidence intervals for selected "
        "parameters. arXiv:1906.00505."
    ),
    "Blanche, Dartigues and Jacqmin-Gadda 2013": (
        "Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). Estimating and comparing time-dependent "
        "areas under receiver operating characteristic curves for censored event times with "
        "competing risks. Statistics in Medicine 32, 5381-5397."
    ),
    "Boyd, Eng and Page 2013": (
        "Boyd K, Eng KH, Page CD (2013). Area under the precision-recall curve: point estimates "
        "and confidence intervals. Machine Learning and Knowledge Discovery in Databases, 451-466."
    ),
    "Brier 1950": (
        "Brier GW (1950). Verification of forecasts expressed in terms of probability. Monthly "
        "Weather Review 78, 1-3."
    ),
    "Buderer 1996": (
        "Buderer NMF (1996). Statistical methodology: I. Incorporating the prevalence of disease "
        "into the sample size calculation for sensitivity and specificity. Academic Emergency "
        "Medicine 3, 895-900."
    ),
    "Cameron, Gelbach and Miller 2011": (
        "Cameron AC, Gelbach JB, Miller DL (2011). Robust inference with multiway clustering. "
        "Journal of Business & Economic Statistics 29, 238-249."
    ),
    "Cleveland 1979": (
        "Cleveland WS (1979). Robust locally weighted regression and smoothing scatterplots. "
        "Journal of the American Statistical Association 74, 829-836."
    ),
    "Clopper and Pearson 1934": (
        "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in "
        "the case of the binomial. Biometrika 26, 404-413."
    ),
    "Cochran 1954": (
        "Cochran WG (1954). The combination of estimates from different experiments. Biometrics "
        "10, 101-129."
    ),
    "Cochran 1977": ("Cochran WG (1977). Sampling Techniques, 3rd edition. Wiley."),
    "Cohen 1960": (
        "Cohen J (1960). A coefficient of agreement for nominal scales. Educational and "
        "Psychological Measurement 20, 37-46."
    ),
    "Cox 1958": (
        "Cox DR (1958). Two further applications of a model for binary regression. Biometrika 45, "
        "562-565."
    ),
    "Debray et al. 2017": (
        "Debray TPA, Damen JAAG, Snell KIE, et al. (2017). A guide to systematic review and "
        "meta-analysis of prediction model performance. BMJ 356, i6460."
    ),
    "DeLong et al. 1988": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more "
        "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
        "44, 837-845."
    ),
    "Demler et al. 2012": (
        "Demler OV, Pencina MJ, D'Agostino RB (2012). Misuse of DeLong test to compare AUCs for "
        "nested models. Statistics in Medicine 31, 2577-2587."
    ),
    "Dorfman and Alf 1969": (
        "Dorfman DD, Alf E (1969). Maximum-likelihood estimation of parameters of signal-detection "
        "theory and determination of confidence intervals: rating-method data. Journal of "
        "Mathematical Psychology 6, 487-496."
    ),
    "Drummond and Holte 2006": (
        "Drummond C, Holte RC (2006). Cost curves: an improved method for visualizing classifier "
        "performance. Machine Learning 65, 95-130."
    ),
    "Efron 1979": (
        "Efron B (1979). Bootstrap methods: another look at the jackknife. Annals of Statistics 7, "
        "1-26."
    ),
    "Efron 1987": (
        "Efron B (1987). Better bootstrap confidence intervals. Journal of the American "
        "Statistical Association 82, 171-185."
    ),
    "El-Yaniv and Wiener 2010": (
        "El-Yaniv R, Wiener Y (2010). On the foundations of noise-free selective classification. "
        "Journal of Machine Learning Research 11, 1605-1641."
    ),
    "Fawcett and Niculescu-Mizil 2007": (
        "Fawcett T, Niculescu-Mizil A (2007). PAV and the ROC convex hull. Machine Learning 68, "
        "97-106."
    ),
    "Fay and Feuer 1997": (
        "Fay MP, Feuer EJ (1997). Confidence intervals for directly standardized rates: a method "
        "based on the gamma distribution. Statistics in Medicine 16, 791-801."
    ),
    "Firth 1993": (
        "Firth D (1993). Bias reduction of maximum likelihood estimates. Biometrika 80, 27-38."
    ),
    "Flahault, Cadilhac and Thomas 2005": (
        "Flahault A, Cadilhac M, Thomas G (2005). Sample size calculation should be performed for "
        "design accuracy in diagnostic test studies. Journal of Clinical Epidemiology 58, 859-862."
    ),
    "Geifman, Uziel and El-Yaniv 2019": (
        "Geifman Y, Uziel G, El-Yaniv R (2019). Bias-reduced uncertainty estimation for deep "
        "neural classifiers. International Conference on Learning Representations."
    ),
    "Gneiting and Walz 2022": (
        "Gneiting T, Walz EM (2022). Receiver operating characteristic (ROC) movies, universal ROC "
        "(UROC) curves, and coefficient of predictive ability (CPA). Machine Learning 111, "
        "2769-2797."
    ),
    "Good 1952": (
        "Good IJ (1952). Rational decisions. Journal of the Royal Statistical Society, Series B "
        "14, 107-114."
    ),
    "Gorodkin 2004": (
        "Gorodkin J (2004). Comparing two K-category assignments by a K-category correlation "
        "coefficient. Computational Biology and Chemistry 28, 367-374."
    ),
    "Guo et al. 2017": (
        "Guo C, Pleiss G, Sun Y, Weinberger KQ (2017). On calibration of modern neural networks. "
        "International Conference on Machine Learning, 1321-1330."
    ),
    "Hampel 1974": (
        "Hampel FR (1974). The influence curve and its role in robust estimation. Journal of the "
        "American Statistical Association 69, 383-393."
    ),
    "Hand and Till 2001": (
        "Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for "
        "multiple class classification problems. Machine Learning 45, 171-186."
    ),
    "Hanley 1988": (
        "Hanley JA (1988). The robustness of the 'binormal' assumptions used in fitting ROC "
        "curves. Medical Decision Making 8, 197-203."
    ),
    "Hanley and McNeil 1982": (
        "Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating "
        "characteristic (ROC) curve. Radiology 143, 29-36."
    ),
    "Harrell et al. 1982": (
        "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating the yield of "
        "medical tests. JAMA 247, 2543-2546."
    ),
    "Harrell, Lee and Mark 1996": (
        "Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing "
        "models, evaluating assumptions and adequacy, and measuring and reducing errors. "
        "Statistics in Medicine 15, 361-387."
    ),
    "Hartung and Knapp 2001": (
        "Hartung J, Knapp G (2001). On tests of the overall treatment effect in meta-analysis with "
        "normally distributed responses. Statistics in Medicine 20, 1771-1782."
    ),
    "Hauck and Donner 1977": (
        "Hauck WW, Donner A (1977). Wald's test as applied to hypotheses in logit analysis. "
        "Journal of the American Statistical Association 72, 851-853."
    ),
    "Higgins and Thompson 2002": (
        "Higgins JPT, Thompson SG (2002). Quantifying heterogeneity in a meta-analysis. Statistics "
        "in Medicine 21, 1539-1558."
    ),
    "Hillis 2007": (
        "Hillis SL (2007). A comparison of denominator degrees of freedom methods for multiple "
        "observer ROC analysis. Statistics in Medicine 26, 596-619."
    ),
    "Holm 1979": (
        "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
        "Journal of Statistics 6, 65-70."
    ),
    "Hotelling 1931": (
        "Hotelling H (1931). The generalization of Student's ratio. Annals of Mathematical "
        "Statistics 2, 360-378."
    ),
    "Hsu 1984": (
        "Hsu JC (1984). Constrained simultaneous confidence intervals for multiple comparisons "
        "with the best. Annals of Statistics 12, 1136-1144."
    ),
    "Kim and Pollard 1990": (
        "Kim J, Pollard D (1990). Cube root asymptotics. Annals of Statistics 18, 191-219."
    ),
    "Kish 1965": ("Kish L (1965). Survey Sampling. Wiley."),
    "Kosinski 2013": (
        "Kosinski AS (2013). A weighted generalized score statistic for comparison of predictive "
        "values of diagnostic tests. Statistics in Medicine 32, 964-977."
    ),
    "Kramer 1956": (
        "Kramer CY (1956). Extension of multiple range tests to group means with unequal numbers "
        "of replications. Biometrics 12, 307-310."
    ),
    "Lancaster 1961": (
        "Lancaster HO (1961). Significance tests in discrete distributions. Journal of the "
        "American Statistical Association 56, 223-234."
    ),
    "LeDell et al. 2015": (
        "LeDell E, Petersen M, van der Laan M (2015). Computationally efficient confidence "
        "intervals for cross-validated area under the ROC curve estimates. Electronic Journal of "
        "Statistics 9, 1583-1607."
    ),
    "Linnet 1987": (
        "Linnet K (1987). Statistics in Medicine 6, 147-158. doi:10.1002/sim.4780060207."
    ),
    "Lumley 2010": ("Lumley T (2010). Complex Surveys: A Guide to Analysis Using R. Wiley."),
    "McClish 1989": (
        "McClish DK (1989). Analyzing a portion of the ROC curve. Medical Decision Making 9, "
        "190-195."
    ),
    "McNemar 1947": (
        "McNemar Q (1947). Note on the sampling error of the difference between correlated "
        "proportions or percentages. Psychometrika 12, 153-157."
    ),
    "Metz, Herman and Shen 1998": (
        "Metz CE, Herman BA, Shen JH (1998). Maximum likelihood estimation of receiver operating "
        "characteristic (ROC) curves from continuously-distributed data. Statistics in Medicine "
        "17, 1033-1053."
    ),
    "Miettinen 1976": (
        "Miettinen OS (1976). Estimability and estimation in case-referent studies. American "
        "Journal of Epidemiology 103, 226-235."
    ),
    "Miller and Siegmund 1982": (
        "Miller R, Siegmund D (1982). Maximally selected chi square statistics. Biometrics 38, "
        "1011-1016."
    ),
    "Naeini, Cooper and Hauskrecht 2015": (
        "Naeini MP, Cooper GF, Hauskrecht M (2015). Obtaining well calibrated probabilities using "
        "Bayesian binning. Proceedings of the AAAI Conference on Artificial Intelligence 29, "
        "2901-2907."
    ),
    "Nam and Blackwelder 2002": (
        "Nam J, Blackwelder WC (2002). Analysis of the ratio of marginal probabilities in a "
        "matched-pair setting. Statistics in Medicine 21, 689-699."
    ),
    "Newcombe 2006": (
        "Newcombe RG (2006). Confidence intervals for an effect size measure based on the "
        "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Statistics in Medicine "
        "25, 559-573."
    ),
    "Noma and Schwarzer 2026": (
        "Noma H, Schwarzer G (2026). Frequentist prediction intervals for random-effects "
        "meta-analysis via confidence-distribution propagation. arXiv:2608.26527."
    ),
    "Obuchowski 1997": (
        "Obuchowski NA (1997). Nonparametric analysis of clustered ROC curve data. Biometrics 53, "
        "567-578."
    ),
    "Obuchowski and Rockette 1995": (
        "Obuchowski NA, Rockette HE (1995). Hypothesis testing of diagnostic accuracy for multiple "
        "readers and multiple tests: an ANOVA approach with dependent observations. Communications "
        "in Statistics: Simulation and Computation 24, 285-308."
    ),
    "Obuchowski, Lieber and Wians 2004": (
        "Obuchowski NA, Lieber ML, Wians FH (2004). ROC curves in clinical chemistry: uses, "
        "misuses, and possible solutions. Clinical Chemistry 50, 1118-1125."
    ),
    "Quenouille 1956": (
        "Quenouille MH (1956). Notes on bias in estimation. Biometrika 43, 353-360."
    ),
    "Rao and Scott 1981": (
        "Rao JNK, Scott AJ (1981). The analysis of categorical data from complex sample surveys: "
        "chi-squared tests for goodness of fit and independence in two-way tables. Journal of the "
        "American Statistical Association 76, 221-230."
    ),
    "Rao and Scott 1984": (
        "Rao JNK, Scott AJ (1984). On chi-squared tests for multiway contingency tables with cell "
        "proportions estimated from survey data. Annals of Statistics 12, 46-60."
    ),
    "Rao and Wu 1988": (
        "Rao JNK, Wu CFJ (1988). Resampling inference with complex survey data. Journal of the "
        "American Statistical Association 83, 231-241."
    ),
    "Robbins 1970": (
        "Robbins H (1970). Statistical methods related to the law of the iterated logarithm. "
        "Annals of Mathematical Statistics 41, 1397-1409."
    ),
    "Roe and Metz 1997": (
        "Roe CA, Metz CE (1997). Dorfman-Berbaum-Metz method for statistical analysis of "
        "multireader, multimodality receiver operating characteristic data: validation with "
        "computer simulation. Academic Radiology 4, 298-303."
    ),
    "Satterthwaite 1946": (
        "Satterthwaite FE (1946). An approximate distribution of estimates of variance components. "
        "Biometrics Bulletin 2, 110-114."
    ),
    "Simel, Samsa and Matchar 1991": (
        "Simel DL, Samsa GP, Matchar DB (1991). Likelihood ratios with confidence: sample size "
        "estimation for diagnostic test studies. Journal of Clinical Epidemiology 44, 763-770."
    ),
    "Smirnov 1939": (
        "Smirnov NV (1939). On the estimation of the discrepancy between empirical curves of "
        "distribution for two independent samples. Bulletin Mathématique de l'Université de Moscou "
        "2(2)."
    ),
    "Sun and Loader 1994": (
        "Sun J, Loader CR (1994). Simultaneous confidence bands for linear regression and "
        "smoothing. Annals of Statistics 22, 1328-1345."
    ),
    "Tango 1998": (
        "Tango T (1998). Equivalence test and confidence interval for the difference in "
        "proportions for the paired-sample design. Statistics in Medicine 17, 891-908."
    ),
    "Tong, Feng and Li 2018": (
        "Tong X, Feng Y, Li JJ (2018). Neyman-Pearson classification algorithms and NP receiver "
        "operating characteristics. Science Advances 4, eaao1659."
    ),
    "Uno et al. 2007": (
        "Uno H, Cai T, Tian L, Wei LJ (2007). Evaluating prediction rules for t-year survivors "
        "with censored regression models. Journal of the American Statistical Association 102, "
        "527-537."
    ),
    "Uno et al. 2011": (
        "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). On the C-statistics for "
        "evaluating overall adequacy of risk prediction procedures with censored survival data. "
        "Statistics in Medicine 30, 1105-1117."
    ),
    "Venkatraman 2000": (
        "Venkatraman ES (2000). A permutation test to compare receiver operating characteristic "
        "curves. Biometrics 56, 1134-1138."
    ),
    "Venkatraman and Begg 1996": (
        "Venkatraman ES, Begg CB (1996). A distribution-free procedure for comparing receiver "
        "operating characteristic curves from a paired experiment. Biometrika 83, 835-848."
    ),
    "Vickers and Elkin 2006": (
        "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating "
        "prediction models. Medical Decision Making 26, 565-574."
    ),
    "Viechtbauer 2005": (
        "Viechtbauer W (2005). Bias and efficiency of meta-analytic variance estimators in the "
        "random-effects model. Journal of Educational and Behavioral Statistics 30, 261-293."
    ),
    "Viechtbauer 2007": (
        "Viechtbauer W (2007). Confidence intervals for the amount of heterogeneity in "
        "meta-analysis. Statistics in Medicine 26, 37-52."
    ),
    "Ville 1939": ("Ville J (1939). Étude critique de la notion de collectif. Gauthier-Villars."),
    "Wilson 1927": (
        "Wilson EB (1927). Probable inference, the law of succession, and statistical inference. "
        "Journal of the American Statistical Association 22, 209-212."
    ),
    "Wilson and Hilferty 1931": (
        "Wilson EB, Hilferty MM (1931). The distribution of chi-square. Proceedings of the "
        "National Academy of Sciences 17, 684-688."
    ),
    "Wolbers et al. 2014": (
        "Wolbers M, Blanche P, Koller MT, Witteman JCM, Gerds TA (2014). Concordance for "
        "prognostic models with competing risks. Biostatistics 15, 526-539."
    ),
    "Woodruff 1952": (
        "Woodruff RS (1952). Confidence intervals for medians and other position measures. "
        "Journal of the American Statistical Association 47, 635-646."
    ),
    "Zou and Donner 2008": (
        "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a "
        "general approach. Statistics in Medicine 27, 1693-1702."
    ),
    "Zou, Hall and Shapiro 1997": (
        "Zou KH, Hall WJ, Shapiro DE (1997). Smooth non-parametric receiver operating "
        "characteristic (ROC) curves for continuous diagnostic tests. Statistics in Medicine 16, "
        "2143-2156."
    ),
    **{
        f"{page}.md": f"A rule of rocwise's own, defined in its manual: docs/{page}.md."
        for page in ("formulas", "studies")
    },
}

# The terms that a method's printed name is made of. Others, such as "paired", need no source.
METHOD_SOURCES: dict[str, tuple[str, ...]] = {
    "delong-wilson": ("DeLong et al. 1988", "Wilson 1927", "Newcombe 2006", "formulas.md"),
    "delta-wilson": ("Hampel 1974", "Wilson 1927", "formulas.md"),
    "jackknife-wilson": ("Quenouille 1956", "Wilson 1927", "formulas.md"),
    "wilson": ("Wilson 1927",),
    "clopper-pearson": ("Clopper and Pearson 1934",),
    "score": ("Wilson 1927", "formulas.md"),
    "simultaneous score": ("Wilson 1927", "Miller and Siegmund 1982", "formulas.md"),
    "log": ("Simel, Samsa and Matchar 1991",),
    "delta-log": ("Hampel 1974",),
    "gamma": ("Fay and Feuer 1997", "Wilson and Hilferty 1931", "formulas.md"),
    "skewed-wald": ("Hauck and Donner 1977", "formulas.md"),
    "folded-score": ("Wilson 1927", "formulas.md"),
    "tube": ("Wilson 1927", "Sun and Loader 1994", "formulas.md"),
    "corrected": ("Harrell, Lee and Mark 1996", "formulas.md"),
    "hartung-knapp": ("Hartung and Knapp 2001", "Viechtbauer 2005", "Debray et al. 2017"),
    "propagated": ("Noma and Schwarzer 2026", "Viechtbauer 2007"),
    "q-profile": ("Higgins and Thompson 2002", "Viechtbauer 2007"),
    "percentile": ("Efron 1979",),
    "percentile+wilson": ("Efron 1979", "Wilson 1927", "formulas.md"),
    "bca": ("Efron 1987",),
    "delong": ("DeLong et al. 1988",),
    "delta": ("Hampel 1974",),
    "jackknife": ("Quenouille 1956",),
    "bootstrap": ("Efron 1979",),
    "zou-donner": ("Zou and Donner 2008",),
    "tango": ("Tango 1998",),
    "nam-blackwelder": ("Nam and Blackwelder 2002",),
    "mcnemar": ("McNemar 1947",),
    "kosinski": ("Kosinski 2013",),
    "guard": ("formulas.md",),
    "hsu": ("Hsu 1984",),
    "joint delong": ("DeLong et al. 1988", "Hotelling 1931", "Satterthwaite 1946"),
    "joint delta": ("Hampel 1974", "Hotelling 1931", "Satterthwaite 1946"),
    "joint jackknife": ("Quenouille 1956", "Hotelling 1931", "Satterthwaite 1946"),
    "joint tukey": ("Kramer 1956",),
    "joint cochran": ("Cochran 1954", "Lancaster 1961", "formulas.md"),
    "joint rao-scott": ("Cochran 1954", "Lancaster 1961", "Rao and Scott 1984", "formulas.md"),
    "obuchowski-rockette": ("Obuchowski and Rockette 1995", "Hillis 2007"),
    "fixed-readers": ("Obuchowski and Rockette 1995",),
    "paired venkatraman": ("Venkatraman and Begg 1996",),
    "unpaired venkatraman": ("Venkatraman 2000",),
    "binormal": ("studies.md",),
    "normal": ("Buderer 1996", "Flahault, Cadilhac and Thomas 2005"),
    "obuchowski": ("Obuchowski, Lieber and Wians 2004",),
}


def references_for(method: str, *keys: str) -> list[str]:
    """The full citations for these keys, and then for the terms of a method's printed name.

    >>> references_for("paired tango+guard", "Kish 1965")  # doctest: +ELLIPSIS
    ['Kish L (1965). Survey Sampling. Wiley.', 'Tango T (1998)...', "A rule of rocwise's own..."]
    """
    longest_first = sorted(METHOD_SOURCES, key=len, reverse=True)
    terms = re.findall(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b", method)
    of_method = (key for term in terms for key in METHOD_SOURCES[term])
    return [REFERENCES[key] for key in dict.fromkeys((*keys, *of_method))]


class Cited:
    """A result that can name the sources of its `method`."""

    __slots__ = ()
    method: str

    @property
    def references(self) -> list[str]:
        """Full citations for the method."""
        return references_for(self.method)
