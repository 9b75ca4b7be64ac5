"""Digests, by which the gradebook names what it stores and notices what has changed."""
import hashlib
from functools import cache

import msgspec

from grader.course import HOME_CHECKS, PACKAGE
from grader.files import read_tree


def digest_of(*things: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(things)).hexdigest()


@cache
def engine_digest() -> str:
    """Identify the grader's own code, as it was when this process first used it."""
    return digest_of(sorted(read_tree(PACKAGE, skip=[HOME_CHECKS.name]).items()))
