"""Gives each part's model the same few methods. This is all that the explorer knows of the parts.

The methods run in the sandbox. The server reads only the class attributes.
"""
import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from grader.explorer.returned import (expect, expect_each, expect_words, is_a, is_run, is_words,
                                      refuse, sentence_words)

Context = tuple[str, ...]
START, END = "<s>", "</s>"
ENDING_MARKS = (".", "!", "?")
SENTENCE_WORDS = 25  # For the models that do not stop by themselves.
SAVED_NETWORK = "saved.npz"
TRAINING_WORDS = 60_000  # Of a network that is trained while the student waits.
FEWEST_TRAINING_WORDS = 200


class ShortTextError(Exception):
    """There is too little to learn from, which is no fault of the student's code."""


class Model:
    """A table of what followed each context, in the words that the student's code finds."""

    file: str  # The model is offered when a part that is on names this file.
    title: str
    sizes: tuple[int, ...]  # The numbers of words of context that it can use.
    takes_a_start = True
    is_neural = False
    markers: tuple[str, ...] = ()  # The tokens that it adds to a text.

    def __init__(self, size: int) -> None:
        self.size = size
        self.code: Any = import_module(self.file.removesuffix(".py"))
        self.rows: dict[Context, dict[str, int]] = {}
        self.words: Counter[str] = Counter()
        self.sources: list[str] = []  # Each text's words, with a space on both sides of each.

    def split(self, text: str) -> list[str]:
        """Return the tokens that the student's code makes of a text."""
        raise NotImplementedError

    def learn(self, text: str) -> None:
        raise NotImplementedError

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        """Return a sentence that goes on from these words, or from any."""
        raise NotImplementedError

    def roads(self) -> int:
        return sum(map(len, self.rows.values()))

    def starting_words(self) -> Collection[str]:
        return ()

    def row(self, context: Context) -> dict[str, int]:
        return self.rows.get(context, {})

    def count(self, context: Context, word: str) -> int:
        """Return the count of one follower. It is asked only for those that the page shows."""
        return self.row(context).get(word, 0)

    def chances(self, words: list[str], temperature: float) -> dict[str, float]:
        return {}

    def has_read(self, words: list[str]) -> bool:
        """Say whether the words came one after another in a text."""
        return any(f" {' '.join(words)} " in source for source in self.sources)

    def _note(self, words: list[str]) -> None:
        self.words.update(words)
        self.sources.append(f" {' '.join(words)} ")

    def _tally(self, counts: Iterable[tuple[Context, int]]) -> None:
        for run, count in counts:
            row = self.rows.setdefault(run[:-1], {})
            row[run[-1]] = row.get(run[-1], 0) + count

    def _tally_runs(self, words: list[str]) -> None:
        self._tally((run, 1) for run in zip(*(words[skip:] for skip in range(self.size + 1))))


class WordMap(Model):
    file, title, sizes = "small_language_model.py", "Word map", (1,)

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._model = self.code.SmallLanguageModel()
        self._nodes: Mapping[str, Any] = {}
        self._node_class = import_module("word_node").WordNode

    def split(self, text: str) -> list[str]:
        tokens = import_module("tokenizer").Tokenizer.get_tokens_from_line(text)
        return [token.lower() for token in expect_words(tokens, "get_tokens_from_line")]

    def learn(self, text: str) -> None:
        Path("explored.txt").write_text(text, "utf-8")
        self._model.train_on_file("explored.txt")
        wanted = "a dict from strings to WordNodes"
        self._nodes = expect(self._model.get_word_nodes(), Mapping, "get_word_nodes", wanted)
        for word, node in self._nodes.items():
            if not (isinstance(word, str) and isinstance(node, self._node_class)):
                refuse("get_word_nodes", {word: node}, wanted)
        self.rows.clear()
        self.words = Counter({word: len(self._followers(word)) for word in self._nodes})

    def roads(self) -> int:
        return sum(len(self._node_set(node.get_next_nodes(), "get_next_nodes"))
                   for node in self._nodes.values())

    def starting_words(self) -> Collection[str]:
        nodes = self._node_set(self._model.get_starting_words(), "get_starting_words")
        return set(map(_token, nodes))

    def row(self, context: Context) -> dict[str, int]:
        if context not in self.rows and context[0] in self._nodes:
            self.rows[context] = Counter(map(_token, self._followers(context[0])))
        return super().row(context)

    def count(self, context: Context, word: str) -> int:
        if context[0] not in self._nodes or word not in self._nodes:
            return super().count(context, word)
        count = self._nodes[context[0]].get_next_count(self._nodes[word])
        return int(expect(count, Integral, "get_next_count", "a whole number"))

    def has_read(self, words: list[str]) -> bool:
        return all(after in self.row((before,)) for before, after in zip(words, words[1:]))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        if not (choices := start[-1:] if start else sorted(self.starting_words())):
            raise ValueError("get_starting_words gave no words. Pick a word to start from.")
        node = self._nodes.get(random.choice(choices))
        return sentence_words(self._model.generate_sentence(node), "generate_sentence")

    def _followers(self, word: str) -> Any:
        function, wanted = "get_all_next_nodes", "a list of WordNodes"
        nodes = expect(self._nodes[word].get_all_next_nodes(), Sequence, function, wanted)
        return expect_each(nodes, self._node_class, function,
                           f"{wanted}. Look at what add_next_node is given, and what it keeps")

    def _node_set(self, nodes: Any, function: str) -> Any:
        return expect_each(nodes, self._node_class, function, "a set of WordNodes")


