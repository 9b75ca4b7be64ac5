"""What the page may ask, and what the sandbox may answer. Anything else is refused."""
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=2**53)]
Words = Annotated[list[str], Meta(max_length=600)]


class Question(Struct, kw_only=True):
    model: str  # The name of its file.
    size: int  # Words of context.
    path: Words = []
    at: Count = 0
    is_raw: bool = False  # Whether the model has yet to split the path's words in its own way.
    typed: str = ""
    temperature: Annotated[float, Meta(ge=0, le=2)] = 1


class Size(Struct):
    words: Count
    roads: Count


class Suggestions(Struct, omit_defaults=True):
    starting: bool
    words: Words
    tokens: Words = []  # What was typed, as the model splits it.


class Follower(Struct):
    word: str
    count: Count
    chance: Annotated[float, Meta(ge=0, le=1.001)] | None  # The network's, give or take rounding.


class NextWords(Struct):
    total: Count
    different: Count
    followers: Annotated[list[Follower], Meta(max_length=20)]


class View(Struct):
    path: Words
    at: Count
    first: Count  # The place in the path of the first step.
    steps: Annotated[list[NextWords], Meta(max_length=100)]
    beyond: Annotated[list[NextWords], Meta(max_length=20)]  # After each road from the path's end.


class Sentence(Struct):
    path: Words
    first: Count  # Words before this one are padding.
    at: Count  # The last word that it was given to start from.
    copied: tuple[Count, Count] | None


class Typed(Struct):
    """The question of the page of tokens."""

    text: Annotated[str, Meta(max_length=1000)]
    merges: Count = 2**53  # How many of them to apply.


class Token(Struct):
    id: Count
    text: str  # A byte that is only part of a character is written as \xe7.


class Tokens(Struct):
    tokens: Annotated[list[Token], Meta(max_length=4000)]
    merges: Count  # All that were learned.
    comes_back: bool  # Whether decoding gives the text again.


Grid = list[list[Annotated[float, Meta(ge=0, le=1.001)]]]  # One head's shares, a row to a token.


class Heads(Struct):
    tokens: Annotated[list[Token], Meta(max_length=100)]
    blocks: list[list[Grid]]
    is_cut: bool  # Whether the text has more tokens than these.
