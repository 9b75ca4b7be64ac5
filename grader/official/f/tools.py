"""What part f's checks share: the student's classes, tiny networks, and comparing arrays."""
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from grader.judge.asserts import MismatchError
from grader.judge.checks import observe
from neural_network import NeuralNetwork

from .observers import random_arrays

# Far above float32's rounding, and far below what a wrong formula changes.
TOLERANCE = 5e-4
STEP, SLOPE_TOLERANCE = 0.01, 3e-3


def saved(content: str | bytes, name: str = "book.txt") -> str:
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def floats(values: Any) -> np.ndarray:
    return np.array(values, dtype=np.float32)


def is_close(actual: Any, expected: Any) -> bool:
    return np.shape(actual) == np.shape(expected) and np.allclose(
        actual, expected, rtol=TOLERANCE, atol=TOLERANCE)


def assert_close(actual: Any, expected: Any) -> None:
    """Assert the same shape and, but for rounding, the same numbers."""
    if actual is None:
        raise MismatchError(actual, _rounded(expected))
    if not is_close(actual, expected):
        raise MismatchError(_rounded(actual), _rounded(expected))


def _rounded(values: Any) -> Any:
    return np.asarray(values, dtype=float).round(4).tolist()


def shapes(arrays: Sequence[Any]) -> list[tuple[int, ...]]:
    return [np.shape(array) for array in arrays]


def randomize(network: Any, seed: int = 0) -> list[np.ndarray]:
    """Give the network weights of our own, so that no check depends on how the student's start."""
    values = random_arrays(shapes(network.parameters()), seed)
    observe.set_random_parameters(network, seed)
    return values


def steady_network(chances: Sequence[float]) -> Any:
    network = NeuralNetwork(len(chances), 2, 2, [2])
    observe.set_chances(network, chances)
    return network


def assert_gradients(gradients: Sequence[Any], values: Sequence[np.ndarray],
                     losses: Sequence[float], step: float, tolerance: float) -> None:
    """Compare gradients with the finite differences of the losses at nudged(values, step)."""
    assert shapes(gradients) == shapes(values)
    places = [(number, index) for number, value in enumerate(values)
              for index in np.ndindex(value.shape)]
    above, below = np.reshape(losses, (len(places), 2)).T
    slopes = (above - below) / (2 * step)
    # From the output backwards, as the gradient flows: the first one wrong is nearest the cause.
    for (number, index), slope in reversed(list(zip(places, slopes))):
        gradient = gradients[number][index]
        if not abs(gradient - slope) <= tolerance:
            raise AssertionError(
                f"gradients[{number}]{list(index)} is {gradient:.4f}, but nudging "
                f"parameters()[{number}]{list(index)} shows a slope of {slope:.4f}.")


def assert_gradients_fit_loss(network: Any, contexts: Any, targets: Any) -> None:
    values, batch = randomize(network), (np.array(contexts), np.array(targets))
    expected_loss = network.loss(*batch)
    loss, gradients = network.loss_and_gradients(*batch)
    assert_close(loss, expected_loss)
    assert any(np.any(gradient) for gradient in gradients), "Every gradient is 0."
    losses = observe.nudged_losses(network, *batch, STEP)
    assert_gradients(gradients, values, losses, STEP, SLOPE_TOLERANCE)
