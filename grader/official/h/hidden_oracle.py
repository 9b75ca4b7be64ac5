"""The handout's formulas in float64, for the hidden checks to compare with."""
from collections.abc import Sequence
from typing import Any

import numpy as np


def softmax(x: Any) -> Any:
    return np.exp(x - np.logaddexp.reduce(x, axis=-1, keepdims=True))


def normalize(x: Any) -> Any:
    return x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5)


def cross_entropy(scores: Any, targets: Any) -> Any:
    chosen = np.take_along_axis(scores, targets[..., np.newaxis], axis=-1)[..., 0]
    return (np.logaddexp.reduce(scores, axis=-1) - chosen).mean()


def attention(x: Any, weights: Sequence[Any], n_heads: int) -> tuple[Any, Any]:
    """Return the result and the shares."""
    queries, keys, values = (np.split(x @ each, n_heads, axis=2) for each in weights[:3])
    back = np.subtract.outer(np.arange(x.shape[1]), np.arange(x.shape[1]))
    shares = [softmax(np.where(back < 0, -np.inf, np.einsum("bic,bjc->bij", query, key)
                               / query.shape[2] ** 0.5 - back * 0.4**head))
              for head, (query, key) in enumerate(zip(queries, keys))]
    gathered = np.concatenate([share @ value for share, value in zip(shares, values)], axis=2)
    return gathered @ weights[3], np.stack(shares, axis=1)


def scores(values: Sequence[Any], ids: Any, n_heads: int) -> Any:
    embeddings, positions, *blocks, output = values
    x = embeddings[ids] + positions[:ids.shape[1]]
    for first in range(0, len(blocks), 6):
        *weights, up, down = blocks[first:first + 6]
        x = x + attention(normalize(x), weights, n_heads)[0]
        x = x + np.maximum(normalize(x) @ up, 0) @ down
    return normalize(x) @ output


def loss(values: Sequence[Any], windows: Any, n_heads: int) -> Any:
    return cross_entropy(scores(values, windows[:, :-1], n_heads), windows[:, 1:])