class CountingTable(Model):
    file, title, sizes = "counting_model.py", "Counting table", (1, 2)

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._build, self._generate = {1: ("build_table", "generate"),
                                       2: ("build_pair_table", "generate_from_pairs")}[size]
        self._table: dict[Any, list[str]] = {}

    def split(self, text: str) -> list[str]:
        return expect_words(self.code.clean(text), "clean")

    def learn(self, text: str) -> None:
        words = self.split(text)
        self._note(words)
        wanted = (f"a dict from each {'word' if self.size == 1 else 'tuple of two words'} "
                  "to a list of the whole words that followed it")
        table = expect(getattr(self.code, self._build)(words), Mapping, self._build, wanted)
        if not table and len(words) > self.size:
            refuse(self._build, table, wanted)
        for key, followers in table.items():
            if not (is_run(key if self.size > 1 else (key,), self.size) and is_words(followers)
                    and self.words.keys() >= set(followers)):
                refuse(self._build, {key: followers}, wanted)
            self._table.setdefault(key, []).extend(followers)
            row = self.rows.setdefault(key if self.size > 1 else (key,), {})
            for word in followers:
                row[word] = row.get(word, 0) + 1

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        context = tuple(start[-self.size:]) if start else random.choice(list(self.rows))
        key = context if self.size > 1 else context[0]
        sentence = getattr(self.code, self._generate)(self._table, key, SENTENCE_WORDS)
        return sentence_words(sentence, self._generate)


class Ngrams(Model):
    file, title, sizes = "ngram.py", "N-grams", (1, 2, 3)
    markers = START, END

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._counts: Counter[Context] = Counter()

    def split(self, text: str) -> list[str]:
        return [word for sentence in self._sentences(text) for word in sentence]

    def learn(self, text: str) -> None:
        n, sentences = self.size + 1, self._sentences(text)
        self._note([word for sentence in sentences for word in sentence])
        function, wanted = f"count_ngrams(sentences, {n})", f"the counts of tuples of {n} tokens"
        counts = expect(self.code.count_ngrams(sentences, n), Mapping, function, wanted)
        if sentences and not counts:
            refuse(function, counts, wanted)
        for run, count in counts.items():
            if not (is_run(run, n) and isinstance(count, int)):
                refuse(function, {run: count}, wanted)
        self._counts.update(counts)
        self._tally(counts.items())

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        # generate_sentence takes no start, so it gets counts in which there is only one opening.
        padding, counts = [START] * self.size, self._counts.copy()
        opening = padding + [word for word in (start or [])[-self.size:] if word != START]
        for run in zip(*(opening[skip:] for skip in range(self.size + 1))):
            for word in self.row(run[:-1]):
                del counts[run[:-1] + (word,)]
            counts[run] = 1
        sentence = self.code.generate_sentence(counts, self.size + 1)
        # That opening may come from the middle of a sentence, so what led to it goes before it.
        before = start if start and len(start) >= self.size else padding + (start or [])
        return before[:len(before) - len(opening) + self.size] + sentence_words(
            sentence, "generate_sentence")

    def _sentences(self, text: str) -> Any:
        sentences = self.code.normalize(text)
        if not (is_a(sentences, Sequence) and all(map(is_words, sentences))):
            refuse("normalize", sentences, "a list of sentences, each a list of strings")
        return sentences


