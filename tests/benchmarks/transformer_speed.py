"""Measure parts g and h on six books: merges, bits per byte, and the time beside PyTorch's.

`make bench-models` runs it, with SLM_BOOKS naming a folder that holds the books. Times are CPU
seconds on one thread. Both networks get the same tokens, and are measured by the same function.

The reference runs once with train_transformer.py's defaults, and is charged for all of it.
PyTorch's model is measured every 250 steps, and is charged only until it first meets the target.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import torch
from threadpoolctl import threadpool_limits
from torch import nn

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT / "solution"), str(ROOT / "starter")]
import transformer_training as training  # noqa: E402
from autograd import Tensor  # noqa: E402
from byte_pairs import encode, learn_merges, learn_merges_fast  # noqa: E402
from smoothed_model import SmoothedModel, bits_per_byte  # noqa: E402
from train_transformer import MOST_STEPS, read_books  # noqa: E402
from transformer import Transformer  # noqa: E402

BOOKS = ("sherlock", "casebook", "sawyer", "wild", "alice", "bartleby")
TARGET, SLOWEST, MERGE_SPEED_UP = 1.70, 1.5, 10
MERGES, SIZE, CONTEXT = 768, 1024, 64


class UsualGpt(nn.Module):
    """2 blocks, width 128, 4 heads, learned positions and tied embeddings."""

    def __init__(self):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(SIZE, 128), nn.Embedding(CONTEXT, 128)
        for table in (self.tokens, self.positions):
            nn.init.normal_(table.weight, std=0.02)
        self.blocks = nn.Sequential(UsualBlock(), UsualBlock(), nn.LayerNorm(128))

    def forward(self, ids):
        x = self.tokens(ids) + self.positions.weight[:ids.shape[1]]
        return self.blocks(x) @ self.tokens.weight.T


class UsualBlock(nn.Module):
    def __init__(self):
        super().__init__()
        self.read = nn.Sequential(nn.LayerNorm(128), nn.Linear(128, 3 * 128))
        self.write = nn.Linear(128, 128)
        self.network = nn.Sequential(nn.LayerNorm(128), nn.Linear(128, 512), nn.GELU(),
                                     nn.Linear(512, 128))

    def forward(self, x):
        queries, keys, values = self.read(x).unflatten(2, (3, 4, 32)).permute(2, 0, 3, 1, 4)
        heads = nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
        x = x + self.write(heads.transpose(1, 2).flatten(2))
        return x + self.network(x)


def pytorch(ids, measure, n_steps=6000):
    """Return the steps, bits per byte and seconds when it first meets the target, or at its end."""
    torch.manual_seed(0)
    model, windows = UsualGpt(), torch.tensor(ids).unfold(0, CONTEXT + 1, 1)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, n_steps, pct_start=0.05)
    as_ours = SimpleNamespace(context_size=CONTEXT, forward=lambda window: Tensor(
        model(torch.tensor(window)).detach().numpy()))
    seconds = 0
    for step in range(1, n_steps + 1):
        start = time.process_time()
        batch = windows[torch.randint(len(windows), (16,))]
        optimizer.zero_grad()
        scores = model(batch[:, :-1]).flatten(0, 1)
        nn.functional.cross_entropy(scores, batch[:, 1:].flatten()).backward()
        optimizer.step()
        schedule.step()
        seconds += time.process_time() - start
        if step % 250 == 0 and (result := measure(as_ours)) <= TARGET:
            break
    return step, result, seconds


def reference(ids, measure, n_steps=MOST_STEPS, width=96, n_blocks=2):
    model = Transformer(SIZE, CONTEXT, width, 4, n_blocks)
    _, seconds = timed(list, training.train(model, ids, n_steps, 32))
    return n_steps, measure(model), seconds


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def show(name, steps, result, seconds):
    print(f"{name:24}{steps:7,} steps{result:8.3f} bits per byte{seconds:7.0f} s", flush=True)
    return result, seconds


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    paths = [Path(os.environ.get("SLM_BOOKS", ""), f"{name}.txt") for name in BOOKS]
    if not all(path.is_file() for path in paths):
        sys.exit(f"Set SLM_BOOKS to a folder that holds these, as NAME.txt: {', '.join(BOOKS)}.")
    threadpool_limits(1)
    torch.set_num_threads(1)
    text, held_out = read_books(paths)
    merges, fast = timed(learn_merges_fast, text, MERGES)
    same, plain = timed(learn_merges, text, MERGES)
    assert merges == same
    print(f"{MERGES} merges: {plain:.1f} s plain, {fast:.2f} s fast, {plain / fast:.0f}x")
    ids, new_ids = encode(text, merges), encode(held_out, merges)
    for n in (2, 3, 4):
        result = bits_per_byte(SmoothedModel(ids, SIZE, n).chances(new_ids), held_out)
        print(f"Kneser-Ney, n = {n}: {result:.3f} bits per byte", flush=True)

    def measure(model):
        return bits_per_byte(training.chances(model, ids[-1], new_ids), held_out)

    result, seconds = show("The reference", *reference(ids, measure))
    _, rival = show(f"PyTorch {torch.__version__}", *pytorch(ids, measure))
    print(f"The reference takes {seconds / rival:.2f} of PyTorch's time. The gain is the method's "
          "and not NumPy's: PyTorch could use the same optimizer and model.")
    sys.exit(result > TARGET or seconds / rival > SLOWEST or plain / fast < MERGE_SPEED_UP)


if __name__ == "__main__":
    main()
