"""Scores of regressors and classifiers, as the two papers define them, and beyond."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv

from pillarwise.rock.arrays import Flags, Floats, Indices

BAND = 0.05


def is_outlier(true: Floats, predicted: Floats) -> Flags:
    """Which predictions are off by more than the share BAND of their true value."""
    return np.abs(predicted - true) > BAND * np.abs(true)


def regression_scores(true: Floats, predicted: Floats) -> dict[str, Any]:
    """R2, RMSE, the variance accounted for (`vaf`, in per cent), MAE and the count of outliers."""
    errors = predicted - true
    variance = float(np.var(true))
    return {
        "r2": 1 - float(np.mean(errors**2)) / variance if variance else None,
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "vaf": 100 * (1 - float(np.var(errors)) / variance) if variance else None,
        "mae": float(np.mean(np.abs(errors))),
        "outliers": int(is_outlier(true, predicted).sum()),
    }


def ranking_scores(scores: Mapping[str, Mapping[str, Any]]) -> dict[str, int]:
    """The paper's score: on each of four measures the worst model gets 1 point, the next 2, and so on."""
    signs = {"r2": 1, "vaf": 1, "rmse": -1, "mae": -1}  # so that more is better
    table = pd.DataFrame(scores).T[list(signs)].astype(float) * list(signs.values())
    return {str(name): int(points) for name, points in table.rank(method="min").sum(axis=1).items()}


def confusion(true: Indices, predicted: Indices, levels: int) -> Indices:
    """Counts [true, predicted]."""
    return np.bincount(true * levels + predicted, minlength=levels**2).reshape(levels, levels)


def by_level(counts: NDArray[Any]) -> dict[str, Floats]:
    """Precision, recall and F1 of each level; 0 where there is nothing to divide by."""
    right = np.diag(counts)
    called = counts.sum(0)
    true = counts.sum(1)
    parts = {"precision": called, "recall": true, "f1": (called + true) / 2}
    return {name: right / np.where(total > 0, total, 1) for name, total in parts.items()}


def class_scores(counts: NDArray[Any]) -> dict[str, float]:
    """Accuracy, and the means over the levels, of a confusion matrix.

    `macro_f1` is the mean of the levels' F1, as Liang's table 5 prints it. `macro_f1_eq19` is the F1 of
    the mean precision and recall, as its eq. 19 defines it.
    """
    present = counts.sum(0) + counts.sum(1) > 0
    precision, recall, f1 = (float(values[present].mean()) for values in by_level(counts).values())
    return {
        "accuracy": float(np.trace(counts) / counts.sum()),
        "macro_precision": precision,
        "macro_recall": recall,
        "macro_f1": f1,
        "macro_f1_eq19": 2 * precision * recall / (precision + recall or 1),
    }


def likeliest(chances: Floats) -> Indices:
    """The most probable level; of equals, the later and so the worse."""
    return np.asarray(chances.shape[-1] - 1 - chances[..., ::-1].argmax(-1))


def share_interval(count: float, total: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95 % interval of `count / total`, which holds at 0 and 1 too."""
    low = betaincinv(count, total - count + 1, 0.025) if count > 0 else 0.0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return float(low), float(high)


def validated_scores(true: Indices, chances: Floats, clusters: Indices) -> dict[str, Any]:
    """Scores of held-out `chances` (repeats, rows, levels), with 95 % intervals.

    The intervals come from resampling whole `clusters`, whose rows are not independent.
    `worst_called_best` is the share of the last level that is taken for the first.
    """
    repeats, rows, levels = chances.shape
    called = likeliest(chances)
    by_row = {
        "accuracy": (called == true).mean(0),
        "log_loss": -np.log(np.maximum(chances[:, np.arange(rows), true], 1e-15)).mean(0),
        "brier": ((chances - np.eye(levels)[true]) ** 2).sum(2).mean(0),
    }
    scores: dict[str, Any] = class_scores(confusion(np.tile(true, repeats), called.ravel(), levels))
    sizes = np.bincount(clusters)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(500, len(sizes)), dtype=np.int32)
    for name, values in by_row.items():
        means = np.bincount(clusters, values)[drawn].sum(1) / sizes[drawn].sum(1)
        low, high = np.percentile(means, [2.5, 97.5]).tolist()
        scores |= {name: float(values.mean()), f"{name}_low": low, f"{name}_high": high}
    worst = int((true == levels - 1).sum())
    missed = float((called[:, true == levels - 1] == 0).sum() / repeats)
    low, high = share_interval(missed, worst)
    return scores | {
        "worst_called_best": missed / worst if worst else None,
        "worst_called_best_low": low,
        "worst_called_best_high": high,
    }