class Trigrams(Model):
    file, title, sizes = "trigram_story.py", "Trigram story", (2,)
    takes_a_start = False

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._model = self.code.TrigramModel()

    def split(self, text: str) -> list[str]:
        return expect_words(self.code.normalize(text), "normalize")

    def learn(self, text: str) -> None:
        words = self.split(text)
        self._note(words)
        self._tally_runs(words)  # The student's tables are private, so these say what to ask.
        self._model.train(words)

    def count(self, context: Context, word: str) -> int:
        chance = expect(self._model.probability(word, *context), Real, "probability", "a number")
        return int(round(chance * sum(self.row(context).values())))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        return sentence_words(self._model.story(SENTENCE_WORDS), "story")


class Network(Model):
    """The network's chances, beside counts that are made here from the same words."""

    file, title, sizes = "text_generator.py", "Neural network", (1, 2, 3)
    is_neural = True

    def split(self, text: str) -> list[str]:
        words = import_module("text_corpus").TextCorpus.split_words(text)
        return expect_words(words, "split_words")

    def learn(self, text: str) -> None:
        words = self.split(text)
        self._note(words)
        self._tally_runs(words)

    def chances(self, words: list[str], temperature: float) -> dict[str, float]:
        network, corpus = _network(tuple(self.sources))
        chances = self.code.TextGenerator(network, corpus, 0).next_word_chances(words, temperature)
        wanted = "one number for each word of the vocabulary"
        if len(expect_each(chances, Real, "next_word_chances", wanted)) != len(corpus.vocabulary):
            refuse("next_word_chances", chances, wanted)
        return dict(zip(corpus.vocabulary, map(float, chances)))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        prompt = start or ["."]
        generator = self.code.TextGenerator(*_network(tuple(self.sources)), random.getrandbits(32))
        sentence = generator.complete(" ".join(prompt), SENTENCE_WORDS, temperature)
        words = sentence_words(sentence, "complete")
        ends = (end for end in range(len(prompt), len(words)) if words[end] in ENDING_MARKS)
        return words[0 if start else 1:next(ends, len(words)) + 1]


MODELS = {model.file: model for model in (WordMap, CountingTable, Ngrams, Trigrams, Network)}


@lru_cache(maxsize=1)
def _network(sources: tuple[str, ...]) -> Any:
    """Return a network and its corpus: the saved ones, or else new ones trained on these texts."""
    if Path(SAVED_NETWORK).exists():
        loaded = import_module("model_manager").ModelManager.load(SAVED_NETWORK)
        if not (is_a(loaded, Sequence) and len(loaded) == 2 and hasattr(loaded[1], "vocabulary")):
            refuse("ModelManager.load", loaded, "a network and its corpus")
        return loaded
    words = [word for source in sources for word in source.split()[:TRAINING_WORDS // len(sources)]]
    if len(words) < FEWEST_TRAINING_WORDS or len(set(words)) == len(words):
        raise ShortTextError(f"A network needs at least {FEWEST_TRAINING_WORDS} words to learn "
                             f"from, some of them repeated. These texts gave {len(words)}. "
                             "Add a longer text.")
    corpus_class = import_module("text_corpus").TextCorpus
    corpus = corpus_class(expect_words(corpus_class.build_vocabulary(words), "build_vocabulary"))
    ids = expect_each(corpus.encode(words), Integral, "encode", "an array of whole numbers")
    held_out = len(words) // 20

    def trained(n_classes: int) -> Any:
        network = import_module("neural_network").NeuralNetwork(
            len(corpus.vocabulary), max(Network.sizes), 64, [128], n_classes=n_classes)
        trainer = import_module("model_trainer").ModelTrainer(network, batch_size=len(ids) // 100)
        trainer.train(ids[:-held_out], ids[-held_out:])
        return network

    if len(corpus.vocabulary) > 1000:
        with suppress(NotImplementedError):  # Word classes are quicker, but come last in the part.
            return trained(n_classes=8), corpus
    return trained(n_classes=1), corpus


def _token(node: Any) -> str:
    return str(expect(node.get_token(), str, "get_token", "a string"))
