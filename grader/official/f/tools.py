"""What part f's checks share: tiny networks, and comparing arrays."""
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.judge.asserts import MismatchError
from grader.judge.checks import observe, submission_random
from neural_network import NeuralNetwork

from .observers import random_arrays

# Far above float32's rounding, and far below what a wrong formula changes.
TOLERANCE = 5e-4
STEP, SLOPE_TOLERANCE = 0.01, 3e-3
BOOK_HINT = ("Try it on a real book. Set no limit on how much is read or kept, and use a loop: "
             "Python allows only about 1,000 nested calls.")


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


def assert_same_numbers(actual: Any, expected: Any) -> None:
    """As assert_close, but a bias may be a row of shape (1, n). That slip has its own check."""
    if actual is not None and shapes([actual]) == shapes([expected]):
        actual = np.reshape(actual, np.shape(expected))
    assert_close(actual, expected)


def _rounded(values: Any) -> Any:
    """Ids stay whole numbers."""
    is_whole = np.asarray(values).dtype.kind in "iu"
    return np.asarray(values, dtype=None if is_whole else float).round(4).tolist()


def shapes(arrays: Sequence[Any]) -> list[tuple[int, ...]]:
    """Return the shapes, with (1, n) as (n,). A bias of that shape fails one check, and no more."""
    return [shape[1:] if len(shape) == 2 and shape[0] == 1 else shape
            for shape in map(np.shape, arrays)]


def varied(values: Any) -> np.ndarray:
    """Return these numbers, each moved a little in a way that depends on the submission."""
    rng = np.random.default_rng(submission_random().getrandbits(32))
    return floats(values + rng.uniform(0.1, 0.4, np.shape(values)).round(2))


def varied_chances(count: int) -> list[float]:
    weights = varied(np.arange(count, 0, -1)).astype(float)
    return [round(float(weight), 6) for weight in weights / weights.sum()]


def names_of_arrays(n_arrays: int, n_hidden: int) -> list[str]:
    """Return what a student would call each array of parameters()."""
    layers = [f"hidden layer {number + 1}" for number in range(n_hidden)]
    n_softmaxes = n_arrays // 2 - n_hidden
    if n_softmaxes == 1:
        layers.append("the softmax layer")
    else:
        layers.append("the softmax that picks the class")
        layers += [f"the softmax of class {number}" for number in range(n_softmaxes - 1)]
    return ["the embeddings", *(f"{array} of {layer}" for layer in layers for array in "Wb")]


def randomize(network: Any, seed: int = 0) -> list[np.ndarray]:
    """Give the network weights of our own, so that no check depends on how the student's start."""
    values = random_arrays([np.shape(each) for each in network.parameters()], seed)
    observe.set_random_parameters(network, seed)
    return values


def fixed_network(chances: Sequence[float]) -> Any:
    network = NeuralNetwork(len(chances), 2, 2, [2])
    observe.set_chances(network, chances)
    return network


def assert_gradients(gradients: Sequence[Any], values: Sequence[np.ndarray], names: Sequence[str],
                     losses: Sequence[float], step: float, tolerance: float) -> None:
    """Compare gradients with the finite differences of the losses at nudged(values, step)."""
    assert shapes(gradients) == shapes(values)
    places = [(number, index) for number, value in enumerate(values)
              for index in np.ndindex(value.shape)]
    above, below = np.reshape(losses, (len(places), 2)).T
    slopes = (above - below) / (2 * step)
    # From the output backwards, as the gradient flows: the first one wrong is nearest the cause.
    for (number, index), slope in reversed(list(zip(places, slopes))):
        gradient = np.reshape(gradients[number], values[number].shape)[index]
        if not abs(gradient - slope) <= tolerance:
            raise AssertionError(
                f"The gradient is wrong for {names[number]}.\n"
                f"gradients[{number}]{list(index)} is {gradient:.4f}, but nudging "
                f"parameters()[{number}]{list(index)} shows a slope of {slope:.4f}.")


def assert_gradients_fit_loss(network: Any, contexts: Any, targets: Any) -> None:
    """Compare with finite differences, in a network of one hidden layer."""
    values = randomize(network)
    expected_loss = network.loss(np.array(contexts), np.array(targets))
    loss, gradients = network.loss_and_gradients(np.array(contexts), np.array(targets))
    gradients = [np.array(each) for each in gradients]  # Later calls may change the network's own.
    assert_close(loss, expected_loss)
    assert any(np.any(gradient) for gradient in gradients), "Every gradient is 0."
    losses = observe.nudged_losses(network, np.array(contexts), np.array(targets), STEP)
    names = names_of_arrays(len(values), n_hidden=1)
    assert_gradients(gradients, values, names, losses, STEP, SLOPE_TOLERANCE)
