"""Two small regressions, by Newton's method."""

import numpy as np


def choice(groups, free, *, penalty):
    """Weights under which a softmax picks a right row. Each group is (rows, offsets, right, weight).

    Only the `free` columns may get a negative weight: more evidence should never lower a passage.
    """
    sizes = [len(rows) for rows, *_ in groups]
    starts, group = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(groups)), sizes)
    x, offsets, right = (np.concatenate([one[part] for one in groups]).astype(float) for part in range(3))
    x -= (np.add.reduceat(x, starts) / np.array(sizes)[:, None])[group]
    # The penalty should not fall hardest on the features that happen to be small numbers.
    spread = np.maximum(x.std(axis=0), 0.02)
    x /= spread
    share = np.array([weight for *_, weight in groups], float)
    share /= share.sum()

    def normalised(values):
        return values / np.add.reduceat(values, starts)[group]

    weights = np.zeros(x.shape[1])
    for _ in range(14):
        scores = x @ weights + offsets
        chance = normalised(np.exp(scores - np.maximum.reduceat(scores, starts)[group]))
        gradient = ((chance - normalised((chance + 1e-30) * right)) * share[group]) @ x + penalty * weights
        weighted = x * chance[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = (weighted * share[group, None]).T @ x - (means * share[:, None]).T @ means
        curvature += penalty * np.eye(len(weights))
        moving = free | (weights > 0) | (gradient < 0)
        weights[moving] -= 0.7 * np.linalg.solve(curvature[moving][:, moving], gradient[moving])
        weights = np.where(free, weights, np.maximum(weights, 0))
    return weights / spread


def logistic(rows, truths, shares, names, *, penalty):
    x, y, share = matrix(rows, names), np.array(truths), np.array(shares) / sum(shares)
    spread = np.where(np.array(names) == "bias", 1e-4, np.maximum(x.std(axis=0), 0.1))
    weights, ridge = np.zeros(len(names)), np.diag(penalty * spread**2)
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x * (share * chance * (1 - chance))[:, None]).T @ x + ridge
        weights -= np.linalg.solve(curvature, x.T @ (share * (chance - y)) + ridge @ weights)
    return dict(zip(names, weights.tolist(), strict=True))


def matrix(rows, names):
    return np.array([[row.get(name, 0) for name in names] for row in rows], float)
