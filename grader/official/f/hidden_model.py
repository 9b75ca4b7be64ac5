"""Hidden checks of a finished model: writing with it, and saving it."""
from typing import Any

import numpy as np
import pytest

from grader.judge.books import made_up_words, words_in_quarters
from grader.judge.checks import (assert_drawn_in_proportion, assert_each_is_drawn, check, observe,
                                 on_books, plain_text, saved)
from model_manager import ModelManager
from neural_network import NeuralNetwork
from text_corpus import TextCorpus
from text_generator import TextGenerator

from . import hidden_oracle as oracle
from .public_generator import fixed_generator
from .public_saving import assert_survives_saving, save_a_model
from .tools import assert_close, fixed_network, randomize

VOCABULARY = ["<unk>", "heron", ".", "été", "o'clock", '"', ","]
WORDS_PER_TEXT = 50


def random_generator() -> tuple[Any, list[np.ndarray]]:
    network = NeuralNetwork(len(VOCABULARY), 3, 3, [6])
    values = randomize(network)
    return TextGenerator(network, TextCorpus(VOCABULARY.copy())), values


def known_chances(values: list[np.ndarray], context: list[int]) -> Any:
    chances = oracle.predict(values, [context])[0]
    chances[0] = 0
    return chances / chances.sum()


@check('The context is the last context_size words. Fill a shorter one with "." on the left.',
       criterion="generator", needs="test_chances")
def test_contexts() -> None:
    """The chances come from the last words, however many there are."""
    generator, values = random_generator()
    for words, context in [([",", "heron", "été", "fox", "o'clock"], [3, 0, 4]),
                           (["été", "heron"], [2, 3, 1]), ([","], [2, 2, 6]), ([], [2, 2, 2])]:
        assert_close(generator.next_word_chances(words, 1.0), known_chances(values, context))


@check("Ask the network each time. It may have been trained since the last.", criterion="generator",
       needs="test_chances", weight=0.25)
def test_chances_after_more_training() -> None:
    """The chances follow the network as it is now."""
    network = fixed_network([0.2, 0.4, 0.4])
    generator = TextGenerator(network, TextCorpus(VOCABULARY[:3]))
    generator.next_word_chances(["heron", "."], 1.0)
    observe.set_chances(network, [0.2, 0.6, 0.2])
    assert_close(generator.next_word_chances(["heron", "."], 1.0), [0, 0.75, 0.25])


@check("Divide the chances by the largest before you raise them to the power. Otherwise they may "
       "all round to 0.", criterion="generator", needs="test_temperature", weight=0.5)
def test_tiny_temperature() -> None:
    """A temperature just above 0 still gives chances."""
    generator = fixed_generator([0.5, 0.2, 0.3])
    assert_close(generator.next_word_chances(["owl", "vole"], 0.0001), [0, 0, 1])


@check("Add each new word to the list before you ask for the next, and pass the temperature on.",
       criterion="generator", needs="test_zero_temperature")
def test_feedback() -> None:
    """Each new word becomes context for the next."""
    generator, values = random_generator()
    for ids in ([1, 3, 4], [6, 1, 1], [4, 5, 2]):
        prompt = " ".join(VOCABULARY[word_id] for word_id in ids)
        for _ in range(12):
            ids.append(known_chances(values, ids[-3:]).argmax())
        text = plain_text(generator.complete(prompt, 12, 0.0))
        assert text.split() == [VOCABULARY[each] for each in ids]


@check("Add exactly n_words words, be it 0 or thousands, and do not stop at a full stop.",
       criterion="generator", needs="test_complete", weight=0.5, slow=5)
def test_any_length() -> None:
    """complete adds as many words as it is asked for."""
    generator = TextGenerator(fixed_network([1e-9, 1e-9, 1]), TextCorpus(VOCABULARY[:3]))
    for n_words in (0, 1500):
        text = plain_text(generator.complete("heron heron", n_words))
        assert text.split() == ["heron", "heron"] + ["."] * n_words


