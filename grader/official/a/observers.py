"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import inspect
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any


def tokens_by_line(tokenizer: Any, lines: list[str]) -> dict[str, Any]:
    return {line: tokenizer.get_tokens_from_line(line) for line in lines}


def digest(tokens: list[str]) -> tuple[int, int]:
    """Stand for a long list by its length and a checksum, which are quick to send."""
    return len(tokens), zlib.crc32("\n".join(tokens).encode())


def digest_of_tokens(split: Callable[[str], list[str]], argument: str) -> tuple[int, int]:
    return digest(split(argument))


def digest_when_lines_split_at_spaces(tokenizer: Any, filename: str) -> tuple[int, int] | None:
    """Read a file with the much quicker str.split for its lines. Return None if that fails."""
    with _replaced(tokenizer, "get_tokens_from_line", str.split), suppress(Exception):
        return digest(tokenizer.get_tokens_from_file(filename))
    return None


def is_static(owner: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(owner, name), (staticmethod, classmethod))


def lines_passed_on(tokenizer: Any, filename: str) -> list[str]:
    """Read a file, and return each text that get_tokens_from_line was given meanwhile."""
    lines: list[str] = []

    def listen(*args: Any, **options: Any) -> Any:
        lines.extend(each for each in (*args, *options.values()) if isinstance(each, str))
        return original(*args, **options)

    with _replaced(tokenizer, "get_tokens_from_line", listen) as original:
        tokenizer.get_tokens_from_file(filename)
    return lines


@contextmanager
def _replaced(owner: type, name: str, function: Callable[..., Any]) -> Iterator[Any]:
    """Put a function in the place of a static method, and yield the method."""
    original = getattr(owner, name)
    setattr(owner, name, staticmethod(function))
    try:
        yield original
    finally:
        setattr(owner, name, staticmethod(original))


def differs(node: Any, other: Any) -> bool:
    return bool(node != other and node.__eq__(other) is not True)


def followed_often(node_class: Any, counts: dict[str, int], others: int = 0) -> Any:
    """Add each token so many times, and then so many other tokens once each."""
    node = node_class("start")
    counts = counts | {f"word{number}": 1 for number in range(others)}
    for token, count in counts.items():
        for follower in repeat(node_class(token), count):
            node.add_next_node(follower)
    return node


def followed_by(node_class: Any, tokens: list[str]) -> Any:
    node = node_class("start")
    for token in tokens:
        node.add_next_node(node_class(token))
    return node


def memory_of(node_class: Any, tokens: list[str]) -> dict[str, Any]:
    node = followed_by(node_class, tokens)
    return {"counts": {token: node.get_next_count(node_class(token)) for token in tokens},
            "list": [follower.get_token() for follower in node.get_all_next_nodes()],
            "set": sorted(follower.get_token() for follower in node.get_next_nodes())}


def sizes_of(node: Any) -> tuple[int, int]:
    return len(node.get_all_next_nodes()), len(node.get_next_nodes())


def follower_named(node: Any, token: str) -> Any:
    return next(each for each in node.get_all_next_nodes() if each.get_token() == token)


def draw_followers(node: Any, count: int) -> tuple[Any, ...]:
    draw = node.get_random_next_node
    return tuple([None if (follower := draw()) is None else follower.get_token()
                  for _ in range(count)])


def unreadable_names() -> list[str]:
    """Return a name for each of several kinds of OSError. Some systems open a locked file."""
    os.mkdir("folder.txt")
    os.close(os.open("locked.txt", os.O_CREAT | os.O_WRONLY, 0o200))
    names = ["folder.txt", "locked.txt/inside.txt", "long" * 80]
    try:
        open("locked.txt", "rb").close()
    except OSError:
        return [*names, "locked.txt"]
    return names
