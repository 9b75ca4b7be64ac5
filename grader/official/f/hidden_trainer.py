"""Hidden checks of ModelTrainer."""
import math
from typing import Any

import numpy as np

from grader.judge.books import SHORT_BOOK
from grader.judge.checks import observe, on_books
from model_trainer import ModelTrainer
from neural_network import NeuralNetwork

from . import hidden_oracle as oracle
from .public_trainer import assert_early_stop, check
from .tools import BOOK_HINT, assert_close, floats, randomize

HELD_OUT = np.array([3, 1, 4, 1, 5, 9, 2, 6])


def watch(n_examples: int, batch_size: int, epochs: int, seed: int = 0) -> tuple[Any, Any, Any]:
    """Train on the text 0, 1, 2... Return the first parameters, the history and the steps."""
    network = NeuralNetwork(n_examples + 2, 2, 2, [3])
    values = randomize(network)
    watched = observe.WatchedNetwork(network)
    trainer = ModelTrainer(watched, 0.1, "linear", 0.5, batch_size, seed)
    history, steps = observe.train_and_watch(trainer, watched, np.arange(n_examples + 2),
                                             HELD_OUT.copy(), epochs, epochs)
    assert len(steps) == epochs * math.ceil(n_examples / batch_size)
    return values, history, steps


def order_of(steps: list[dict[str, Any]]) -> list[int]:
    return [target for step in steps for target in step["targets"].tolist()]


@check("Every example counts the same, so weigh each batch's loss by its size. Measuring must not "
       "change the network.", needs="test_perplexity")
def test_any_perplexity() -> None:
    """perplexity does not depend on the batch size."""
    network = NeuralNetwork(10, 2, 2, [3])
    values = randomize(network)
    ids = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9])
    for batch_size in (1, 2, 4, 10, 100):
        trainer = ModelTrainer(network, 0.1, "linear", 0.5, batch_size)
        assert_close(trainer.perplexity(ids.copy()), math.exp(oracle.text_loss(values, ids)))


@check("Each trainer keeps its own running means and count of steps from one update to the next. "
       "Decay first, and then step.", needs="test_weight_decay")
def test_many_updates() -> None:
    """update follows the handout's rule over several steps."""
    rng = np.random.default_rng(0)
    for decay in (0.0, 0.8):
        network = NeuralNetwork(3, 2, 2, [2, 2])
        values = randomize(network)
        trainer = ModelTrainer(network, 0.01, "constant", decay)
        steps = [([floats(rng.normal(size=value.shape)) for value in values], rate)
                 for rate in (0.3, 0.1, 0.2)]
        for gradients, rate in steps:
            trainer.update([each.copy() for each in gradients], rate)
        for parameter, expected in zip(network.parameters(), oracle.updated(values, steps, decay)):
            assert_close(parameter, expected)


@check("Each epoch, shuffle anew with the trainer's own generator. Use every example once, in as "
       "few batches as batch_size allows, and call on_batch() once after each.",
       needs="test_examples")
def test_batches() -> None:
    """Each epoch visits every example once, in a new order."""
    steps, again, other = (watch(23, 10, 2, seed)[2] for seed in (1, 1, 2))
    for step in steps:
        assert len(step["targets"]) <= 10, "A batch is larger than batch_size."
        assert_close(step["contexts"], step["targets"][:, np.newaxis] - np.array([2, 1]))
    first, second = order_of(steps[:3]), order_of(steps[3:])
    assert [sorted(first), sorted(second)] == [list(range(2, 25))] * 2
    assert sorted(first) != first != second, "The examples were not shuffled for each epoch."
    assert order_of(again) == order_of(steps)
    assert order_of(other) != order_of(steps), "Two different seeds gave the same order."


@check("The progress is the steps done so far over the steps of all the epochs. It starts at 0, "
       "grows with every batch, and does not start again with each epoch. Nor do `t` and `square`.",
       needs="test_many_updates")
def test_schedule_in_training() -> None:
    """train takes each step at the schedule's rate."""
    values, _, steps = watch(12, 4, 2)
    taken = [(step["gradients"], 0.1 * (1 - done / len(steps))) for done, step in enumerate(steps)]
    for parameter, expected in zip(steps[-1]["after"], oracle.updated(values, taken, 0.5)):
        assert_close(parameter, expected)


@check("The first of each pair is the mean of that epoch's batch losses. The second is the mean "
       "loss, not the perplexity, on the held-out text when the epoch ends.",
       needs="test_examples")
def test_history() -> None:
    """train reports each epoch's training and held-out loss."""
    _, history, steps = watch(12, 4, 2)
    assert_close(history, [(np.mean([step["loss"] for step in epoch]),
                            oracle.text_loss(epoch[-1]["after"], HELD_OUT))
                           for epoch in (steps[:3], steps[3:])])


