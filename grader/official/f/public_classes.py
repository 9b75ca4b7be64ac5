"""Public checks of the softmax by word classes."""
from functools import partial
from typing import Any

import numpy as np
import pytest

from grader.judge import checks
from grader.judge.checks import observe, submission_random
from neural_network import NeuralNetwork, class_bounds

from .tools import assert_close, assert_gradients_fit_loss, shapes, varied_chances

check = partial(checks.check, criterion="classes")


def handout_classes(first_class: float = 0.6) -> Any:
    """Return the network of the handout's picture, which has the same chances after any context."""
    network = NeuralNetwork(6, 1, 1, [1], "tanh", 2)
    biases = [np.log(chances).round(5).tolist()
              for chances in ([first_class, 1 - first_class], [0.25, 0.75], [0.4, 0.3, 0.2, 0.1])]
    observe.set_parameters(network, [0, 0, 0, 0, biases[0], 0, biases[1], 0, biases[2]])
    return network


@check("Use the handout's formula for each k from 0 to n_classes, both included. Multiply before "
       "you divide with //. Raise ValueError unless n_classes is from 1 to n_words.")
def test_bounds() -> None:
    """class_bounds shares the words out, and refuses an impossible number of classes."""
    assert list(class_bounds(6, 2)) == [0, 2, 6]
    assert list(class_bounds(100, 4)) == [0, 7, 26, 57, 100]
    assert list(class_bounds(3, 3)) == [0, 1, 2, 3]
    size = submission_random().randrange(1000, 20_000)
    assert list(class_bounds(size, 2)) == [0, 1 + (size - 2) // 4, size]
    for n_classes in (0, 4):
        with pytest.raises(ValueError):
            class_bounds(3, n_classes)


@check("After the hidden layers, list W and b of the softmax that picks the class, then those of "
       "each class in turn.")
def test_class_parameters() -> None:
    """With classes, parameters lists each softmax's arrays."""
    network = NeuralNetwork(6, 1, 2, [3], "tanh", 2)
    assert shapes(network.parameters()) == [
        (6, 2), (2, 3), (3,), (3, 2), (2,), (3, 2), (2,), (3, 4), (4,)]


@check("A word's chance is its class's chance times its chance within the class.",
       needs="test_class_parameters")
def test_class_predict() -> None:
    """With classes, predict gives the chances of the handout's picture."""
    network = handout_classes()
    assert_close(network.predict(np.array([[1]])), [[0.15, 0.45, 0.16, 0.12, 0.08, 0.04]])
    chance = varied_chances(2)[0]
    assert_close(handout_classes(chance).predict(np.array([[1]]))[0][1], chance * 0.75)


@check("Add the loss of the class to the loss of the word within it. A word whose id equals a "
       "bound is the first of its class.", needs="test_class_parameters")
def test_class_loss() -> None:
    """With classes, the loss is still -log(chance of the target)."""
    network = handout_classes()
    assert_close(network.loss(np.array([[1], [1]]), np.array([1, 2])), 1.3155)
    chance = varied_chances(2)[0]
    loss = handout_classes(chance).loss(np.array([[1]]), np.array([1]))
    assert_close(loss, -np.log(chance * 0.75))


@check("Each row gets a gradient from the class softmax and another from its own class: add them. "
       "Divide by the size of the whole batch everywhere.", needs="test_class_loss", weight=1.5)
def test_class_gradients() -> None:
    """With classes, the gradients match finite differences."""
    network = NeuralNetwork(6, 1, 2, [2], "tanh", 2)
    assert_gradients_fit_loss(network, contexts=[[0], [1], [2]], targets=[4, 1, 2])
