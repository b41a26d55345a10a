"""Fit the small linear models that weigh what the larger ones say."""

import numpy as np


def fit(rows, targets, *, ridge, weights=None):
    """Logistic regression by Newton's method. The last weight is the intercept."""
    rows, weights = np.column_stack([rows, np.ones(len(rows))]), np.ones(len(rows)) if weights is None else weights
    fitted, penalty = np.zeros(rows.shape[1]), np.diag([ridge] * (rows.shape[1] - 1) + [1e-6])
    for _ in range(25):
        chances = (1 + np.tanh(rows @ fitted / 2)) / 2
        curvature = rows.T * (weights * chances * (1 - chances)) @ rows + penalty
        fitted -= np.linalg.solve(curvature, rows.T @ (weights * (chances - targets)) + penalty @ fitted)
    return fitted.astype(np.float32)
