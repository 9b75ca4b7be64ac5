"""Public checks of autograd.py."""
import numpy as np

from autograd import (add, cross_entropy, lookup, matmul, multiply, normalize, relu, reshape,
                      softmax, swap_axes, unbroadcast)
from grader.judge.checks import check, observe, submission_random

from .tools import assert_close, assert_keeps_type, assert_rule, random_arrays

TYPE_HINT = ("np.zeros, np.ones, np.eye and np.sqrt of a plain number give float64, and so does a "
             "product with an array of ints. Use np.zeros_like, a dtype or astype.")


@check("Sum away each axis that NumPy put in front.", criterion="arithmetic")
def test_unbroadcast() -> None:
    """unbroadcast sums over a new axis."""
    assert_close(unbroadcast(np.array([[1.0, 2, 3], [10, 20, 30]]), (3,)), [11, 22, 33])
    grad, = random_arrays((2, 2))
    assert_close(unbroadcast(grad.copy(), (2,)), grad[0] + grad[1])


@check("Where the input's size is 1, sum with keepdims=True.", criterion="arithmetic",
       needs="test_unbroadcast")
def test_unbroadcast_column() -> None:
    """unbroadcast sums over a stretched axis."""
    assert_close(unbroadcast(np.array([[1.0, 2, 3], [10, 20, 30]]), (2, 1)), [[6], [60]])


@check("Return Tensor(the result, [a, b], rule).", criterion="arithmetic")
def test_add() -> None:
    """add has the right result and gradients."""
    a, b = random_arrays((2,), (2,))
    assert_close(observe.result_of(add, [a, b]), a + b)
    assert_rule("add", add, [a, b])


@check("If a grows a little, how much does a * b grow?", criterion="arithmetic")
def test_multiply() -> None:
    """multiply has the right result and gradients."""
    a, b = random_arrays((3,), (3,))
    assert_close(observe.result_of(multiply, [a, b]), a * b)
    assert_rule("multiply", multiply, [a, b])


@check("Each gradient is a product of grad and the other input. Only one order, with one of them "
       "transposed, gives the right shape.", criterion="arithmetic", weight=1.5)
def test_matmul() -> None:
    """matmul has the right result and gradients."""
    a, b = random_arrays((2, 3), (3, 4))
    assert_close(observe.result_of(matmul, [a, b]), a @ b)
    assert_rule("matmul", matmul, [a, b])


@check("Pass both gradients of add through unbroadcast.", criterion="arithmetic", needs="test_add")
def test_add_broadcast() -> None:
    """add sums a broadcast back."""
    assert_rule("add", add, random_arrays((2, 3), (3,)))


@check(TYPE_HINT, criterion="arithmetic", needs="test_matmul", weight=0.25)
def test_arithmetic_type() -> None:
    """add, multiply and matmul keep float32 as it is."""
    for name, operation in {"add": add, "multiply": multiply, "matmul": matmul}.items():
        assert_keeps_type(name, operation, [(2, 2), (2, 2)])
        assert_keeps_type(name, operation, [(2, 1, 2), (2, 2)])


@check("Start the loss at a gradient of 1. Give each tensor's grad to its rule, and what comes "
       "back to its inputs.", criterion="backward", weight=2)
def test_chain() -> None:
    """backward follows a chain."""
    k = submission_random().randrange(4, 99)
    grads = observe.grads_after_backward({"x": [], "y": [(k, "x")], "loss": [(3, "y")]})
    assert grads == {"x": 3 * k, "y": 3, "loss": 1}


@check("A tensor that is used twice gets the sum of both gradients. Do not overwrite the first.",
       criterion="backward", needs="test_chain", weight=2)
def test_used_twice() -> None:
    """backward adds the gradients of a tensor that is used twice."""
    assert observe.grads_after_backward({"x": [], "loss": [(2, "x"), (3, "x")]})["x"] == 5


@check("Call a tensor's rule once, after every tensor that uses it has had its turn.",
       criterion="backward", needs="test_used_twice", weight=1.5)
def test_order() -> None:
    """backward waits until a gradient is complete."""
    for terms in ([(5, "y"), (7, "z")], [(7, "z"), (5, "y")]):
        sums = {"x": [], "y": [(2, "x")], "z": [(3, "y")], "loss": terms}
        assert observe.grads_after_backward(sums) == {"x": 52, "y": 26, "z": 7, "loss": 1}


@check("First forget the grad of every tensor behind the loss.", criterion="backward",
       needs="test_chain")
def test_again() -> None:
    """A second backward starts afresh."""
    sums = {"x": [], "y": [(2, "x")], "loss": [(3, "y")]}
    assert observe.grads_after_backward(sums, times=2) == {"x": 6, "y": 3, "loss": 1}


