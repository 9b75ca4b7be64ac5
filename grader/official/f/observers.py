"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import inspect
import os
import tracemalloc
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np

default_rng = np.random.default_rng


def set_weights(layer: Any, weights: Any, biases: Any) -> None:
    layer.W[...], layer.b[...] = weights, biases


def set_parameters(network: Any, values: list[Any]) -> None:
    for parameter, value in zip(network.parameters(), values):
        parameter[...] = value


def set_chances(network: Any, chances: Sequence[float]) -> None:
    """Make a network of one hidden layer predict these chances after any context."""
    set_parameters(network, [0, 0, 0, 0, np.log(chances)])


def random_arrays(shapes: list[tuple[int, ...]], seed: int) -> list[np.ndarray]:
    rng = default_rng(seed)
    return [rng.uniform(-1, 1, shape).astype(np.float32) for shape in shapes]


def set_random_parameters(network: Any, seed: int) -> None:
    set_parameters(network, random_arrays([each.shape for each in network.parameters()], seed))


def nudged(values: Sequence[Any], step: float) -> Iterator[list[Any]]:
    """Yield copies of the arrays with each entry in turn a step up, then a step down."""
    for number, value in enumerate(values):
        for index in np.ndindex(value.shape):
            for nudge in (step, -step):
                copies = [each.astype(float) for each in values]
                copies[number][index] += nudge
                yield copies


def nudged_losses(network: Any, contexts: Any, targets: Any, step: float) -> list[float]:
    losses = []
    for values in nudged([each.copy() for each in network.parameters()], step):
        set_parameters(network, values)
        losses.append(float(network.loss(contexts.copy(), targets.copy())))
    return losses


def defaults_of(function: Any) -> list[Any]:
    parameters = inspect.signature(function).parameters.values()
    return [each.default if isinstance(each.default, (int, float, str)) else None
            for each in parameters if each.default is not each.empty]


def completions(generator: Any, prompt: str, n_words: int, times: int) -> list[str]:
    return [generator.complete(prompt, n_words) for _ in range(times)]


class WatchedNetwork:
    """Stands for a network, and notes what each step of training was given and what it did."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._latest: dict[str, Any] = {}
        self.largest_batch = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_network"), name)

    def predict(self, contexts: Any) -> Any:
        return self._network.predict(self._noted(contexts))

    def loss(self, contexts: Any, targets: Any) -> Any:
        return self._network.loss(self._noted(contexts), targets)

    def loss_and_gradients(self, contexts: Any, targets: Any) -> Any:
        loss, gradients = self._network.loss_and_gradients(self._noted(contexts), targets)
        self._latest = {"contexts": np.array(contexts), "targets": np.array(targets),
                        "loss": float(loss), "gradients": [np.array(each) for each in gradients]}
        return loss, gradients

    def latest_step(self) -> dict[str, Any]:
        return {**self._latest, "after": [np.array(each) for each in self._network.parameters()]}

    def _noted(self, contexts: Any) -> Any:
        self.largest_batch = max(self.largest_batch, len(contexts))
        return contexts


def train_and_watch(trainer: Any, network: WatchedNetwork, *arguments: Any) -> tuple[Any, Any]:
    """Return the history, and a record of the step at each call of on_batch."""
    steps = []
    return trainer.train(*arguments, lambda: steps.append(network.latest_step())), steps


def train_and_steer(trainer: Any, network: Any, chances: list[float], patience: int) -> Any:
    """Train for one step an epoch, after which the held-out word gets the next of these chances.

    Return the history, and the chance that the word has at the end.
    """
    stages = cycle([1 - chance, chance] for chance in chances)
    history = trainer.train(np.array([0, 1, 0]), np.array([1, 1, 1]), len(chances), patience,
                            lambda: set_chances(network, next(stages)))
    return history, network.predict(np.array([[1, 1]]))[0, 1]


def peak_bytes(network: Any, contexts: Any, targets: Any) -> int:
    """Return the most memory that one step of training holds at once."""
    tracemalloc.start()
    try:
        network.loss_and_gradients(contexts, targets)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def move(source: str, target: str) -> None:
    """Done here, the move is one of the calls that a failure shows."""
    os.replace(source, target)


def keep_only_format(path: str) -> None:
    np.savez(path, format=saved_format(path))


def saved_format(path: str) -> Any:
    """Read every entry with pickle switched off, and return the one named "format"."""
    with np.load(path, allow_pickle=False) as saved:
        return dict(saved).get("format", np.array(None)).tolist()


def cut_in_half(path: str) -> None:
    os.truncate(path, os.path.getsize(path) // 2)


def change_format(path: str, version: int, pickled: bool = False) -> None:
    with np.load(path, allow_pickle=False) as saved:
        entries: dict[str, Any] = dict(saved)
    np.savez(path, **{**entries, "format": np.array(version, dtype=object if pickled else int)})
