"""Arrays that remember how they were made, so that their gradients can be found automatically."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

# Takes the gradient of an operation's result, and returns one gradient for each of its inputs.
Rule = Callable[[np.ndarray], Sequence[np.ndarray]]
EPSILON = 1e-5  # Keeps normalize from dividing by 0.


class Tensor:
    """An array, the tensors that it was made from, and the rule that passes a gradient to them."""

    def __init__(
        self, data: np.ndarray, inputs: Sequence[Tensor] = (), rule: Rule = lambda grad: []
    ) -> None:
        self.data = np.asarray(data)
        self.inputs = inputs
        self.rule = rule
        self.grad: np.ndarray | None = None  # Set by backward.

    def __add__(self, other: Tensor | np.ndarray | float) -> Tensor:
        return add(self, self._as_tensor(other))

    def __mul__(self, other: Tensor | np.ndarray | float) -> Tensor:
        return multiply(self, self._as_tensor(other))

    def __matmul__(self, other: Tensor) -> Tensor:
        return matmul(self, other)

    def _as_tensor(self, other: Tensor | np.ndarray | float) -> Tensor:
        # A constant takes this tensor's type, so that float32 does not grow into float64.
        return other if isinstance(other, Tensor) else Tensor(np.asarray(other, self.data.dtype))


def unbroadcast(grad: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Sum a gradient over each axis along which NumPy repeated an input of this shape."""
    while grad.ndim > len(shape):
        grad = grad.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1:
            grad = grad.sum(axis=axis, keepdims=True)
    return grad


def add(a: Tensor, b: Tensor) -> Tensor:
    """Return a + b."""
    def rule(grad: np.ndarray) -> list[np.ndarray]:
        return [unbroadcast(grad, a.data.shape), unbroadcast(grad, b.data.shape)]
    return Tensor(a.data + b.data, [a, b], rule)


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """Return a * b, entry by entry."""
    def rule(grad: np.ndarray) -> list[np.ndarray]:
        return [unbroadcast(grad * b.data, a.data.shape), unbroadcast(grad * a.data, b.data.shape)]
    return Tensor(a.data * b.data, [a, b], rule)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """Return a @ b. The last two axes are the matrices, and any others are a batch of them."""
    def rule(grad: np.ndarray) -> list[np.ndarray]:
        return [unbroadcast(grad @ b.data.swapaxes(-1, -2), a.data.shape),
                unbroadcast(a.data.swapaxes(-1, -2) @ grad, b.data.shape)]
    return Tensor(a.data @ b.data, [a, b], rule)


def backward(loss: Tensor) -> None:
    """Set the grad of every tensor that the loss was made from."""
    order = _inputs_first(loss, set())
    for tensor in order:
        tensor.grad = None
    loss.grad = np.ones_like(loss.data)
    for tensor in reversed(order):
        assert tensor.grad is not None  # All that used this tensor have had their turn.
        for source, grad in zip(tensor.inputs, tensor.rule(tensor.grad)):
            # Not +=, because a rule may hand the very same array to two inputs.
            source.grad = grad if source.grad is None else source.grad + grad


def _inputs_first(tensor: Tensor, seen: set[Tensor]) -> list[Tensor]:
    """List the tensors behind this one that are not yet seen, each after all of its inputs."""
    if tensor in seen:
        return []
    seen.add(tensor)
    order = []
    for source in tensor.inputs:
        order += _inputs_first(source, seen)
    return order + [tensor]


def relu(x: Tensor) -> Tensor:
    """Return x, with 0 in place of each negative entry."""
    return Tensor(np.maximum(x.data, 0), [x], lambda grad: [grad * (x.data > 0)])


def reshape(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Return the same entries in another shape."""
    return Tensor(x.data.reshape(shape), [x], lambda grad: [grad.reshape(x.data.shape)])


def swap_axes(x: Tensor, first: int, second: int) -> Tensor:
    """Return x with two of its axes exchanged."""
    return Tensor(x.data.swapaxes(first, second), [x], lambda grad: [grad.swapaxes(first, second)])


def lookup(table: Tensor, ids: np.ndarray) -> Tensor:
    """Return the table's row for each id."""
    def rule(grad: np.ndarray) -> list[np.ndarray]:
        d_table = np.zeros_like(table.data)
        np.add.at(d_table, ids, grad)  # Unlike +=, this adds once for each repeat of an id.
        return [d_table]
    return Tensor(table.data[ids], [table], rule)


def softmax(x: Tensor) -> Tensor:
    """Turn the scores along the last axis into shares that add up to 1."""
    shares = np.exp(x.data - x.data.max(axis=-1, keepdims=True))  # At most 1, so no overflow.
    shares /= shares.sum(axis=-1, keepdims=True)

    def rule(grad: np.ndarray) -> list[np.ndarray]:
        # What one share gains the others lose, so a score counts only by beating the average.
        average = (grad * shares).sum(axis=-1, keepdims=True)
        return [shares * (grad - average)]
    return Tensor(shares, [x], rule)


def normalize(x: Tensor) -> Tensor:
    """Scale each row along the last axis, so that the mean of its squares is 1."""
    size = np.sqrt((x.data**2).mean(axis=-1, keepdims=True) + EPSILON)
    scaled = x.data / size

    def rule(grad: np.ndarray) -> list[np.ndarray]:
        # Stretching a row changes nothing, so the part of grad that lies along the row is lost.
        along = (grad * scaled).mean(axis=-1, keepdims=True)
        return [(grad - scaled * along) / size]
    return Tensor(scaled, [x], rule)


def cross_entropy(scores: Tensor, targets: np.ndarray) -> Tensor:
    """Return the mean of -log(the target's chance). scores is (rows, choices), targets (rows,)."""
    rows = np.arange(len(targets))
    shifted = scores.data - scores.data.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    totals = powers.sum(axis=1)
    # The log is taken apart, because a tiny chance would round to 0, which has no log.
    losses = np.log(totals) - shifted[rows, targets]

    def rule(grad: np.ndarray) -> list[np.ndarray]:
        d_scores = powers / totals[:, np.newaxis]
        d_scores[rows, targets] -= 1
        d_scores *= grad / len(targets)
        return [d_scores]
    return Tensor(losses.mean(), [scores], rule)
