"""The handout's formulas in float64, for the hidden checks to compare with."""
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "sigmoid": lambda sums: 1 / (1 + np.exp(-sums)), "tanh": np.tanh,
    "relu": lambda sums: np.maximum(sums, 0), "linear": lambda sums: sums}


def predict(values: Sequence[Any], contexts: Any, activation: str = "tanh",
            n_classes: int = 1) -> Any:
    embeddings, *rest = (np.asarray(value, dtype=float) for value in values)
    layers = list(zip(rest[::2], rest[1::2]))
    n_softmaxes = 1 if n_classes == 1 else n_classes + 1
    features = np.hstack([embeddings[column] for column in np.transpose(contexts)])
    for weights, biases in layers[:-n_softmaxes]:
        features = ACTIVATIONS[activation](features @ weights + biases)
    powers = [np.exp(features @ weights + biases) for weights, biases in layers[-n_softmaxes:]]
    first, *within = (each / each.sum(axis=1, keepdims=True) for each in powers)
    return np.hstack([first[:, [k]] * each for k, each in enumerate(within)]) if within else first


def loss(values: Sequence[Any], contexts: Any, targets: Any, *settings: Any) -> float:
    chances = predict(values, contexts, *settings)
    return -float(np.log(chances[np.arange(len(targets)), targets]).mean())


def text_loss(values: Sequence[Any], ids: Any) -> float:
    """Return the mean loss of a network whose context is two words."""
    return loss(values, np.column_stack([ids[:-2], ids[1:-1]]), ids[2:])


def updated(values: Sequence[Any], steps: Sequence[tuple[Any, float]], decay: float) -> list[Any]:
    """Return the parameters after these steps, each of which is its gradients and its rate."""
    result = []
    for number, value in enumerate(values):
        square = np.zeros(value.shape)
        for count, (gradients, rate) in enumerate(steps, 1):
            gradient = np.asarray(gradients[number], dtype=float)
            square = 0.999 * square + 0.001 * gradient**2
            value = (value * (1 - rate * decay * (value.ndim == 2))
                     - rate * gradient / (np.sqrt(square / (1 - 0.999**count)) + 1e-8))
        result.append(value)
    return result