@check("By default, add 30 words.", criterion="generator", needs="test_complete", weight=0.25)
def test_default_length() -> None:
    """complete adds 30 words by default."""
    generator = fixed_generator([1e-9, 1e-9, 1])
    assert plain_text(generator.complete("owl owl")).split() == ["owl", "owl"] + ["vole"] * 30


@check("Draw among all the words of the vocabulary, not among the first or the likeliest few.",
       criterion="generator", needs="test_complete", weight=0.25, slow=5)
@on_books
def test_large_vocabulary(length: int) -> None:
    """Any of thousands of words can be drawn."""
    quarters = words_in_quarters(length // 9)
    network = fixed_network(np.linspace(1.1, 0.9, len(quarters) + 1).tolist())
    generator = TextGenerator(network, TextCorpus(["<unk>", *quarters]))
    assert_each_is_drawn(
        lambda count: [quarters.get(word) for word
                       in plain_text(generator.complete("no no", count, 1.0)).split()],
        {0: 1 / 5, 3: 1 / 5})


@check("Draw with rng.choice(len(chances), p=chances), from the one generator that __init__ made. "
       "The default temperature is 0.5.", criterion="generator", needs="test_complete", slow=5)
def test_draws() -> None:
    """Words are drawn in proportion to their chances."""
    generator = fixed_generator([0.5, 0.3, 0.2])

    def draw(count: int) -> list[str]:
        texts = observe.completions(generator, "owl owl", WORDS_PER_TEXT, count // WORDS_PER_TEXT)
        return [word for text in texts for word in plain_text(text).split()[2:]]

    assert_drawn_in_proportion(draw, {"owl": 0.3**2, "vole": 0.2**2})


@check("Save every setting, the activation too, and keep the arrays in order: sorted as text, "
       '"arr_10" comes before "arr_2". A word may hold any character.',
       criterion="saving", needs="test_round_trip")
def test_any_round_trip() -> None:
    """A network of any shape survives saving."""
    for layer_sizes, activation in [([3, 3, 3, 3, 3], "sigmoid"), ([], "tanh"), ([4], "relu")]:
        network = NeuralNetwork(len(VOCABULARY), 3, 1, layer_sizes, activation)
        assert_survives_saving(network, VOCABULARY, [[1, 2, 3], [6, 0, 5]])


@check("Save the whole vocabulary, and each word whole, however long it is.", criterion="saving",
       needs="test_round_trip", weight=0.5, slow=5)
def test_large_round_trip() -> None:
    """A model with a book's vocabulary survives saving."""
    vocabulary = ["<unk>", *made_up_words(8000), "long" * 20]
    assert_survives_saving(NeuralNetwork(len(vocabulary), 2, 2, [3]), vocabulary, [[8001, 300]])


@check("Only format 1 may be read. Compare with !=, so that an older one is refused too.",
       criterion="saving", needs="test_format", weight=0.5)
def test_other_formats() -> None:
    """Every other format is refused."""
    for version in (0, -1, 3, 10):
        path = save_a_model()
        observe.change_format(path, version)
        with pytest.raises(ValueError):
            ModelManager.load(path)


@check("Raise ValueError for an empty file, another kind of file, or a missing entry.",
       criterion="saving", needs="test_format", weight=0.5)
def test_not_a_model() -> None:
    """A file that is not a whole model is refused."""
    for content in ("", "once upon a time"):
        with pytest.raises(ValueError):
            ModelManager.load(saved(content, "other.npz"))
    path = save_a_model()
    observe.keep_only_format(path)
    with pytest.raises(ValueError):
        ModelManager.load(path)


@check("Load with allow_pickle=False.", criterion="saving", needs="test_format", weight=0.5)
def test_no_pickle() -> None:
    """Nothing is unpickled."""
    path = save_a_model()
    observe.change_format(path, 1, pickled=True)
    with pytest.raises(ValueError):
        ModelManager.load(path)


@check("Save n_classes with the other settings, and pass it on when you load.",
       criterion="classes", needs="test_class_predict", weight=0.5)
def test_class_round_trip() -> None:
    """A network with word classes survives saving."""
    network = NeuralNetwork(len(VOCABULARY), 2, 2, [3], "tanh", 3)
    assert_survives_saving(network, VOCABULARY, [[1, 2], [6, 0]])
