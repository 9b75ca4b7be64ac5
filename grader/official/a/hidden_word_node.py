"""Hidden checks of WordNode."""
from collections import Counter
from typing import Any

from grader.judge.checks import assert_drawn_in_proportion, check, for_all, observe
from word_node import WordNode


@check("In __eq__, make sure that the other object is a WordNode before you ask for its token. "
       "Both __eq__ and __hash__ look at the token alone.", weight=1.5, needs="test_equal")
def test_other_types() -> None:
    """A node equals nothing of another type, and its followers play no part."""
    node, twin = observe.followed_by(WordNode, ["cat"]), WordNode("start")
    for other in (None, "start", 1):
        assert node != other and node.__eq__(other) is not True
    assert node == twin
    assert hash(node) == hash(twin)


@check("Make the list and the dict inside __init__, on self. One that is made in the class body "
       "or as a default argument is shared by all nodes. Arrows go one way.")
def test_nodes_are_separate() -> None:
    """Each node has its own followers."""
    the, cat = WordNode("the"), WordNode("cat")
    the.add_next_node(cat)
    assert len(the.get_all_next_nodes()) == 1
    for other in (cat, WordNode("the")):
        assert not (other.get_all_next_nodes() or other.get_next_nodes()), "It has followers."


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
       "keeps, and do not remember anything for the next draw.", weight=0.5)
def test_draws_change_nothing() -> None:
    """Drawing leaves the node as it was, and later followers are drawn too."""
    node = observe.followed_by(WordNode, list("abcdefgh"))
    before = list(node.get_all_next_nodes())
    observe.draw_followers(node, 5)
    assert node.get_all_next_nodes() == before
    node.add_next_node(WordNode("new"))
    # Right code misses it with a chance of (8/9) ** 200, which is under 1e-10.
    assert "new" in observe.draw_followers(node, 200), "The new follower was never drawn."


@check("With several followers, the first, the middle and the last must all get their share. "
       "Draw one random number for the whole choice.", weight=0.5, needs="test_draws")
def test_many_followers() -> None:
    """Draws are fair among many followers."""
    tokens = list("abcde")
    node = observe.followed_by(WordNode, tokens)
    # test_draws holds the sampler to the course's tolerance, which here would take 60,000 draws.
    assert_drawn_in_proportion(lambda count: observe.draw_followers(node, count),
                               dict.fromkeys(tokens, 1), tolerance=0.25)


@check("Rounding the shares, to percents for instance, leaves a rare follower with none.",
       weight=0.5, needs="test_draws", slow=3)
def test_rare_follower() -> None:
    """A rare follower is drawn too."""
    node = observe.followed_by(WordNode, ["a"] * 101 + ["rare"] + ["b"] * 148)
    # Right code misses it with a chance of (249/250) ** 6000, which is under 1e-10.
    assert any("rare" in observe.draw_followers(node, 250) for _ in range(24)), "It never was."
