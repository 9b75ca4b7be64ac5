"""Runs in the sandbox, and cuts a model of any size down to what the page shows.

Each answer has the shape of a class in shapes.py.
"""
import gc
import os
import random
import sys
from collections.abc import Iterable
from heapq import nlargest
from types import FrameType
from typing import Any

from grader.explorer.adapters import END, MODELS, START, Context, Model  # Already loaded.

SUGGESTIONS = 12
BARS = 10
ROADS_AHEAD, ROADS_BEYOND, SIDE_ROADS = 6, 2, 5
WINDOW = 80  # Steps of a long path that the map shows, around the chosen one.
MAX_WORDS = 500
_models: dict[int, Model] = {}  # By size of context.


def create(size: int, file: str) -> dict[str, int]:
    _models[size] = MODELS[file](size)
    return {"words": 0, "roads": 0}


def learn(size: int, text: str) -> dict[str, int]:
    model = _models[size]
    gc.disable()  # The collector would walk the growing tables again and again.
    model.learn(text)
    gc.freeze()
    gc.enable()
    return {"words": len(model.words), "roads": model.roads()}


def raise_what_is_caught(size: int, text: str) -> dict[str, int]:
    """Learn a text again, and raise the last error that the student's code caught meanwhile."""
    caught: list[BaseException] = []
    folder = os.getcwd() + os.sep

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and not issubclass(argument[0], (StopIteration, GeneratorExit)):
            caught[:] = [argument[1].with_traceback(argument[2])]
        frame.f_trace_lines = False
        return trace if frame.f_code.co_filename.startswith(folder) else None

    sys.settrace(trace)
    try:
        type(_models[size])(size).learn(text)
    finally:
        sys.settrace(None)
    if caught:
        raise caught[0]
    return {"words": 0, "roads": 0}


def openings(size: int) -> dict[str, Any]:
    """Return some words to start at."""
    model = _models[size]
    starting = model.starting_words()
    return {"starting": bool(starting), "words": nlargest(
        SUGGESTIONS, starting or model.words, key=lambda word: (model.words[word], word))}


def suggest(size: int, typed: str) -> dict[str, Any]:
    """Return the words that hold the last token typed."""
    model = _models[size]
    tokens = _tokens(model, typed.split())
    last = tokens[-1] if tokens else typed.strip()
    return {"starting": False, "tokens": tokens, "words": nlargest(
        SUGGESTIONS, (word for word in model.words if last in word),
        key=lambda word: (word == last, word.startswith(last), model.words[word], word))}


def view(size: int, path: list[str], at: int, temperature: float, is_raw: bool) -> dict[str, Any]:
    """Describe the choice after each word of a path, and most fully after the one at `at`."""
    model = _models[size]
    if is_raw:
        before = _tokens(model, path[:at + 1])[-MAX_WORDS:]
        path, at = (before + _tokens(model, path[at + 1:]))[:MAX_WORDS], len(before) - 1
    path = path or [max(model.words, key=lambda word: (word.isalnum(), model.words[word]))]
    if len(path) < model.size:
        path = _commonest_context(model, path)
    at = min(max(at, model.size - 1), len(path) - 1)
    first = max(0, min(at - WINDOW // 2, len(path) - WINDOW))
    steps = [_step(model, path[:index + 1], path[index + 1:index + 2], SIDE_ROADS)
             for index in range(first, min(len(path), first + WINDOW))]
    here = steps[at - first] = _step(model, path[:at + 1], path[at + 1:at + 2], BARS, temperature)
    ahead = here["followers"][:ROADS_AHEAD] if at == len(path) - 1 else []
    return {"path": path, "at": at, "first": first, "steps": steps,
            "beyond": [_step(model, [*path, road["word"]], [], ROADS_BEYOND) for road in ahead]}


def write(size: int, start: list[str] | None, temperature: float, seed: int) -> dict[str, Any]:
    model = _models[size]
    random.seed(seed)  # Each new sandbox starts from the same seed.
    path = model.write(start, temperature)[:MAX_WORDS]
    first = next((index for index, word in enumerate(path) if word != START), len(path))
    at = len(start) if start and path[:len(start)] == start else first + model.size
    return {"path": path, "first": first, "at": at - 1,
            "copied": _longest_copy(path, first, model.sources) if model.sources else None}


def _tokens(model: Model, words: list[str]) -> list[str]:
    """Split words that were typed, or that come from another model, as this model does."""
    return [token for word in words for token in _tokens_of(model, word)]


def _tokens_of(model: Model, word: str) -> list[str]:
    if word in model.words or word in model.markers:
        return [word]
    if word in (START, END):
        return []
    # Books print an apostrophe that keyboards lack.
    splits = [model.split(spelling)
              for spelling in _unique([word, word.replace("'", "’"), word.replace("’", "'")])]
    return min(splits, key=lambda tokens: (sum(token not in model.words for token in tokens),
                                           not model.has_read(tokens)))


def _commonest_context(model: Model, ending: list[str]) -> list[str]:
    """Lengthen too few words to a whole context, as the texts most often do."""
    wanted, skip = tuple(ending), model.size - len(ending)
    contexts = [context for context in model.rows if context[skip:] == wanted]
    return list(max(contexts, key=lambda context: sum(model.row(context).values()), default=wanted))


def _step(model: Model, words: list[str], taken: list[str], limit: int,
          temperature: float | None = None) -> dict[str, Any]:
    """Return the likeliest followers of the words, among them the one that the path takes."""
    context: Context = tuple(words[-model.size:])
    row = model.row(context)
    likely, chances = [], {}
    if temperature is not None:
        likely = _top(model.chances(words, 1), limit)  # At 1, so that the bars keep their places.
        chances = model.chances(words, temperature)
    counted = _top(row, limit)
    chosen = set(_unique(taken, counted[:limit // 2], likely, counted)[:limit])
    ranked = sorted(_unique(counted, likely, taken), key=lambda word: -row.get(word, 0))
    return {"total": sum(row.values()), "different": len(row), "followers": [
        {"word": word, "count": model.count(context, word) if row else 0,
         "chance": chances.get(word)} for word in ranked if word in chosen]}


def _top(weights: dict[str, Any], limit: int) -> list[str]:
    return nlargest(limit, weights, key=weights.__getitem__)


def _unique(*groups: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for group in groups for word in group))


def _longest_copy(path: list[str], first: int, sources: list[str]) -> tuple[int, int]:
    """Return the start and end of the longest run of the path that is in a text, word for word."""
    best, start = (first, first), first
    for end in range(first + 1, len(path) + 1):
        run = f" {' '.join(path[start:end])} "
        if any(run in source for source in sources):
            best = start, end
        else:
            start += 1  # Only a longer run than the best matters, so the window never shrinks.
    return best
