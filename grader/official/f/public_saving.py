"""Public checks of ModelManager."""
from functools import partial
from typing import Any

import numpy as np
import pytest

from grader.judge import checks
from grader.judge.checks import Spell, observe, respelled
from model_manager import ModelManager
from neural_network import NeuralNetwork
from text_corpus import TextCorpus

from .tools import assert_close, randomize

check = partial(checks.check, criterion="saving")

VOCABULARY = ["<unk>", "the", "owl"]


def assert_survives_saving(network: Any, vocabulary: list[str], contexts: list[list[int]]) -> None:
    values = randomize(network)
    expected = np.array(network.predict(np.array(contexts)))
    corpus = TextCorpus(vocabulary.copy())
    ModelManager.save("model.npz", network, corpus)
    # The file alone must be enough, wherever it is copied to.
    observe.move("model.npz", "copy.npz")
    loaded, loaded_corpus = ModelManager.load("copy.npz")
    randomize(network, seed=1)
    for parameter, value in zip(loaded.parameters(), values, strict=True):
        assert_close(parameter, value)
    assert_close(loaded.predict(np.array(contexts)), expected)
    assert list(loaded_corpus.vocabulary) == vocabulary


def save_a_model() -> str:
    ModelManager.save("model.npz", NeuralNetwork(3, 2, 2, [4]), TextCorpus(VOCABULARY.copy()))
    return "model.npz"


@check("Save the settings, the vocabulary and every array. To load, build a network of that shape "
       "and copy each array into it with `parameter[...] = saved`.", weight=2)
@respelled
def test_round_trip(spell: Spell) -> None:
    """A loaded model has the same vocabulary and predicts the same."""
    network = NeuralNetwork(3, 2, 2, [4])
    assert_survives_saving(network, spell(VOCABULARY), [[1, 2], [2, 0]])


@check('Store FORMAT under the name "format", and compare it on loading. NumPy pickles a dict or a '
       "list of arrays: store arrays one by one, and the rest as JSON text.",
       needs="test_round_trip")
def test_format() -> None:
    """The file has format 1 and no pickle, and another format is refused."""
    path = save_a_model()
    assert observe.saved_format(path) == 1
    observe.change_format(path, 2)
    with pytest.raises(ValueError):
        ModelManager.load(path)


@check("NumPy raises many kinds of error on a damaged file. Catch them, and raise ValueError.",
       needs="test_round_trip")
def test_damaged() -> None:
    """A file that was cut short is refused."""
    path = save_a_model()
    observe.cut_in_half(path)
    with pytest.raises(ValueError):
        ModelManager.load(path)
