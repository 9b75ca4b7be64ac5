"""Train part f's network on books, draw its losses, save it, and complete a prompt.

This file is provided. There is nothing to write here, and you do not hand it in.
"""

from __future__ import annotations

import argparse
import math
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress

if TYPE_CHECKING:  # The six files are imported where they are used, once --code has been read.
    from neural_network import NeuralNetwork
    from text_corpus import TextCorpus

HELD_OUT_SHARE = 0.1
FEWEST_WORDS = 100
DISCOUNT = 0.75  # Taken off the count of each pair, and shared among all the words.
HOPELESS_LOSS = 50  # A blind guess among a million words loses 14.


def between(low: float, high: float, kind: type[float] = int) -> Callable[[str], float]:
    """Return a reader for an option that is a number from low to high."""
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:,} to {high:,}")
        return kind(text)
    return number


def sizes(text: str) -> list[float]:
    return [between(1, 2048)(size) for size in text.split(",") if size.strip()]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])

    def option(name: str, kind: Callable[[str], object], default: object, meaning: str) -> None:
        parser.add_argument(name, type=kind, default=default, help=f"{meaning} (%(default)s)")

    parser.add_argument("books", nargs="*", metavar="BOOK", help="a UTF-8 text file")
    parser.add_argument("--load", metavar="MODEL", help="use a saved model, and do not train")
    option("--prompt", str, "it was", "the words to complete")
    option("--words", between(1, 10_000), 30, "how many words to add")
    option("--temperature", between(0, 100, float), 0.5, "0 takes the likeliest word")
    option("--context", between(1, 16), 3, "how many words the network sees")
    option("--embedding", between(1, 512), 64, "how many numbers stand for a word")
    option("--layers", sizes, "128", "the hidden layers' sizes, as in 128,64")
    parser.add_argument("--activation", choices=["tanh", "sigmoid", "relu"], default="tanh",
                        help="of the hidden layers (tanh)")
    option("--classes", between(1, 256), 8, "word classes; 1 is the plain softmax")
    option("--epochs", between(1, 1000), 4, "the most passes over the text")
    option("--patience", between(1, 1000), 2, "stop after this many epochs with no gain")
    option("--learning-rate", between(0, 10, float), 0.02, "the size of the first steps")
    parser.add_argument("--schedule", choices=["linear", "cosine", "constant"], default="linear",
                        help="how the learning rate falls (linear)")
    option("--weight-decay", between(0, 10, float), 0.6, "the pull of the weights towards 0")
    parser.add_argument("--batch-size", type=between(1, 8192),
                        help="examples per step (a hundredth of the text, from 16 to 4,096)")
    option("--seed", between(0, 2**32), 0, "the same seed repeats a run")
    option("--out", Path, "runs", "the folder for model-N.npz and loss-N.png")
    parser.add_argument("--code", type=Path, default=Path(__file__).parent,
                        help="the folder with the six files (this script's own)")
    options = parser.parse_intermixed_args()
    if bool(options.books) == bool(options.load):
        parser.error("give either books to train on, or --load and a saved model")
    if not (options.code / "neural_network.py").is_file():
        parser.error(f"there is no neural_network.py in {options.code}")
    return options


def read_books(paths: list[str]) -> tuple[list[str], list[str]]:
    """Return the words to train on, and the end of each book to hold out."""
    from text_corpus import TextCorpus

    training, held_out = [], []
    for path in paths:
        try:
            words = TextCorpus.load_book(path)
        except UnicodeDecodeError:
            sys.exit(f"{path} is not UTF-8 text. Save it as UTF-8, and try again.")
        if len(words) < FEWEST_WORDS:
            sys.exit(f"{path} is too short: it has {len(words)} words, and needs {FEWEST_WORDS}.")
        cut = round(len(words) * (1 - HELD_OUT_SHARE))
        training += words[:cut]
        held_out += words[cut:]
    return training, held_out


