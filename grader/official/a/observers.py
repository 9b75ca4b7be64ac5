"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import os
from typing import Any


def tokens_by_line(tokenizer: Any, lines: list[str]) -> dict[str, Any]:
    return {line: tokenizer.get_tokens_from_line(line) for line in lines}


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


def draw_followers(node: Any, count: int) -> list[Any]:
    draw = node.get_random_next_node
    return [None if (follower := draw()) is None else follower.get_token() for _ in range(count)]


def unreadable_names() -> list[str]:
    """Make a folder and a locked file. Some systems let us read the file all the same."""
    os.mkdir("folder.txt")
    os.close(os.open("locked.txt", os.O_CREAT | os.O_WRONLY, 0o200))
    try:
        open("locked.txt", "rb").close()
    except OSError:
        return ["folder.txt", "locked.txt"]
    return ["folder.txt"]
