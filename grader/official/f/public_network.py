"""Public checks of NeuralNetwork, with the plain softmax."""
from functools import partial
from typing import Any

import numpy as np

from grader.judge import checks
from grader.judge.checks import observe, submission_random
from neural_network import NeuralNetwork

from .tools import (assert_close, assert_gradients_fit_loss, is_close, shapes, fixed_network,
                    varied_chances)

check = partial(checks.check, criterion="network")


def handout_network() -> Any:
    network = NeuralNetwork(3, 2, 1, [2], "relu")
    observe.set_parameters(network, [[[0], [1], [2]], [[1, 0], [-1, 1]], [0, 0],
                                     [[0, 1, 1], [0, 0, 1]], [0, 0, 0]])
    return network


@check("List the embeddings, then W and b of each hidden layer, then W and b of the softmax. The "
       "first layer has context_size * embedding_size inputs.")
def test_parameters() -> None:
    """parameters lists every array, in order."""
    network = NeuralNetwork(7, 3, 2, [5])
    assert shapes(network.parameters()) == [(7, 2), (6, 5), (5,), (5, 7), (7,)]
    size = submission_random().randrange(8, 200)
    assert shapes(NeuralNetwork(size, 3, 2, [5]).parameters())[-2:] == [(5, size), (size,)]


@check("Keep each argument but the seed under its own name, as in self.context_size.", weight=0.5)
def test_settings() -> None:
    """The network keeps its settings."""
    network = NeuralNetwork(7, 3, 2, [5])
    for name, expected in [("vocabulary_size", 7), ("context_size", 3), ("embedding_size", 2),
                           ("activation", "tanh"), ("n_classes", 1)]:
        assert getattr(network, name) == expected
    assert list(network.layer_sizes) == [5]


@check("Make one np.random.default_rng(seed), and draw the embeddings and every layer from it.",
       needs="test_parameters")
def test_network_seed() -> None:
    """The seed decides the first weights."""
    first, again, other = (NeuralNetwork(7, 3, 2, [5], "tanh", 1, seed).parameters()
                           for seed in (1, 1, 2))
    assert all(map(is_close, first, again)), "The same seed gave two different networks."
    assert not np.array_equal(first[0], other[0]), "Two seeds gave the same embeddings."


@check("Lay each context's embeddings end to end, run the layers, and take the softmax of each "
       "row. parameters() must return the network's own arrays, not copies.",
       needs="test_parameters", weight=2)
def test_predict() -> None:
    """predict gives the chances of the handout's example."""
    network = handout_network()
    assert_close(network.predict(np.array([[2, 1], [1, 2]])),
                 [[0.0900, 0.2447, 0.6652], [0.1065, 0.1065, 0.7870]])
    chances = varied_chances(3)
    assert_close(fixed_network(chances).predict(np.array([[2, 1]])), [chances])


@check("Subtract each row's largest score from that row before np.exp.", needs="test_predict")
def test_large_scores() -> None:
    """Large scores do not overflow."""
    network = NeuralNetwork(2, 1, 1, [1], "relu")
    observe.set_parameters(network, [[[0], [1]], 1, 0, 1000, 0])
    assert_close(network.predict(np.array([[0], [1]])), [[0.5, 0.5], [0.5, 0.5]])


@check("Take the natural log of the chance of each row's own target, negate it, and average.",
       needs="test_predict", weight=1.5)
def test_loss() -> None:
    """loss is the mean of -log(chance of the target)."""
    network = handout_network()
    assert_close(network.loss(np.array([[2, 1], [1, 2]]), np.array([2, 0])), 1.3236)
    chances = varied_chances(3)
    loss = fixed_network(chances).loss(np.array([[2, 1]]), np.array([2]))
    assert_close(loss, -np.log(chances[2]))


@check("Start from (chances - 1 at the target) / batch size, and go back through the layers from "
       "last to first. List the gradients in the order of parameters().",
       needs="test_loss", weight=2)
def test_gradients() -> None:
    """The gradients match finite differences."""
    network = NeuralNetwork(4, 2, 2, [3])
    assert_gradients_fit_loss(network, contexts=[[0, 1], [2, 3]], targets=[2, 1])


@check("A word that occurs twice gets the sum of both gradients. `array[ids] += rows` adds only "
       "one of them: use np.add.at.", needs="test_gradients")
def test_repeated_words() -> None:
    """The embeddings' gradient is right when a word repeats."""
    network = NeuralNetwork(3, 2, 2, [3])
    assert_gradients_fit_loss(network, contexts=[[1, 1], [1, 2]], targets=[2, 0])
