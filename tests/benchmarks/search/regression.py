"""Two small regressions, by Newton's method."""

import numpy as np


def choice(groups, names, *, penalty, signed=()):
    """Weights under which a softmax picks a right row. Each group is (rows, right, weight).

    Only the `signed` names may get a negative weight: more evidence should never lower an article.
    """
    width = max(len(rows) for rows, _, _ in groups)
    x = np.zeros((len(groups), width, len(names)))
    right, absent = np.zeros(x.shape[:2]), np.full(x.shape[:2], -np.inf)
    for n, (rows, marks, _) in enumerate(groups):
        x[n, : len(rows)], right[n, : len(rows)], absent[n, : len(rows)] = matrix(rows, names), marks, 0
    # The penalty should not fall hardest on the signals that happen to be small numbers.
    spread = np.maximum((x - x.mean(axis=1, keepdims=True)).std(axis=(0, 1)), 1e-3)
    x /= spread
    share = np.array([weight for *_, weight in groups])[:, None]
    share, flat = share / share.sum(), x.reshape(-1, len(names))
    weights, free = np.zeros(len(names)), np.isin(names, signed)
    for _ in range(16):
        scores = x @ weights + absent
        chance = _normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))
        wanted = _normalised((chance + 1e-30) * right)
        gradient = ((chance - wanted) * share).ravel() @ flat + penalty * weights
        means = np.einsum("gr,grn->gn", chance, x)
        curvature = (flat * (chance * share).reshape(-1, 1)).T @ flat - (means * share).T @ means
        curvature += penalty * np.eye(len(names))
        moving = free | (weights > 0) | (gradient < 0)
        weights[moving] -= 0.7 * np.linalg.solve(curvature[moving][:, moving], gradient[moving])
        weights = np.where(free, weights, np.maximum(weights, 0))
    return dict(zip(names, (weights / spread).tolist(), strict=True))


def logistic(rows, truths, shares, names, *, penalty):
    x, y, share = matrix(rows, names), np.array(truths), np.array(shares) / sum(shares)
    weights, ridge = np.zeros(len(names)), np.diag([1e-9 if name == "bias" else penalty for name in names])
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x * (share * chance * (1 - chance))[:, None]).T @ x + ridge
        weights -= np.linalg.solve(curvature, x.T @ (share * (chance - y)) + ridge @ weights)
    return dict(zip(names, weights.tolist(), strict=True))


def matrix(rows, names):
    return np.array([[row.get(name, 0) for name in names] for row in rows], float)


def _normalised(values):
    return values / values.sum(axis=1, keepdims=True)