def train(options: argparse.Namespace) -> tuple[NeuralNetwork, TextCorpus]:
    import numpy as np

    from model_trainer import ModelTrainer
    from neural_network import NeuralNetwork
    from text_corpus import TextCorpus

    training, held_out = read_books(options.books)
    corpus = TextCorpus(TextCorpus.build_vocabulary(training))
    size = len(corpus.vocabulary)
    if len(held_out) <= options.context:
        sys.exit(f"The text is too short for a context of {options.context} words.")
    if size == 1:
        sys.exit("The text is too short to learn from: no word occurs twice.")
    options.out.mkdir(parents=True, exist_ok=True)
    print(f"{len(training):,} words to train on, {len(held_out):,} held out, "
          f"{size:,} in the vocabulary")

    # The default weight decay suits about 100 steps to an epoch, however long the text is.
    batch_size = options.batch_size or min(max(len(training) // 100, 16), 4096)
    n_batches = math.ceil((len(training) - options.context) / batch_size)
    network = NeuralNetwork(size, options.context, options.embedding, options.layers,
                            options.activation, min(options.classes, size), options.seed)
    trainer = ModelTrainer(network, options.learning_rate, options.schedule,
                           options.weight_decay, batch_size, options.seed)
    start = time.perf_counter()
    with Progress(console=Console(stderr=True), transient=True) as bar, np.errstate(all="ignore"):
        task = bar.add_task("Training", total=options.epochs * n_batches)
        history = trainer.train(corpus.encode(training), corpus.encode(held_out), options.epochs,
                                options.patience, lambda: bar.advance(task))
    best = show_history(history, time.perf_counter() - start)
    counted = counting_perplexity(corpus.encode(training).tolist(),
                                  corpus.encode(held_out).tolist(), size, options.context)
    print(f"A counting model of word pairs: held-out perplexity {counted:.1f}")
    save(options.out, network, corpus, history, best)
    return network, corpus


def counting_perplexity(training: list[int], held_out: list[int], size: int, skip: int) -> float:
    """Return the perplexity of a table of pairs, on the held-out words after the first `skip`.

    A pair that was never seen must not have the chance 0, so each word's followers give up a
    little, and that is shared out by how common the words are.
    """
    pairs = Counter(zip(training, training[1:]))
    counts, totals = Counter(training), Counter(training[:-1])
    kinds = Counter(before for before, _ in pairs)
    losses = []
    for before, word in zip(held_out[skip - 1:], held_out[skip:]):
        chance = (counts[word] + 1) / (len(training) + size)
        if totals[before]:
            kept = max(pairs[before, word] - DISCOUNT, 0)
            chance = (kept + DISCOUNT * kinds[before] * chance) / totals[before]
        losses.append(-math.log(chance))
    return math.exp(sum(losses) / len(losses))


def show_history(history: list[tuple[float, float]], seconds: float) -> int:
    """Print each epoch's losses, and return the number of the best epoch."""
    print("Epoch  Training loss  Held-out loss")
    for epoch, (training, held_out) in enumerate(history, 1):
        print(f"{epoch:5}{training:15.4g}{held_out:15.4g}")
    loss, best = min((held_out, epoch) for epoch, (_, held_out) in enumerate(history, 1))
    if not loss < HOPELESS_LOSS:
        sys.exit("The loss blew up, so nothing was saved. Try a lower --learning-rate.")
    print(f"Kept epoch {best}: held-out perplexity {math.exp(loss):.1f}, in {seconds:.1f} s")
    return best


def save(folder: Path, network: NeuralNetwork, corpus: TextCorpus,
         history: list[tuple[float, float]], best: int) -> None:
    """Write the model and its chart under a new number, so that earlier runs are kept."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    from model_manager import ModelManager

    names = ((folder / f"model-{n}.npz", folder / f"loss-{n}.png") for n in count(1))
    model, chart = next(pair for pair in names if not any(path.exists() for path in pair))
    ModelManager.save(str(model), network, corpus)

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(history) + 1), history, marker="o", label=["training", "held out"])
    axes.axvline(best, color="grey", linestyle=":", label="epoch kept")
    axes.set(xlabel="Epoch", ylabel="Loss (lower is better)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    figure.savefig(chart)
    print(f"Saved {model} and {chart}")


def load(path: str) -> tuple[NeuralNetwork, TextCorpus]:
    from model_manager import ModelManager

    try:
        return ModelManager.load(path)
    except ValueError as error:
        sys.exit(str(error))


def complete(network: NeuralNetwork, corpus: TextCorpus, options: argparse.Namespace) -> None:
    from text_generator import TextGenerator

    for word in sorted(set(corpus.split_words(options.prompt)) - set(corpus.vocabulary)):
        print(f"{word!r} is not in the vocabulary, so the model reads it as the unknown word.")
    generator = TextGenerator(network, corpus, options.seed)
    print(generator.complete(options.prompt, options.words, options.temperature))


def main() -> None:
    options = read_options()
    sys.path.insert(0, str(options.code))
    # Read when NumPy is first imported. On a busy machine, more threads only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        network, corpus = load(options.load) if options.load else train(options)
        complete(network, corpus, options)
    except NotImplementedError as stub:
        tip = " Until it is, add --classes 1." if "class" in str(stub).lower() else ""
        sys.exit(f"{stub} is not written yet.{tip}")
    except OSError as error:
        sys.exit(f"Cannot use {error.filename or options.out}: {error.strerror}.")
    except MemoryError:
        sys.exit("Out of memory. Try a smaller --batch-size, or smaller --layers.")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


if __name__ == "__main__":
    main()
