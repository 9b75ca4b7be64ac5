"""Part h, steps 1 to 3: arrays that remember how they were made. See the handout.

Tensor is given. Replace each `raise NotImplementedError` line with your code.
"""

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
    raise NotImplementedError("unbroadcast")


def add(a: Tensor, b: Tensor) -> Tensor:
    """Return a + b."""
    raise NotImplementedError("add")


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """Return a * b, entry by entry."""
    raise NotImplementedError("multiply")


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """Return a @ b. The last two axes are the matrices, and any others are a batch of them."""
    raise NotImplementedError("matmul")


def backward(loss: Tensor) -> None:
    """Set the grad of every tensor that the loss was made from."""
    raise NotImplementedError("backward")


def relu(x: Tensor) -> Tensor:
    """Return x, with 0 in place of each negative entry."""
    raise NotImplementedError("relu")


def reshape(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Return the same entries in another shape."""
    raise NotImplementedError("reshape")


def swap_axes(x: Tensor, first: int, second: int) -> Tensor:
    """Return x with two of its axes exchanged."""
    raise NotImplementedError("swap_axes")


def lookup(table: Tensor, ids: np.ndarray) -> Tensor:
    """Return the table's row for each id."""
    raise NotImplementedError("lookup")


def softmax(x: Tensor) -> Tensor:
    """Turn the scores along the last axis into shares that add up to 1."""
    raise NotImplementedError("softmax")


def normalize(x: Tensor) -> Tensor:
    """Scale each row along the last axis, so that the mean of its squares is 1."""
    raise NotImplementedError("normalize")


def cross_entropy(scores: Tensor, targets: np.ndarray) -> Tensor:
    """Return the mean of -log(the target's chance). scores is (rows, choices), targets (rows,)."""
    raise NotImplementedError("cross_entropy")
