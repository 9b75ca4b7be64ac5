"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from inspect import unwrap
from itertools import repeat
from sys import getrecursionlimit, setprofile, setrecursionlimit
from traceback import walk_stack
from types import FrameType
from typing import Any

FOLLOWER_LOOKUPS = {"get_random_next_node", "get_all_next_nodes", "get_next_nodes",
                    "get_next_count", "choice", "choices", "randrange"}


def _token(node: Any) -> Any:
    """One check asks that nodes be nodes. The others need not fail for the same reason."""
    return node.get_token() if hasattr(node, "get_token") else node


@cache
def _lists_repeats(node_class: Any) -> bool:
    with suppress(Exception):
        node, follower = node_class("a"), node_class("b")
        node.add_next_node(follower)
        node.add_next_node(follower)
        return len(node.get_all_next_nodes()) > 1
    return False


def _followers(node: Any) -> list[Any]:
    """Ask in whichever way the student's WordNode answers, as part a has judged both."""
    if _lists_repeats(node.__class__):
        return list(node.get_all_next_nodes() or [])
    return [each for each in node.get_next_nodes() for _ in range(node.get_next_count(each))]


def first_follower(node: Any) -> Any:
    return next(iter(_followers(node)), None)


def followers_in(model: Any) -> dict[str, list[str]]:
    """Return each token's followers. Their order is a matter for part a, so they are sorted."""
    return {_token(key): sorted(map(_token, _followers(node)))
            for key, node in model.get_word_nodes().items()}


def starting_tokens(model: Any) -> set[str]:
    return set(map(_token, model.get_starting_words()))


def all_learned_from(model_class: Any, texts: list[str]) -> dict[str, Any]:
    model = model_class()
    for number, text in enumerate(texts):
        with open(f"{number}.txt", "wb") as file:
            file.write(text.encode())
        model.train_on_file(f"{number}.txt")
    return {"followers": followers_in(model), "starting words": starting_tokens(model)}


def trains_through(model: Any, tokenizer: Any, name: str) -> bool:
    """Say whether training runs a method of the tokenizer, under whatever name it is called."""
    methods = map(unwrap, (tokenizer.get_tokens_from_file, tokenizer.get_tokens_from_line))
    codes = {getattr(method, "__code__", None) for method in methods}
    ran: set[Any] = {None}  # What is no plain function cannot be watched.
    setprofile(lambda frame, *_: ran.add(frame.f_code))
    try:
        model.train_on_file(name)
    finally:
        setprofile(None)
    return not ran.isdisjoint(codes)


def digest(words: Iterable[str], starts: Iterable[str], before: Iterable[str],
           after: Iterable[str]) -> list[int]:
    """Stand for a large map by checksums, which are quick to send. A link is before -> after."""
    return [zlib.crc32(" ".join(tokens).encode())
            for tokens in (sorted(words), sorted(starts), before, after)]


def digest_of_training(model: Any, tokenizer: Any, node_class: Any, name: str) -> list[int]:
    """Train on a file that has spaces round its tokens, and note the links that the model makes.

    Reading and linking are replaced by quicker stand-ins, as part a has tried both on a book.
    """
    before: list[Any] = []
    after: list[Any] = []

    def split_file(*_: Any, **__: Any) -> list[str]:
        with open(name, encoding="utf-8") as file:
            return file.read().split()

    def link(self: Any, node: Any) -> None:
        before.append(self)
        after.append(node)

    tokenizer.get_tokens_from_file, add = staticmethod(split_file), node_class.add_next_node
    node_class.add_next_node = link
    try:
        model.train_on_file(name)
    except TypeError:  # Its add_next_node takes other arguments, so this digest will not match.
        return []
    finally:
        node_class.add_next_node = add
    tokens = {id(node): _token(key) for key, node in model.get_word_nodes().items()}
    return digest(tokens.values(), starting_tokens(model),
                  *(map(tokens.get, map(id, nodes), repeat("")) for nodes in (before, after)))


def sentences_with(model: Any, node: Any, word: str, count: int) -> list[bool]:
    return [word in model.generate_sentence(node) for _ in range(count)]


def different_sentences(model: Any, node: Any, count: int) -> set[str]:
    return {str(model.generate_sentence(node)) for _ in range(count)}


def draw_followers(node: Any, count: int) -> list[str]:
    return [_token(node.get_random_next_node()) for _ in range(count)]


def draws_and_sentences(model: Any, node: Any, count: int) -> list[tuple[list[str], Any]]:
    """Make sentences, and return each with what was drawn from its first node meanwhile."""
    node_class, drawn, walks = type(node), [], []
    original = node_class.get_random_next_node

    def listen(self: Any) -> Any:
        follower = original(self)
        if self is node:
            drawn.append(_token(follower))
        return follower

    node_class.get_random_next_node = listen
    for _ in range(count):
        sentence = model.generate_sentence(node)
        walks.append((drawn.copy(), sentence))
        drawn.clear()
    node_class.get_random_next_node = original
    return walks


def stack_depth(model: Any, node: Any) -> int:
    """Return the depth of the stack where the walk looks for followers, or else at its deepest."""
    depths: dict[bool, int] = {}

    def note(frame: FrameType | None, event: str, _: Any) -> None:
        if event == "call" and frame:
            is_lookup, depth = frame.f_code.co_name in FOLLOWER_LOOKUPS, 0
            while frame := frame.f_back:
                depth += 1
            depths[is_lookup] = max(depth, depths.get(is_lookup, 0))

    setprofile(note)
    try:
        with suppress(AttributeError, TypeError):  # Other checks are about the sentence's end.
            model.generate_sentence(node)
    finally:
        setprofile(None)
    return depths.get(True) or depths.get(False, 0)


def leave_room_for(calls: int) -> int:
    """Allow only so many more nested calls, whatever the student's code asks. Return the limit."""
    usual = getrecursionlimit()
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("setrecursionlimit") is setrecursionlimit:
            setattr(module, "setrecursionlimit", lambda limit: None)
    setrecursionlimit(len(list(walk_stack(sys._getframe()))) + calls)
    return usual


def restore_room(limit: int) -> None:
    setrecursionlimit(limit)
    setattr(sys, "setrecursionlimit", setrecursionlimit)
