"""Public checks of ModelTrainer."""
from functools import partial

import numpy as np
import pytest

from grader.judge import checks
from grader.judge.checks import observe, submission_random
from model_trainer import ModelTrainer
from neural_network import NeuralNetwork

from .tools import (assert_close, assert_same_numbers, floats, is_close, randomize, fixed_network,
                    varied, varied_chances)

check = partial(checks.check, criterion="trainer")

RATES: dict[str, list[float]] = {
    "constant": [2, 2, 2], "linear": [2, 1.5, 0], "cosine": [2, 1.7071, 0]}


def assert_early_stop(chances: list[float], patience: int, epochs_run: int, kept: int) -> None:
    network = NeuralNetwork(2, 2, 2, [2])
    trainer = ModelTrainer(network, 1e-7)
    history, last_chance = observe.train_and_steer(trainer, network, chances, patience=patience)
    losses = -np.log(chances)
    case = (f"The held-out losses were set to {losses.round(2).tolist()}, epoch by epoch, and the "
            f"patience was {patience}.")
    assert len(history) == epochs_run, (
        f"{case} train should return {epochs_run} pairs, but returned {len(history)}.")
    assert_close([held_out for _, held_out in history], losses[:epochs_run])
    assert is_close(last_chance, chances[kept - 1]), (
        f"{case} The network should end with the parameters of epoch {kept}, and does not.")


@check("Slide a window of context_size + 1 ids along the text. Its last id is the target.")
def test_examples() -> None:
    """make_examples pairs each context with the word after it."""
    trainer = ModelTrainer(NeuralNetwork(6, 2, 2, [2]))
    contexts, targets = trainer.make_examples(np.array([5, 1, 2, 3, 4]))
    assert_close(contexts, [[5, 1], [1, 2], [2, 3]])
    assert_close(targets, [2, 3, 4])
    ids = submission_random().choices(range(6), k=8)
    assert_close(trainer.make_examples(np.array(ids))[1], ids[2:])


@check("One example takes context_size + 1 ids. With fewer, raise ValueError.",
       needs="test_examples", weight=0.5)
def test_short_text() -> None:
    """A text with no example is refused."""
    trainer = ModelTrainer(NeuralNetwork(6, 2, 2, [2]))
    assert_close(trainer.make_examples(np.array([1, 2, 3]))[1], [3])
    with pytest.raises(ValueError):
        trainer.make_examples(np.array([1, 2]))


@check("Perplexity is e to the power of the mean loss.")
def test_perplexity() -> None:
    """A blind guess among four words has a perplexity of 4."""
    network = fixed_network([0.25] * 4)
    assert_close(ModelTrainer(network).perplexity(np.array([1, 2, 3, 0, 1])), 4)
    chances = varied_chances(4)
    trainer = ModelTrainer(fixed_network(chances))
    assert_close(trainer.perplexity(np.array([1, 2, 3])), 1 / chances[3])


@check("Use the formula in the handout's table of schedules.", weight=0.25)
@pytest.mark.parametrize("schedule", RATES)
def test_schedule(schedule: str) -> None:
    """rate_at follows the schedule"""
    trainer = ModelTrainer(NeuralNetwork(2, 1, 1, [1]), 2.0, schedule)
    assert_close([trainer.rate_at(progress) for progress in (0.0, 0.25, 1.0)], RATES[schedule])
    scale = float(varied(1))
    trainer = ModelTrainer(NeuralNetwork(2, 1, 1, [1]), 2 * scale, schedule)
    assert_close(trainer.rate_at(0.25), RATES[schedule][1] * scale)


@check("Raise ValueError in __init__ when the schedule is not in SCHEDULES.", weight=0.25)
def test_unknown_schedule() -> None:
    """An unknown schedule is refused."""
    network = NeuralNetwork(2, 1, 1, [1])
    ModelTrainer(network, 2.0, "linear")
    with pytest.raises(ValueError):
        ModelTrainer(network, 2.0, "liner")


@check("Change each array in place, with -= and *=. With the correction, the first step moves a "
       "parameter by exactly the rate, against its gradient.", weight=1.5)
def test_update() -> None:
    """update moves each parameter against its gradient."""
    network = NeuralNetwork(2, 1, 1, [1])
    observe.set_parameters(network, [1, 1, 1, 1, 1])
    trainer = ModelTrainer(network, 0.02, "linear", 0.0)
    trainer.update([floats(each) for each in ([[5], [0]], [[-2]], [3], [[1, -1]], [4, 0])], 0.1)
    for parameter, expected in zip(
            network.parameters(), ([[0.9], [1]], [[1.1]], [0.9], [[0.9, 1.1]], [0.9, 1])):
        assert_same_numbers(parameter, expected)


@check("Keep each square from one update to the next. In a loop over a list, `square = ...` makes "
       "a new array and leaves the list's as it was: change it in place, with *= and +=. Count "
       "the updates in t.", needs="test_update", weight=0.5)
def test_second_update() -> None:
    """update remembers the size of earlier gradients."""
    network = NeuralNetwork(2, 1, 1, [1])
    observe.set_parameters(network, [1, 1, 1, 1, 1])
    trainer = ModelTrainer(network, 0.02, "linear", 0.0)
    for gradient in (7, 1):
        trainer.update([np.full_like(each, gradient) for each in network.parameters()], 0.1)
    # The first step is 0.1. The second is a fifth of that, as 7 ** 2 and 1 ** 2 average 5 ** 2.
    assert_close([each.mean() for each in network.parameters()], [0.88] * 5)


@check("Multiply each array of two dimensions by 1 - rate * weight_decay. Biases do not decay.",
       needs="test_update")
def test_weight_decay() -> None:
    """Weight decay shrinks the weights and not the biases."""
    network = NeuralNetwork(2, 1, 1, [1])
    observe.set_parameters(network, [1, 1, 1, 1, 1])
    trainer = ModelTrainer(network, 0.02, "linear", 0.5)
    trainer.update([np.zeros_like(each) for each in network.parameters()], 0.1)
    # A bias of shape (1, n) decays by the rule. That slip has its own check.
    expected = [0.95 if each.ndim == 2 else 1 for each in network.parameters()]
    assert_close([each.mean() for each in network.parameters()], expected)


@check("For each batch, get the gradients and call update. Shuffle contexts and targets together.",
       weight=2)
def test_learning() -> None:
    """Training learns a small pattern."""
    network = NeuralNetwork(4, 2, 4, [12])
    randomize(network)
    ids = np.array([1, 1, 2, 1, 3, 3] * 8)
    trainer = ModelTrainer(network, 0.05, "linear", 0.0, 16)
    trainer.train(ids.copy(), ids.copy(), 25, 25)
    chances = network.predict(np.column_stack([ids[:6], ids[1:7]]))
    worst = chances[np.arange(6), ids[2:8]].min()
    assert worst > 0.8, ("The two words before always tell the next one, but after training a "
                         f"right word still has a chance of only {worst:.2f}.")


@check("Call on_batch() after each step, and return a pair for each epoch. Copy the arrays at each "
       "new best held-out loss, and at the end put that copy back, in place.",
       weight=1.5)
def test_early_stopping() -> None:
    """Training stops early, and keeps the best epoch."""
    assert_early_stop([0.5, 0.8, 0.6, 0.4, 0.9], patience=2, epochs_run=4, kept=2)
