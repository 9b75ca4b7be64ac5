"""Part g, steps 5 and 6: a counting model that gives every token some chance. See the handout.

Replace each `raise NotImplementedError` line with your code.
"""

Row = dict[int, int]  # A count for each token that followed one context.
Table = dict[tuple[int, ...], Row]


def count_followers(ids: list[int], context_size: int) -> Table:
    """Return how often each token followed each run of context_size tokens."""
    raise NotImplementedError("count_followers")


def shorten(table: Table) -> Table:
    """Drop the oldest id of each context, and count the rows that a token was in."""
    raise NotImplementedError("shorten")


def blend(row: Row, token: int, fallback: float, discount: float) -> float:
    """Take the discount off each count, and share out what that frees by the fallback chance."""
    raise NotImplementedError("blend")


class SmoothedModel:
    """Predicts a token from the n - 1 before it, and leans on fewer where those are rare."""

    def __init__(
        self, ids: list[int], vocabulary_size: int, n: int = 4, discount: float = 0.75
    ) -> None:
        """Count the table for contexts of n - 1 ids, and make each shorter table from that."""
        raise NotImplementedError("SmoothedModel.__init__")

    def chance(self, context: list[int], token: int) -> float:
        """Return the chance that the token comes next, after a context of any length."""
        raise NotImplementedError("SmoothedModel.chance")

    def chances(self, ids: list[int]) -> list[float]:
        """Return the chance of each token of a text, given those before it."""
        raise NotImplementedError("SmoothedModel.chances")


def bits_per_byte(chances: list[float], text: str) -> float:
    """Return a model's surprise at a text, from the chances that it gave to the text's tokens.

    Import math.
    """
    raise NotImplementedError("bits_per_byte")
