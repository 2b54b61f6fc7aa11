"""Simulated inputs."""

import numpy as np
from scipy.special import expit, softmax

SHAPES = {
    "probabilities": lambda rng, z: expit(z),
    "logits": lambda rng, z: z,
    "float32": lambda rng, z: expit(z).astype(np.float32),
    "heavy ties": lambda rng, z: expit(z).round(2),
    "sorted": lambda rng, z: expit(z),
    "mostly zeros": lambda rng, z: np.where(z > 1.7, expit(z), 0),
    "rare positives": lambda rng, z: expit(z - 6),
    "spike and outliers": lambda rng, z: np.where(
        rng.random(len(z)) < 0.01, z * 1e9, 0.5 + z / 1e9
    ),
}


def binary(rows, shape="probabilities", seed=0):
    """Boolean labels, 30% of them positive unless rare, and scores of the given shape."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < (0.002 if shape == "rare positives" else 0.3)
    truth[:4] = True, False, True, False
    scores = SHAPES[shape](rng, rng.normal(size=rows) + truth)
    order = scores.argsort() if shape == "sorted" else slice(None)
    return truth[order], scores[order]


def rival(scores):
    """A second, noisier model of the same rows."""
    return scores + np.random.default_rng(1).normal(0, 0.05, len(scores))


def weights(rows):
    return np.random.default_rng(2).uniform(0.5, 2, rows)


def multiclass(rows, classes):
    rng = np.random.default_rng(3)
    truth, logits = rng.permutation(rows) % classes, rng.normal(size=(rows, classes))
    logits[np.arange(rows), truth] += 1.5
    return truth, softmax(logits, axis=1)
