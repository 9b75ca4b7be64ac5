"""Public checks of DenseLayer."""
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest

from dense_layer import DenseLayer
from grader.judge import checks
from grader.judge.checks import observe

from .tools import assert_close, assert_same_numbers, floats, is_close, varied

check = partial(checks.check, criterion="layer")

# For the sums 2 and -1.
OUTPUTS = {"relu": [2, 0], "tanh": [0.9640, -0.7616], "sigmoid": [0.8808, 0.2689]}
FORMULAS: dict[str, Callable[[Any], Any]] = {
    "relu": lambda sums: np.maximum(sums, 0), "tanh": np.tanh,
    "sigmoid": lambda sums: 1 / (1 + np.exp(-sums))}
SLOPES = {"relu": [1, 0], "tanh": [0.0707, 0.4200], "sigmoid": [0.1050, 0.1966]}


def layer_with(activation: str, weights: Any, biases: Any) -> Any:
    layer = DenseLayer(*np.shape(weights), activation, observe.default_rng(0))
    observe.set_weights(layer, weights, biases)
    return layer


def weights_and_biases(seed: int) -> list[Any]:
    layer = DenseLayer(3, 4, "tanh", observe.default_rng(seed))
    return [layer.W, layer.b]


@check("self.W has a row for each input and a column for each output.", weight=0.5)
def test_layer_shapes() -> None:
    """W has the right shape."""
    assert np.shape(weights_and_biases(0)[0]) == (3, 4)


@check("self.b has one dimension: make it with np.zeros(n_outputs), not with the shape (1, n).",
       weight=0.5)
def test_bias_shape() -> None:
    """b has the right shape."""
    assert np.shape(weights_and_biases(0)[1]) == (4,)


@check("Draw W from the rng that you are given. Units that start alike stay alike.",
       needs="test_layer_shapes")
def test_layer_start() -> None:
    """W starts at random, from rng."""
    first, again, other = (weights_and_biases(seed)[0] for seed in (1, 1, 2))
    assert len(np.unique(first)) > 1, "Every entry of W is the same."
    assert is_close(first, again), "The same seed gave two different W."
    assert not np.array_equal(first, other), "Two different seeds gave the same W."


@check("Raise ValueError in __init__ when the activation is not in ACTIVATIONS.", weight=0.5)
def test_unknown_activation() -> None:
    """An unknown activation is refused."""
    DenseLayer(1, 1, "tanh", observe.default_rng(0))
    with pytest.raises(ValueError):
        DenseLayer(1, 1, "tahn", observe.default_rng(0))


@check('Compute inputs @ W + b. The "linear" activation leaves it as it is.',
       needs="test_layer_shapes")
def test_forward() -> None:
    """forward multiplies and adds."""
    layer = layer_with("linear", [[1, 0, -1], [2, 1, 0]], [0, 1, 0])
    assert_close(layer.forward(floats([[1, 2], [3, 0]])), [[5, 3, -1], [3, 1, -3]])
    inputs = varied([[1, 2]])
    assert_close(layer.forward(inputs.copy()), inputs @ [[1, 0, -1], [2, 1, 0]] + [0, 1, 0])


@check("Apply the activation to each sum, after adding b.", needs="test_forward", weight=0.5)
@pytest.mark.parametrize("activation", OUTPUTS)
def test_activation(activation: str) -> None:
    """forward applies the activation"""
    layer = layer_with(activation, [[1, -2]], [1, 1])
    assert_close(layer.forward(floats([[1]])), [OUTPUTS[activation]])
    inputs = varied([[0.5]])
    assert_close(layer.forward(inputs.copy()), FORMULAS[activation](inputs @ [[1, -2]] + 1))


@check("Follow the shapes: dW is shaped like W, db like b, and the result like the inputs. Sum "
       "over the batch, and do not divide.", needs="test_forward", weight=2)
def test_backward() -> None:
    """backward gives the gradients of W, b and the inputs."""
    layer = layer_with("linear", [[1, 0, -1], [2, 1, 0]], [0, 1, 0])
    layer.forward(floats([[1, 2], [3, 0]]))
    assert_close(layer.backward(floats([[1, 1, 1], [0, 2, 1]])), [[0, 3], [-1, 2]])
    assert_close(layer.dW, [[1, 7, 4], [2, 2, 2]])
    assert_same_numbers(layer.db, [1, 3, 2])
    d_outputs = varied([[1, 1, 1]])
    layer.forward(floats([[1, 2]]))
    assert_close(layer.backward(d_outputs.copy()), d_outputs @ [[1, 2], [0, 1], [-1, 0]])


@check("First multiply d_outputs by the slope. The handout's table gives each slope in terms of "
       "the layer's output, not of its sum.", needs="test_backward", weight=0.5)
@pytest.mark.parametrize("activation", SLOPES)
def test_slope(activation: str) -> None:
    """backward passes through the activation's slope"""
    layer = layer_with(activation, [[1, -2]], [1, 1])
    layer.forward(floats([[1]]))
    layer.backward(floats([[1, 1]]))
    assert_same_numbers(layer.db, SLOPES[activation])
    d_outputs = varied([[1, 1]])
    layer.forward(floats([[1]]))
    expected = (d_outputs * SLOPES[activation]) @ [[1], [-2]]
    assert_close(layer.backward(d_outputs), expected)


@check("db has one dimension, like b. Sum over axis 0, without keepdims.", needs="test_backward",
       weight=0.25)
def test_db_shape() -> None:
    """db has the shape of b."""
    layer = layer_with("linear", [[1, -2]], [1, 1])
    layer.forward(floats([[1]]))
    layer.backward(floats([[1, 1]]))
    assert np.shape(layer.db) == np.shape(layer.b)
