"""Made-up books, for checks at the size of a real one. They are the same on every computer."""
import random
from functools import cache
from itertools import accumulate, islice, product

# The tokens of a short novel, and of a long one.
SHORT_BOOK, LONG_BOOK = 27_000, 110_000
MARKS = (",", ".", "?", "!")
SYLLABLES = [consonant + vowel for consonant in "bklmnr" for vowel in "aeiou"]
TOKENS_PER_LINE = 10
WIDE_LINE = 45


def made_up_words(count: int) -> list[str]:
    """Return up to 27,000 different lower-case words."""
    return list(map("".join, islice(product(SYLLABLES, repeat=3), count)))


def words_in_quarters(count: int) -> dict[str, int]:
    """Return different words, each with the quarter of the list that it is in, from 0 to 3."""
    return {word: 4 * number // count for number, word in enumerate(made_up_words(count))}


def book_tokens(count: int, vocabulary: int = 3000) -> list[str]:
    """Return words and marks. As in a real book, a few are very common and most are rare."""
    return list(_draw_tokens(count, vocabulary))


def as_text(tokens: list[str]) -> str:
    """Return the tokens in lines, with a space after each one."""
    return "".join(" ".join(tokens[start:start + TOKENS_PER_LINE]) + " \n"
                   for start in range(0, len(tokens), TOKENS_PER_LINE))


def spread_out(tokens: list[str]) -> str:
    """Return two tokens to a line, with a wide margin.

    A short book then has the lines and bytes of a long one, and yet code that copies its whole
    list for each token is still in time.
    """
    return "".join(" ".join(tokens[start:start + 2]).ljust(WIDE_LINE) + "\n"
                   for start in range(0, len(tokens), 2))


@cache
def _draw_tokens(count: int, vocabulary: int) -> tuple[str, ...]:
    tokens = made_up_words(vocabulary)
    tokens[1:1] = MARKS
    zipf = list(accumulate(1 / rank for rank in range(1, len(tokens) + 1)))
    return tuple(random.Random(count).choices(tokens, cum_weights=zipf, k=count))
