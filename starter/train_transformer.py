"""Train part h's transformer on books, compare it with part g's model, and complete a prompt.

This file is provided. There is nothing to write here, and you do not hand it in.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress

if TYPE_CHECKING:  # Your files are imported where they are used, once --code has been read.
    from byte_pairs import Pair
    from transformer import Transformer

NEEDED = ("byte_pairs.py", "smoothed_model.py", "autograd.py", "transformer.py")
FEWEST_CHARACTERS = 1000
PASSES, MOST_STEPS = 7, 2000  # Without --steps. More passes only learn a short text by heart.
MEASUREMENTS = 8  # Of the held-out text, for the chart.


def between(low: float, high: float, kind: type[float] = int) -> Callable[[str], float]:
    """Return a reader for an option that is a number from low to high."""
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:,} to {high:,}")
        return kind(text)
    return number


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])

    def option(name: str, kind: Callable[[str], object], default: object, meaning: str) -> None:
        parser.add_argument(name, type=kind, default=default, help=f"{meaning} (%(default)s)")

    parser.add_argument("books", nargs="*", metavar="BOOK",
                        help="a UTF-8 text file; the last tenth of the first is held out")
    parser.add_argument("--load", type=Path, metavar="MODEL",
                        help="use a saved model, and do not train")
    option("--prompt", str, "It was", "the text to complete")
    option("--tokens", between(1, 10_000), 80, "how many tokens to add")
    option("--temperature", between(0.01, 100, float), 0.8, "lower is more cautious")
    option("--top-p", between(0.01, 1, float), 0.9, "the share of the chance that is kept")
    option("--merges", between(0, 8000), 768, "tokens beyond the 256 bytes")
    option("--context", between(1, 512), 64, "how many tokens the model sees")
    option("--width", between(1, 1024), 96, "how many numbers stand for a token")
    option("--heads", between(1, 32), 4, "in each block")
    option("--blocks", between(1, 12), 2, "how many blocks")
    option("--batch-size", between(1, 512), 32, "windows of text per step")
    parser.add_argument("--steps", type=between(1, 1_000_000),
                        help=f"({PASSES} passes over the text, and at most {MOST_STEPS:,})")
    option("--seed", between(0, 2**32), 0, "the same seed repeats a run")
    option("--out", Path, "runs", "the folder for transformer-N.npz and transformer-N.png")
    parser.add_argument("--code", type=Path, default=Path(__file__).parent,
                        help="the folder with the files of parts g and h (this script's own)")
    options = parser.parse_intermixed_args()
    if bool(options.books) == bool(options.load):
        parser.error("give either books to train on, or --load and a saved model")
    if options.width % options.heads:
        parser.error("--width must be a multiple of --heads")
    if not options.prompt:
        parser.error("--prompt must not be empty")
    for name in NEEDED:
        if not (options.code / name).is_file():
            parser.error(f"there is no {name} in {options.code}")
    return options


def read_book(path: str) -> str:
    """Return what lies between Project Gutenberg's markers, with white space as single spaces."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError:
        sys.exit(f"{path} is not UTF-8 text. Save it as UTF-8, and try again.")
    text = re.split(r"\*\*\* ?START OF[^*]*\*\*\*", text, maxsplit=1)[-1]
    text = " ".join(re.split(r"\*\*\* ?END OF", text)[0].split())
    if len(text) < FEWEST_CHARACTERS:
        sys.exit(f"{path} is too short: it needs {FEWEST_CHARACTERS:,} characters.")
    return text


def read_books(paths: list[str]) -> tuple[str, str]:
    """Return the text to train on, and the text to hold out."""
    first, *others = map(read_book, paths)
    cut = len(first) * 9 // 10
    return " ".join([first[:cut], *others]), first[cut:]


def learn_tokens(text: str, n_merges: int) -> list[Pair]:
    from byte_pairs import learn_merges, learn_merges_fast

    try:
        return learn_merges_fast(text, n_merges)
    except NotImplementedError:
        print("Learning merges the plain way, which may take a minute.")
        return learn_merges(text, n_merges)


