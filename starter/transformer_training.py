"""Trains part h's transformer, measures it, and saves it.

This file is provided. There is nothing to write here, and you do not hand it in.
"""

from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from autograd import Tensor, backward, softmax
from transformer import Transformer

FORMAT = 1
WARM_UP = 20  # The first steps are short, while the optimizers learn what a gradient is like.
BLOCK_RATE, OUTPUT_RATE, EMBEDDING_RATE = 0.02, 0.015, 0.15
DECAY = 0.001  # The share of each weight that a full step forgets.


class Adam:
    """Gives each entry a step of about the same size, along the mean of its recent gradients."""

    def __init__(self, tensor: Tensor, rate: float) -> None:
        self.tensor, self.rate = tensor, rate
        self._mean, self._square = np.zeros_like(tensor.data), np.zeros_like(tensor.data)
        self._steps = 0

    def direction(self, grad: np.ndarray) -> np.ndarray:
        self._steps += 1
        self._mean = 0.9 * self._mean + 0.1 * grad
        self._square = 0.99 * self._square + 0.01 * grad**2
        # Both start at 0, and so are too small at first.
        mean, square = self._mean / (1 - 0.9**self._steps), self._square / (1 - 0.99**self._steps)
        direction: np.ndarray = mean / (np.sqrt(square) + 1e-10)
        return direction


class Muon:
    """Moves a matrix about equally far in every direction that its recent gradients point in."""

    def __init__(self, tensor: Tensor, rate: float) -> None:
        rows, columns = tensor.data.shape
        self.tensor, self.rate = tensor, rate * max(1, columns / rows) ** 0.5
        self._momentum = np.zeros_like(tensor.data)

    def direction(self, grad: np.ndarray) -> np.ndarray:
        self._momentum = 0.9 * self._momentum + grad
        step = grad + 0.9 * self._momentum
        return _evened(step.T).T if len(step) > len(step.T) else _evened(step)


def _evened(matrix: np.ndarray) -> np.ndarray:
    """Bring all the singular values of a wide matrix near 1, by Newton and Schulz's iteration."""
    even: np.ndarray = matrix / (np.linalg.norm(matrix) + 1e-7)
    for _ in range(5):
        square = even @ even.T
        even = 3.4445 * even + (2.0315 * square @ square - 4.775 * square) @ even
    return even


def train(model: Transformer, ids: list[int], n_steps: int, batch_size: int,
          seed: int = 0) -> Iterator[float]:
    """Take one step at a time, and yield its loss. ids must be longer than the context."""
    optimizers: list[Adam | Muon] = [
        Adam(model.embeddings, EMBEDDING_RATE), Adam(model.positions, OUTPUT_RATE),
        Adam(model.output, OUTPUT_RATE),
        *(Muon(tensor, BLOCK_RATE) for block in model.blocks for tensor in block.parameters())]
    windows = _windows(np.array(ids), model.context_size, np.random.default_rng(seed))
    for step in range(n_steps):
        loss = model.loss(np.array([next(windows) for _ in range(batch_size)]))
        backward(loss)
        pace = min((step + 1) / WARM_UP, 1, 1.25 * (1 - step / n_steps))
        for optimizer in optimizers:
            tensor = optimizer.tensor
            if tensor.grad is None:
                raise ValueError("backward left a parameter with no gradient.")
            tensor.data *= 1 - pace * DECAY
            tensor.data -= pace * optimizer.rate * optimizer.direction(tensor.grad)
        yield float(loss.data)


def _windows(ids: np.ndarray, length: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Go through the text again and again, cut at other places and shuffled each time."""
    if len(ids) <= length:
        raise ValueError(f"The text must have more than {length} tokens.")
    while True:
        for start in rng.permutation(np.arange(rng.integers(length), len(ids) - length, length)):
            yield ids[start:start + length + 1]


def chances(model: Transformer, before: int, ids: list[int]) -> list[float]:
    """Return the chance of each id of a text. `before` is the id that stands before the text."""
    text = np.array([before, *ids])
    found: list[float] = []
    while len(found) < len(ids):
        # The windows overlap, so that a token has at least half a context before it.
        start = max(0, len(found) - model.context_size // 2)
        window = text[start:start + model.context_size + 1]
        rows = softmax(model.forward(window[np.newaxis, :-1])).data[0]
        found += rows[np.arange(len(rows)), window[1:]][len(found) - start:].tolist()
    return found


def save(path: Path, model: Transformer, merges: list[tuple[int, int]]) -> None:
    """Write the model and its tokens to one .npz file."""
    sizes = [*model.positions.data.shape, model.blocks[0].attention.n_heads, len(model.blocks)]
    np.savez(path, *(tensor.data for tensor in model.parameters()), transformer_format=FORMAT,
             sizes=sizes, merges=np.array(merges, dtype=int))


def load(path: Path) -> tuple[Transformer, list[tuple[int, int]]]:
    """Return what save wrote. Raise ValueError for any other file."""
    try:
        with np.load(path, allow_pickle=False) as saved:
            if saved["transformer_format"] != FORMAT:
                raise ValueError("another format")
            merges = [(left, right) for left, right in saved["merges"].tolist()]
            model = Transformer(256 + len(merges), *saved["sizes"].tolist())
            for number, tensor in enumerate(model.parameters()):
                tensor.data[...] = saved[f"arr_{number}"]
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise ValueError(f"{path} is not a saved transformer, or is damaged.") from error
    return model, merges
