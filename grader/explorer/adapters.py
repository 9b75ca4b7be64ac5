"""Gives each part's model the same few methods. This is all that the explorer knows of the parts.

The methods run in the sandbox. The server reads only the class attributes.
"""
import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

Context = tuple[str, ...]
START = "<s>"
ENDING_MARKS = (".", "!", "?")
SENTENCE_WORDS = 25  # For the models that do not stop by themselves.
SAVED_NETWORK = "saved.npz"
TRAINING_WORDS = 60_000  # Of a network that is trained while the student waits.


class Model:
    """A table of what followed each context, in the words that the student's code finds."""

    file: str  # The model is offered when a part that is on names this file.
    title: str
    sizes: tuple[int, ...]  # The numbers of words of context that it can use.
    takes_a_start = True
    is_neural = False

    def __init__(self, size: int) -> None:
        self.size = size
        self.code: Any = import_module(self.file.removesuffix(".py"))
        self.rows: dict[Context, dict[str, int]] = {}
        self.words: Counter[str] = Counter()
        self.sources: list[str] = []  # Each text's words, with a space on both sides of each.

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

    def learn(self, text: str) -> None:
        Path("explored.txt").write_text(text, "utf-8")
        self._model.train_on_file("explored.txt")
        self._nodes = _expect(self._model.get_word_nodes(), Mapping, "get_word_nodes")
        self.rows.clear()
        self.words = Counter({word: len(self._followers(word)) for word in self._nodes})

    def roads(self) -> int:
        return sum(len(_expect(node.get_next_nodes(), Collection, "get_next_nodes"))
                   for node in self._nodes.values())

    def starting_words(self) -> Collection[str]:
        nodes = _expect(self._model.get_starting_words(), Collection, "get_starting_words")
        return set(map(_token, nodes))

    def row(self, context: Context) -> dict[str, int]:
        if context not in self.rows and context[0] in self._nodes:
            self.rows[context] = Counter(map(_token, self._followers(context[0])))
        return super().row(context)

    def count(self, context: Context, word: str) -> int:
        if context[0] not in self._nodes or word not in self._nodes:
            return super().count(context, word)
        count = self._nodes[context[0]].get_next_count(self._nodes[word])
        return int(_expect(count, int, "get_next_count"))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        if not (choices := start[-1:] if start else sorted(self.starting_words())):
            raise ValueError("get_starting_words gave no words. Pick a word to start from.")
        node = self._nodes.get(random.choice(choices))
        return _split(self._model.generate_sentence(node), "generate_sentence")

    def _followers(self, word: str) -> Any:
        return _expect(self._nodes[word].get_all_next_nodes(), Collection, "get_all_next_nodes")


class CountingTable(Model):
    file, title, sizes = "counting_model.py", "Counting table", (1, 2)

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._build, self._generate = {1: ("build_table", "generate"),
                                       2: ("build_pair_table", "generate_from_pairs")}[size]
        self._table: dict[Any, list[str]] = {}

    def learn(self, text: str) -> None:
        words = _expect(self.code.clean(text), Sequence, "clean")
        self._note(words)
        table = _expect(getattr(self.code, self._build)(words), Mapping, self._build)
        for key, followers in table.items():
            self._table.setdefault(key, []).extend(followers)
            row = self.rows.setdefault(key if self.size > 1 else (key,), {})
            for word in followers:
                row[word] = row.get(word, 0) + 1

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        context = tuple(start[-self.size:]) if start else random.choice(list(self.rows))
        key = context if self.size > 1 else context[0]
        sentence = getattr(self.code, self._generate)(self._table, key, SENTENCE_WORDS)
        return _split(sentence, self._generate)


class Ngrams(Model):
    file, title, sizes = "ngram.py", "N-grams", (1, 2, 3)

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._counts: Counter[Context] = Counter()

    def learn(self, text: str) -> None:
        n = self.size + 1
        sentences = _expect(self.code.normalize(text), Sequence, "normalize")
        self._note([word for sentence in sentences for word in sentence])
        counts = _expect(self.code.count_ngrams(sentences, n), Mapping, "count_ngrams")
        if (sentences and not counts) or set(map(len, counts)) - {n}:
            raise ValueError(f"count_ngrams(sentences, {n}) must count tuples of {n} tokens.")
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
        return padding + _split(sentence, "generate_sentence")


class Trigrams(Model):
    file, title, sizes = "trigram_story.py", "Trigram story", (2,)
    takes_a_start = False

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._model = self.code.TrigramModel()

    def learn(self, text: str) -> None:
        words = _expect(self.code.normalize(text), Sequence, "normalize")
        self._note(words)
        self._tally_runs(words)  # The student's tables are private, so these say what to ask.
        self._model.train(words)

    def count(self, context: Context, word: str) -> int:
        chance = _expect(self._model.probability(word, *context), int | float, "probability")
        return int(round(chance * sum(self.row(context).values())))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        return _split(self._model.story(SENTENCE_WORDS), "story")


class Network(Model):
    """The network's chances, beside counts that are made here from the same words."""

    file, title, sizes = "text_generator.py", "Neural network", (1, 2, 3)
    is_neural = True

    def learn(self, text: str) -> None:
        words = import_module("text_corpus").TextCorpus.split_words(text)
        self._note(_expect(words, Sequence, "split_words"))
        self._tally_runs(words)

    def chances(self, words: list[str], temperature: float) -> dict[str, float]:
        network, corpus = _network(tuple(self.sources))
        chances = self.code.TextGenerator(network, corpus, 0).next_word_chances(words, temperature)
        return dict(zip(corpus.vocabulary,
                        map(float, _expect(chances, Collection, "next_word_chances"))))

    def write(self, start: list[str] | None, temperature: float) -> list[str]:
        prompt = start or ["."]
        generator = self.code.TextGenerator(*_network(tuple(self.sources)), random.getrandbits(32))
        words = _split(generator.complete(" ".join(prompt), SENTENCE_WORDS, temperature),
                       "complete")
        ends = (end for end in range(len(prompt), len(words)) if words[end] in ENDING_MARKS)
        return words[0 if start else 1:next(ends, len(words)) + 1]


MODELS = {model.file: model for model in (WordMap, CountingTable, Ngrams, Trigrams, Network)}


@lru_cache(maxsize=1)
def _network(sources: tuple[str, ...]) -> Any:
    """Return a network and its corpus: the saved ones, or else new ones trained on these texts."""
    if Path(SAVED_NETWORK).exists():
        return import_module("model_manager").ModelManager.load(SAVED_NETWORK)
    words = [word for source in sources for word in source.split()[:TRAINING_WORDS // len(sources)]]
    if len(words) < 200:
        raise ValueError("A network needs at least 200 words to learn from. Add a longer text.")
    corpus_class = import_module("text_corpus").TextCorpus
    corpus = corpus_class(corpus_class.build_vocabulary(words))
    ids, held_out = corpus.encode(words), len(words) // 20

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


def _expect(value: Any, kind: Any, function: str) -> Any:
    """Name the student's function now, or a wrong kind of value would fail later, in ours."""
    if not isinstance(value, kind) or (isinstance(value, str) and kind is not str):
        raise TypeError(f"{function} returned {repr(value)[:60]}. "
                        "See the handout for what it should return.")
    return value


def _token(node: Any) -> str:
    return str(_expect(node.get_token(), str, "get_token"))


def _split(sentence: Any, function: str) -> list[str]:
    return str(_expect(sentence, str, function)).split()
