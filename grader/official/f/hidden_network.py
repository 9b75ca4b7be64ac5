"""Hidden checks of DenseLayer and NeuralNetwork, with and without word classes."""
import numpy as np

from grader.judge.checks import check, observe
from neural_network import NeuralNetwork

from . import hidden_oracle as oracle
from .observers import nudged
from .public_layer import layer_with
from .tools import (TOLERANCE, assert_close, assert_gradients, floats, names_of_arrays,
                    randomize, shapes)

STEP = 1e-6  # The oracle works in float64. So short a step does not cross ReLU's corner.


def assert_layer_follows_formulas(activation: str, n_inputs: int, n_outputs: int) -> None:
    rng = np.random.default_rng(n_inputs)
    weights, biases = floats(rng.normal(size=(n_inputs, n_outputs))), floats(rng.random(n_outputs))
    layer = layer_with(activation, weights.copy(), biases.copy())
    for batch in (n_outputs, 1, 5):
        inputs, d_outputs = (floats(rng.normal(size=(batch, n))) for n in (n_inputs, n_outputs))
        activate = oracle.ACTIVATIONS[activation]
        assert_close(layer.forward(inputs.copy()), activate(inputs @ weights + biases))
        d_inputs, values = layer.backward(d_outputs.copy()), [weights, biases, inputs]
        losses = [(activate(x @ w + b) * d_outputs).sum() for w, b, x in nudged(values, STEP)]
        assert_gradients([layer.dW, layer.db, d_inputs], values, ["W", "b", "the inputs"], losses,
                         STEP, TOLERANCE)


def assert_network_follows_formulas(n_words: int, layer_sizes: list[int], activation: str,
                                    n_classes: int, batches: list[list[int]]) -> None:
    network = NeuralNetwork(n_words, 3, 2, layer_sizes.copy(), activation, n_classes)
    hidden_biases = shapes(network.parameters())[2::2][:len(layer_sizes)]
    assert hidden_biases == [(size,) for size in layer_sizes]
    for seed, targets in enumerate(map(np.array, batches)):
        values = randomize(network, seed)
        contexts = np.random.default_rng(seed).integers(n_words, size=(len(targets), 3))
        arguments = (contexts, targets, activation, n_classes)
        assert_close(network.predict(contexts.copy()),
                     oracle.predict(values, contexts, activation, n_classes))
        loss, gradients = network.loss_and_gradients(contexts.copy(), targets.copy())
        gradients = [np.array(each) for each in gradients]  # The next call may change its own.
        assert_close([loss, network.loss(contexts.copy(), targets.copy())],
                     [oracle.loss(values, *arguments)] * 2)
        losses = [oracle.loss(point, *arguments) for point in nudged(values, STEP)]
        names = names_of_arrays(len(values), len(layer_sizes))
        assert_gradients(gradients, values, names, losses, STEP, TOLERANCE)


@check("Each backward replaces dW and db, uses the latest forward, and leaves W and b alone. Try a "
       "batch of one row, and a square W.", criterion="layer", needs="test_backward")
def test_any_layer() -> None:
    """A layer is right for any shape, batch after batch."""
    for activation in oracle.ACTIVATIONS:
        for shape in ((3, 3), (1, 2), (2, 1)):
            assert_layer_follows_formulas(activation, *shape)


@check("Make a layer for each size in the list, which may be empty, and give each the activation. "
       "Go back through them in reverse, and start each batch's gradients from 0.",
       criterion="network", needs="test_repeated_words", weight=3)
def test_any_network() -> None:
    """The network is right with any list of layers and any activation."""
    for layer_sizes, activation in [([], "tanh"), ([3, 3], "sigmoid"), ([4, 2, 3], "tanh"),
                                    ([5], "relu")]:
        assert_network_follows_formulas(5, layer_sizes, activation, 1, [[0, 4, 4, 2, 1, 3], [2]])


@check("A batch may hold no word of some class, whose gradients are then 0. A class may have just "
       "one word.", criterion="classes", needs="test_class_gradients", weight=1.5)
def test_any_classes() -> None:
    """Word classes are right for any batch."""
    for n_words, n_classes, batches in [(9, 3, [[8, 0, 1, 3, 4, 1], [2, 2], [0]]),
                                        (3, 3, [[2, 0, 1]])]:
        assert_network_follows_formulas(n_words, [3], "tanh", n_classes, batches)


def assert_right_at_size(n_classes: int) -> None:
    """Compare a large batch with the formulas, and each gradient with one finite difference."""
    network = NeuralNetwork(600, 3, 2, [4], "tanh", n_classes)
    values, rng = randomize(network), np.random.default_rng(0)
    contexts, targets = rng.integers(600, size=(1100, 3)), rng.integers(600, size=1100)
    settings = ("tanh", n_classes)
    assert_close(600 * np.array(network.predict(contexts.copy())),
                 600 * oracle.predict(values, contexts, *settings))
    loss, gradients = network.loss_and_gradients(contexts.copy(), targets.copy())
    assert_close(loss, oracle.loss(values, contexts, targets, *settings))
    for number, name in list(enumerate(names_of_arrays(len(values), 1)))[:5]:
        direction = rng.normal(size=values[number].shape)
        above, below = (
            oracle.loss([*values[:number], values[number] + step * direction, *values[number + 1:]],
                        contexts, targets, *settings) for step in (STEP, -STEP))
        slope = np.vdot(gradients[number], direction)
        assert abs(slope - (above - below) / (2 * STEP)) < TOLERANCE, (
            f"The gradient is wrong for {name}.")


@check("A real batch has over a thousand rows, and ids far above 255. Use every row.",
       criterion="network", needs="test_any_network", weight=0.5, slow=5)
def test_large_batch() -> None:
    """The network is right for a large batch and a large vocabulary."""
    assert_right_at_size(n_classes=1)


@check("A real batch has over a thousand rows, and ids far above 255. Use every row.",
       criterion="classes", needs="test_any_classes", weight=0.5, slow=5)
def test_large_batch_of_classes() -> None:
    """Word classes are right for a large batch and a large vocabulary."""
    assert_right_at_size(n_classes=8)


@check("In training, give each class's softmax only the rows whose target is in that class. Do not "
       "call predict, which scores every word.", criterion="classes", needs="test_class_gradients",
       slow=5)
def test_only_one_class_is_scored() -> None:
    """Training scores only the words of each target's class."""
    n_words, n_rows = 8000, 1000
    network = NeuralNetwork(n_words, 1, 2, [2], "tanh", 8)
    ids = np.arange(n_rows) % 100  # All are in the first class, which has 125 words.
    every_score = n_rows * n_words * np.dtype(np.float32).itemsize
    assert observe.peak_bytes(network, ids[:, np.newaxis], ids.copy()) < every_score / 2