@check("Compare with the best epoch so far, not the one before, and start counting again at each "
       "new best. Put the best weights back even when every epoch has run.",
       needs="test_early_stopping")
def test_patience() -> None:
    """Early stopping follows the patience."""
    assert_early_stop([0.5, 0.4, 0.7, 0.2, 0.6, 0.9], patience=2, epochs_run=5, kept=3)
    assert_early_stop([0.6, 0.5, 0.9], patience=1, epochs_run=2, kept=1)
    assert_early_stop([0.3, 0.7, 0.4, 0.5], patience=3, epochs_run=4, kept=2)
    assert_early_stop([0.2, 0.3, 0.4], patience=1, epochs_run=3, kept=3)


@check("Count the steps of this call of train alone. Only `t` and `square` carry on.", weight=0.25,
       needs="test_schedule_in_training")
def test_training_again() -> None:
    """A second call of train starts the schedule again."""
    network = NeuralNetwork(10, 2, 2, [3])
    values, watched = randomize(network), observe.WatchedNetwork(network)
    trainer = ModelTrainer(watched, 0.1, "linear", 0.5, 100)
    steps = [observe.train_and_watch(trainer, watched, np.arange(10), HELD_OUT.copy(), 1, 1)[1][0]
             for _ in range(2)]
    taken = [(step["gradients"], 0.1) for step in steps]
    for parameter, expected in zip(steps[-1]["after"], oracle.updated(values, taken, 0.5)):
        assert_close(parameter, expected)


def assert_defaults(function: Any, expected: list[Any]) -> None:
    for default, wanted in zip(observe.defaults_of(function), expected):
        assert default in (wanted, None)  # With None, the function itself fills it in.


@check("Keep the default values that the starter gives to __init__.", weight=0.25,
       needs="test_learning")
def test_defaults() -> None:
    """ModelTrainer has the handout's defaults."""
    assert_defaults(ModelTrainer, [0.02, "linear", 0.6, 1024])


@check("Keep the default values that the starter gives to train.", weight=0.25,
       needs="test_learning")
def test_training_defaults() -> None:
    """train has the handout's defaults."""
    assert_defaults(ModelTrainer(NeuralNetwork(2, 1, 1, [1])).train, [4, 2])


def book_ids(length: int) -> np.ndarray:
    """Return a book whose later half has other words than its first."""
    ids: np.ndarray = np.random.default_rng(0).integers(20, size=length)
    ids[length // 2:] += 20
    return ids


@check(BOOK_HINT, needs="test_examples", weight=0.25, slow=5)
@on_books
def test_examples_of_a_book(length: int) -> None:
    """make_examples works on a whole book."""
    ids = np.arange(length) % 3000
    contexts, targets = ModelTrainer(NeuralNetwork(3000, 2, 2, [2])).make_examples(ids.copy())
    assert np.array_equal(contexts, np.column_stack([ids[:-2], ids[1:-1]])), "Contexts are wrong."
    assert np.array_equal(targets, ids[2:]), "Targets are wrong."


@check("Measure every example, and average the losses before you take exp: a product of thousands "
       "of chances rounds to 0.", needs="test_any_perplexity", weight=0.5, slow=5)
@on_books
def test_perplexity_of_a_book(length: int) -> None:
    """perplexity works on a whole book."""
    network, ids = NeuralNetwork(40, 2, 2, [3]), book_ids(length)
    expected = math.exp(oracle.text_loss(randomize(network), ids))
    assert_close(ModelTrainer(network).perplexity(ids), expected)


@check("A book's chances do not fit in memory all at once, so give the network one batch at a "
       "time.", needs="test_perplexity", weight=0.25, slow=5)
def test_perplexity_in_batches() -> None:
    """perplexity measures a book in batches."""
    watched, ids = observe.WatchedNetwork(NeuralNetwork(40, 2, 2, [3])), book_ids(SHORT_BOOK)
    ModelTrainer(watched).perplexity(ids)
    assert watched.largest_batch < len(ids) - 2, "The network was given the whole book at once."


@check(f"{BOOK_HINT} The examples' numbers need a wide type such as np.int64.",
       needs="test_batches", weight=0.5, slow=5)
@on_books
def test_training_on_a_book(length: int) -> None:
    """An epoch visits every example of a whole book."""
    watched, ids = observe.WatchedNetwork(NeuralNetwork(40, 2, 2, [3])), book_ids(length)
    trainer = ModelTrainer(watched, 0.01, "linear", 0.5, 200)
    _, steps = observe.train_and_watch(trainer, watched, ids.copy(), HELD_OUT.copy(), 1, 1)
    assert sorted(order_of(steps)) == sorted(ids[2:].tolist())