def train(options: argparse.Namespace) -> tuple[Transformer, list[Pair]]:
    import numpy as np

    import transformer_training as training
    from byte_pairs import encode
    from smoothed_model import SmoothedModel, bits_per_byte
    from transformer import Transformer

    text, held_out = read_books(options.books)
    merges = learn_tokens(text, options.merges)
    ids, held_out_ids, size = encode(text, merges), encode(held_out, merges), 256 + len(merges)
    if len(ids) <= options.context:
        sys.exit(f"The text is too short for a context of {options.context} tokens.")
    options.out.mkdir(parents=True, exist_ok=True)
    model = Transformer(size, options.context, options.width, options.heads, options.blocks,
                        options.seed)
    print(f"{len(ids):,} tokens to train on, {len(held_out_ids):,} held out, {size:,} different; "
          f"{sum(tensor.data.size for tensor in model.parameters()):,} parameters")
    counted = bits_per_byte(SmoothedModel(ids, size).chances(held_out_ids), held_out)

    steps_per_pass = math.ceil(len(ids) / (options.batch_size * options.context))
    n_steps = options.steps or min(PASSES * steps_per_pass, MOST_STEPS)
    to_bits_per_byte = len(ids) / len(text.encode()) / math.log(2)  # From a loss per token.
    losses, measured = [], {}
    start = time.perf_counter()
    with Progress(console=Console(stderr=True), transient=True) as bar, np.errstate(all="ignore"):
        task = bar.add_task("Training", total=n_steps)
        for loss in training.train(model, ids, n_steps, options.batch_size, options.seed):
            if not math.isfinite(loss):
                sys.exit("The loss is not a number, so nothing was saved. Grade part h to see why.")
            losses.append(loss * to_bits_per_byte)
            bar.update(task, advance=1, description=f"Training: {losses[-1]:.2f} bits per byte")
            if (n_steps - len(losses)) % math.ceil(n_steps / MEASUREMENTS) == 0:
                chances = training.chances(model, ids[-1], held_out_ids)
                measured[len(losses)] = bits_per_byte(chances, held_out)
    print(f"{n_steps:,} steps in {time.perf_counter() - start:.0f} s. Held-out bits per byte:")
    print(f"  {measured[n_steps]:.3f}  the transformer")
    print(f"  {counted:.3f}  part g's model, with n = 4")

    # Each run takes a new number, so that earlier runs are kept.
    path = next(path for number in count(1)
                if not (path := options.out / f"transformer-{number}.npz").exists())
    training.save(path, model, merges)
    draw(path.with_suffix(".png"), losses, measured, counted)
    print(f"Saved {path} and {path.with_suffix('.png')}")
    return model, merges


def draw(path: Path, losses: list[float], measured: dict[int, float], counted: float) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(losses) + 1), losses, linewidth=0.6, label="training")
    axes.plot(list(measured), list(measured.values()), marker="o", label="held out")
    axes.axhline(counted, color="grey", linestyle=":", label="part g's model, held out")
    axes.set(xlabel="Step", ylabel="Bits per byte (lower is better)")
    axes.legend()
    figure.savefig(path)


def load(path: Path) -> tuple[Transformer, list[Pair]]:
    import transformer_training as training

    try:
        return training.load(path)
    except ValueError as error:
        sys.exit(str(error))


def complete(model: Transformer, merges: list[Pair], options: argparse.Namespace) -> None:
    import numpy as np

    from byte_pairs import decode, encode
    from transformer import generate

    ids = generate(model, encode(options.prompt, merges), options.tokens, options.temperature,
                   options.top_p, np.random.default_rng(options.seed))
    # A model may write any byte, and some are commands to a terminal or are not in its alphabet.
    text = "".join(each if each.isprintable() else "\ufffd" for each in decode(ids, merges))
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def main() -> None:
    options = read_options()
    sys.path.insert(0, str(options.code))
    # Read when NumPy is first imported. On a busy machine, more threads only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        model, merges = load(options.load) if options.load else train(options)
        complete(model, merges, options)
    except NotImplementedError as stub:
        sys.exit(f"{stub} is not written yet.")
    except OSError as error:
        sys.exit(f"Cannot use {error.filename or options.out}: {error.strerror}.")
    except MemoryError:
        sys.exit("Out of memory. Try a smaller --batch-size, --context or --width.")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


if __name__ == "__main__":
    main()