@check(TYPE_HINT, criterion="backward", needs="test_chain", weight=0.25)
def test_backward_type() -> None:
    """backward keeps float32 as it is."""
    assert observe.types_after_backward() == ["float32", "float32"]


@check("An entry that relu set to 0 has no say in the loss.", criterion="operations")
def test_relu() -> None:
    """relu has the right result and gradient."""
    x = np.abs(random_arrays((4,))[0]) * [1, -1, -1, 1]
    assert_close(observe.result_of(relu, [x]), x * [1, 0, 0, 1])
    assert_rule("relu", relu, [x])


@check("Each entry's gradient goes back to where the entry came from.", criterion="operations")
def test_reshape() -> None:
    """reshape has the right result and gradient."""
    x, = random_arrays((2, 3))
    assert_close(observe.result_of(reshape, [x], (3, 2)), x.reshape(3, 2))
    assert_rule("reshape", reshape, [x], (3, 2))


@check("What undoes a swap? A reshape gives the right shape, but not the right order.",
       criterion="operations")
def test_swap_axes() -> None:
    """swap_axes has the right result and gradient."""
    x, = random_arrays((2, 3))
    assert_close(observe.result_of(swap_axes, [x], 0, 1), x.T)
    assert_rule("swap_axes", swap_axes, [x], 0, 1)


@check("The table is the only input. Start from zeros of its shape.", criterion="operations")
def test_lookup() -> None:
    """lookup has the right result and gradient."""
    table, = random_arrays((3, 2))
    assert_close(observe.result_of(lookup, [table], np.array([2, 0])), [table[2], table[0]])
    assert_rule("lookup", lookup, [table], np.array([2, 0]))


@check("Use np.add.at: += counts a repeated id only once.", criterion="operations",
       needs="test_lookup")
def test_repeated_ids() -> None:
    """lookup adds the gradients of a repeated id."""
    assert_rule("lookup", lookup, random_arrays((2, 1)), np.array([1, 1, 0]))


@check("Work along the last axis, with keepdims=True, so that each row adds up to 1.",
       criterion="operations")
def test_softmax() -> None:
    """softmax turns each row into shares."""
    share = submission_random().randrange(1, 40) / 100
    shares = [[0.25, 0.75], [share, 1 - share]]
    assert_close(observe.result_of(softmax, [np.log(shares) + [[1], [3]]]), shares)


@check("A score changes every share of its row, and not only its own.", criterion="operations",
       needs="test_softmax", weight=1.5)
def test_softmax_gradient() -> None:
    """softmax has the right gradient."""
    assert_rule("softmax", softmax, random_arrays((2, 3)))


@check("Divide each row by the root of: the mean of its squares, plus EPSILON.",
       criterion="operations")
def test_normalize() -> None:
    """normalize gives each row the same size."""
    k = submission_random().randrange(2, 99)
    assert_close(observe.result_of(normalize, [[[1, 7], [-k, k]]]), [[0.2, 1.4], [-1, 1]])


@check("An entry also changes the size of its row, and so every other entry of the result.",
       criterion="operations", needs="test_normalize", weight=1.5)
def test_normalize_gradient() -> None:
    """normalize has the right gradient."""
    assert_rule("normalize", normalize, random_arrays((2, 3)))


@check("Take the mean over the rows, with the natural log.", criterion="operations")
def test_cross_entropy() -> None:
    """cross_entropy is the mean surprise at the targets."""
    chance = submission_random().randrange(1, 40) / 100
    scores = np.log([[0.25, 0.75], [chance, 1 - chance]]) + 2
    loss = observe.result_of(cross_entropy, [scores], np.array([1, 0]))
    assert_close(loss, -np.log(0.75 * chance) / 2)


@check("The loss is a mean, so divide by the number of rows. Multiply by grad, which need not be "
       "1.", criterion="operations", needs="test_cross_entropy", weight=1.5)
def test_cross_entropy_gradient() -> None:
    """cross_entropy has the right gradient."""
    assert_rule("cross_entropy", cross_entropy, random_arrays((2, 3)), np.array([2, 0]))


@check(TYPE_HINT, criterion="operations", needs="test_cross_entropy", weight=0.5)
def test_operations_type() -> None:
    """The other operations keep float32 as it is."""
    shapes, ids = [(2, 3)], np.array([1, 0])
    assert_keeps_type("relu", relu, shapes)
    assert_keeps_type("reshape", reshape, shapes, (3, 2))
    assert_keeps_type("swap_axes", swap_axes, shapes, 0, 1)
    assert_keeps_type("lookup", lookup, shapes, ids)
    assert_keeps_type("softmax", softmax, shapes)
    assert_keeps_type("normalize", normalize, shapes)
    assert_keeps_type("cross_entropy", cross_entropy, shapes, ids)
