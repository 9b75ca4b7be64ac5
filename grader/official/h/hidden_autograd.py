"""Hidden checks of autograd.py."""
import random
from typing import Any

import numpy as np

from autograd import (add, cross_entropy, lookup, matmul, multiply, normalize, relu, reshape,
                      softmax, swap_axes)
from grader.judge.checks import check, observe

from . import hidden_oracle as oracle
from .tools import assert_close, assert_rule, random_arrays

BROADCASTS = [((2, 3, 2), (2,)), ((2, 1), (1, 3)), ((), (2, 2)), ((3, 1, 1), (2, 3, 2, 2)),
              ((1, 2), (2,)), ((2, 2), ())]
BROADCAST_HINT = ("Either input may be broadcast: along several new axes, along axes of size 1, or "
                  "from a single number. Unbroadcast last, after any product.")


def assert_right(name: str, operation: Any, arrays: list[Any], expected: Any, *others: Any) -> None:
    assert_close(observe.result_of(operation, arrays, *others), expected)
    assert_rule(name, operation, arrays, *others)


@check(BROADCAST_HINT, criterion="arithmetic", needs="test_add_broadcast", weight=0.5)
def test_any_sum() -> None:
    """add is right for any shapes."""
    for a, b in (random_arrays(*shapes) for shapes in BROADCASTS):
        assert_right("add", add, [a, b], a + b)


@check(BROADCAST_HINT, criterion="arithmetic", needs="test_multiply")
def test_any_product() -> None:
    """multiply is right for any shapes."""
    for a, b in (random_arrays(*shapes) for shapes in BROADCASTS):
        assert_right("multiply", multiply, [a, b], a * b)


@check(".T reverses all the axes: swap only the last two. A matrix that serves a whole batch has "
       "been broadcast.", criterion="arithmetic", needs="test_matmul")
def test_any_matmul() -> None:
    """matmul is right for batches of matrices."""
    for shapes in [((2, 3, 2), (2, 2)), ((2, 2, 2, 3), (2, 2, 3, 2)), ((2, 2), (3, 2, 1)),
                   ((1, 2, 2), (2, 2, 2))]:
        a, b = random_arrays(*shapes)
        assert_right("matmul", matmul, [a, b], a @ b)


@check("A rule may hand one array to several inputs, so add with +, and not with +=.",
       criterion="backward", needs="test_order")
def test_any_graph() -> None:
    """backward is right for any graph."""
    chance = random.Random(0)
    for size in range(3, 15):
        sums: dict[str, list[tuple[int, str]]] = {"0": []}
        for number in range(1, size):
            sources = [number - 1, *chance.choices(range(number), k=2)]
            sums[str(number)] = [(chance.choice([1, 1, 1, -2]), str(source))
                                 for source in chance.sample(sources, 3)]
        expected = dict.fromkeys(sums, 0) | {str(size - 1): 1}
        for name, terms in reversed(sums.items()):
            for weight, source in terms:
                expected[source] += weight * expected[name]
        assert observe.grads_after_backward(sums) == expected


@check("A gradient has the shape of its tensor's data.", criterion="backward", needs="test_chain",
       weight=0.5)
def test_shape_of_gradient() -> None:
    """backward works on arrays, and not only on numbers."""
    grads = observe.grads_after_backward({"x": [], "loss": [(2, "x")]}, shape=(1, 1))
    assert grads == {"x": [[2]], "loss": [[1]]}


@check("Remember which tensors you have seen. Each residual connection doubles the number of "
       "paths, so there are far too many to follow one by one.", criterion="backward",
       needs="test_order", weight=0.5)
def test_deep_graph() -> None:
    """backward visits each tensor once."""
    sums = {str(number): [(0.5, str(number - 1))] * (2 if number else 0) for number in range(150)}
    assert observe.grads_after_backward(sums)["0"] == 1


@check("Use the axes and the shape that you are given. ids may have any shape.",
       criterion="operations", needs="test_swap_axes")
def test_any_rearranging() -> None:
    """relu, reshape and swap_axes are right for any shape."""
    x, = random_arrays((2, 2, 2, 3))
    assert_right("relu", relu, [x], np.maximum(x, 0))
    assert_right("reshape", reshape, [x], x.reshape(4, 6), (4, 6))
    for axes in ((1, 2), (3, 0), (-1, -2)):
        assert_right("swap_axes", swap_axes, [x], x.swapaxes(*axes), *axes)


@check("ids may be a whole batch, (batch, length).", criterion="operations",
       needs="test_repeated_ids", weight=0.5)
def test_any_lookup() -> None:
    """lookup is right for a batch of ids."""
    table, ids = random_arrays((4, 2))[0], np.array([[3, 0, 3], [0, 1, 3]])
    assert_right("lookup", lookup, [table], table[ids], ids)


@check("Use axis=-1, whatever the number of axes. Take each row's own largest score off it, so "
       "that exp cannot overflow. A score of -inf gets a share of 0.", criterion="operations",
       needs="test_softmax_gradient")
def test_any_softmax() -> None:
    """softmax is right for any shape, and for huge scores."""
    for x in [*random_arrays((3,), (2, 2, 2, 2)),
              np.array([[1000, 1001, -np.inf], [-1000, -1002, -1001]])]:
        assert_right("softmax", softmax, [x], oracle.softmax(x))


@check("Use axis=-1, whatever the number of axes. EPSILON goes under the root.",
       criterion="operations", needs="test_normalize_gradient")
def test_any_normalize() -> None:
    """normalize is right for any shape, and for a row of zeros."""
    for x in [*random_arrays((2, 3, 3), (2, 2, 3)), np.array([[0, 0], [0.003, -0.001]])]:
        assert_right("normalize", normalize, [x], oracle.normalize(x))


@check("Take each row's largest score off it. A tiny chance rounds to 0, which has no log, so "
       "write the log of the quotient as a difference.", criterion="operations",
       needs="test_cross_entropy_gradient")
def test_any_cross_entropy() -> None:
    """cross_entropy is right for huge scores, and repeated targets."""
    for scores, targets in [(random_arrays((4, 3))[0], np.array([1, 1, 0, 1])),
                            (np.array([[1000.0, 0], [-1000, -1001]]), np.array([1, 0]))]:
        assert_right("cross_entropy", cross_entropy, [scores],
                     oracle.cross_entropy(scores, targets), targets)
