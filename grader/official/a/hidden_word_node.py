"""Hidden checks of WordNode."""
from collections import Counter
from functools import partial
from typing import Any

from grader.judge.books import words_in_quarters
from grader.judge.checks import (assert_drawn_in_proportion, assert_each_is_drawn, check, for_all,
                                 observe, on_books)
from word_node import WordNode


@check("In __eq__, make sure that the other object is a WordNode before you ask for its token.",
       needs="test_equal")
def test_other_types() -> None:
    """A node equals nothing of another type."""
    node = WordNode("start")
    for other in (None, "start", 1):
        assert observe.differs(node, other) is True


@check("Both __eq__ and __hash__ look at the token alone.", weight=0.5, needs="test_equal")
def test_followers_play_no_part() -> None:
    """Followers play no part in == or hash."""
    node, twin = observe.followed_by(WordNode, ["cat"]), WordNode("start")
    assert node == twin
    assert hash(node) == hash(twin)


@check("Work each answer out from the followers as they are now. Do not remember an earlier one.",
       weight=0.25, needs="test_set")
def test_asking_then_adding() -> None:
    """A follower that is added after a question is remembered too."""
    node = observe.followed_by(WordNode, ["cat"])
    observe.sizes_of(node)
    node.add_next_node(WordNode("dog"))
    assert observe.sizes_of(node) == (2, 2)


def followers(st: Any) -> Any:
    return st.lists(st.sampled_from(["cat", "dog", "start", "Cat", "."]), min_size=1, max_size=30)


@check("Two nodes with the same token are the same follower, so compare with == and not `is`. A "
       "node may follow itself. The list, the set and the counts must all agree.")
@for_all(followers, examples=20)
def test_any_followers(tokens: list[str]) -> None:
    """Any series of followers is remembered."""
    expected = {"counts": Counter(tokens), "list": tokens, "set": sorted(set(tokens))}
    assert observe.memory_of(WordNode, tokens) == expected


@check("get_random_next_node must only look: do not shuffle, pop or count down what the node "
       "keeps.", weight=0.25)
def test_draws_change_nothing() -> None:
    """Drawing leaves the node as it was."""
    node = observe.followed_by(WordNode, list("abcdefgh"))
    before = list(node.get_all_next_nodes())
    observe.draw_followers(node, 5)
    assert node.get_all_next_nodes() == before


@check("Draw from the followers as they are now. Do not remember a list or a total from an earlier "
       "draw.", weight=0.25, needs="test_draws")
def test_later_follower() -> None:
    """A follower that is added after a draw is drawn too."""
    node = observe.followed_by(WordNode, list("abcdefgh"))
    observe.draw_followers(node, 5)
    node.add_next_node(WordNode("new"))
    assert_each_is_drawn(partial(observe.draw_followers, node), {"new": 1 / 9})


@check("Do not give a node a generator with a fixed seed: every node would draw alike.",
       weight=0.25, needs="test_draws")
def test_nodes_draw_apart() -> None:
    """Two nodes do not make the same draws."""
    first, second = (observe.draw_followers(observe.followed_by(WordNode, list("abcd")), 20)
                     for _ in range(2))
    assert first != second  # Alike by chance: under 1e-12.


@check("With several followers, the first, the middle and the last must all get their share. "
       "Draw one random number for the whole choice, and do not shrink it with %.",
       needs="test_draws", slow=3)
def test_many_followers() -> None:
    """Draws are fair among many followers."""
    node = observe.followed_by(WordNode, list("abcde"))
    assert_drawn_in_proportion(partial(observe.draw_followers, node), dict.fromkeys("abcde", 1))


@check("Rounding the shares, to percents for instance, leaves a rare follower with none.",
       weight=0.5, needs="test_draws", slow=3)
def test_rare_follower() -> None:
    """A rare follower is drawn too."""
    node = observe.followed_often(WordNode, {"a": 101, "rare": 1, "b": 410})
    assert_each_is_drawn(partial(observe.draw_followers, node), {"rare": 1 / 512})


@check("Draw from all the different followers, not from the first or the commonest few hundred.",
       weight=0.5, needs="test_draws_among_thousands", slow=5)
@on_books
def test_draws_among_many_words(length: int) -> None:
    """Any of a thousand different followers can be drawn."""
    quarters = words_in_quarters(length // 19)
    node = observe.followed_often(WordNode, dict.fromkeys(quarters, 1))
    assert_each_is_drawn(lambda count: list(map(quarters.get, observe.draw_followers(node, count))),
                         {0: 1 / 4, 3: 1 / 4})
