"""scikit-learn's classification metrics, with the same signatures and results.

>>> from rocwise import metrics
>>> metrics.roc_auc_score([0, 0, 1, 1], [0.2, 0.6, 0.5, 0.9])
0.75
"""

from rocwise.metrics._areas import average_precision_score, roc_auc_score
from rocwise.metrics._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from rocwise.metrics._f_scores import (
    f1_score,
    fbeta_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from rocwise.metrics._predictions import accuracy_score, balanced_accuracy_score, confusion_matrix
from rocwise.metrics._problems import UndefinedMetricWarning

__all__ = [
    "UndefinedMetricWarning",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]
