"""Public checks of WordNode."""
from contextlib import suppress
from functools import partial
from unittest import TestCase

from grader.judge.checks import (Spell, assert_drawn_in_proportion, check, observe, on_books,
                                 respelled, submission_random)
from word_node import WordNode


@check("Store the token in __init__, unchanged. Both get_token and __str__ return just that.")
@respelled
def test_token(spell: Spell) -> None:
    """A node gives its token, also through str."""
    token = spell("Cat")
    assert WordNode(token).get_token() == token
    assert str(WordNode(token)) == token


@check("In __eq__, compare the two tokens with ==, and nothing else. Case matters.")
@respelled
def test_equal(spell: Spell) -> None:
    """Nodes are equal when their tokens are."""
    cat = WordNode(spell("cat"))
    assert cat == WordNode(spell("cat"))
    assert (cat == WordNode(spell("Cat"))) is False
    assert cat != WordNode(spell("cow"))


@check("__hash__ returns what the built-in hash gives for the token itself.")
@respelled
def test_hash(spell: Spell) -> None:
    """A node's hash is its token's hash."""
    assert hash(WordNode(spell("Cat"))) == hash(spell("Cat"))


@check("The whole token must be one of the three marks. On a string, `in` finds any part of it, "
       "even an empty one. Return True or False on every path.", weight=1.5)
def test_ending_marks() -> None:
    """The marks . ! ? end a sentence, and nothing else does."""
    for token in ".!?":
        assert WordNode(token).is_ending_punctuation() is True
    number = str(submission_random().randrange(10_000))
    for token in ["cat", ",", "", ".!", "!?", "...", "end.", ".5", *";:-'\")_…。7", number]:
        assert WordNode(token).is_ending_punctuation() is False


@check("Append the very node that you were given, every time, and return that list.", weight=1.5)
def test_list() -> None:
    """get_all_next_nodes keeps the order and the repeats."""
    the, cat, dog = WordNode("the"), WordNode("cat"), WordNode("dog")
    assert the.get_all_next_nodes() == []
    the.add_next_node(dog)
    the.add_next_node(cat)
    the.add_next_node(dog)
    the.add_next_node(dog)
    followers = the.get_all_next_nodes()
    assert followers == [dog, cat, dog, dog]
    assert followers[0] is dog, "The list holds a copy, and not the node that was added."


@check("Return a set of nodes, not of tokens. An empty set is set(), as {} is a dict.")
def test_set() -> None:
    """get_next_nodes gives each follower once."""
    the, cat, dog = WordNode("the"), WordNode("cat"), WordNode("dog")
    assert the.get_next_nodes() == set()
    the.add_next_node(cat)
    the.add_next_node(dog)
    the.add_next_node(cat)
    assert the.get_next_nodes() == {cat, dog}


@check("A follower's count is 1 after it is first added, and grows by 1 each time. A node that "
       "never followed counts 0, and asking about it must not add it.", weight=2)
def test_counts() -> None:
    """Followers are counted."""
    the, cat, owl = WordNode("the"), WordNode("cat"), WordNode("owl")
    assert the.get_next_count(owl) == 0
    assert not the.get_next_nodes(), "Asking about owl has made it a follower."
    the.add_next_node(cat)
    the.add_next_node(owl)
    the.add_next_node(cat)
    the.add_next_node(cat)
    assert the.get_next_count(cat) == 3
    assert the.get_next_count(owl) == 1
    bat, times = WordNode("bat"), submission_random().randrange(2, 7)
    for _ in range(times):
        the.add_next_node(bat)
    assert the.get_next_count(bat) == times


@check("Make the list and the dict inside __init__, on self. One that is made in the class body "
       "or as a default argument is shared by all nodes. Arrows go one way.")
def test_nodes_are_separate() -> None:
    """Each node has its own followers."""
    the, cat = WordNode("the"), WordNode("cat")
    the.add_next_node(cat)
    assert len(the.get_all_next_nodes()) == 1
    shared = "Nothing was added to this node, yet it knows of another node's follower."
    for other in (cat, WordNode("the")):
        assert not (other.get_all_next_nodes() or other.get_next_nodes()), shared
        with suppress(KeyError):  # The check of counts charges for that.
            assert not other.get_next_count(cat), shared


@check("Test for None before you store or look up anything, and raise ValueError.")
def test_none() -> None:
    """add_next_node and get_next_count refuse None."""
    the = WordNode("the")
    with TestCase().assertRaises(ValueError):
        the.get_next_count(None)
    with TestCase().assertRaises(ValueError):
        the.add_next_node(None)
    assert len(the.get_all_next_nodes() or []) == 0


@check("With no followers, return None. Otherwise return one of the nodes that were added: not a "
       "token, a copy or a list.")
def test_one_draw() -> None:
    """A draw gives a follower, or None if there is none."""
    the, cat = WordNode("the"), WordNode("cat")
    assert the.get_random_next_node() is None
    the.add_next_node(cat)
    assert the.get_random_next_node() is cat


@check("A follower that came twice must be drawn twice as often. Make a fresh random choice on "
       "every call, in which each addition has the same chance. Do not call random.seed.",
       weight=2, slow=3)
def test_draws() -> None:
    """Followers are drawn in proportion to their counts."""
    node = observe.followed_by(WordNode, ["dog", "cat", "cat"])
    node.get_random_next_node()  # A direct call lets the report point to the method.
    assert_drawn_in_proportion(partial(observe.draw_followers, node), {"cat": 2, "dog": 1})
    # This looks only for a gross fault. A hidden check holds many followers to the tolerance.
    node = observe.followed_by(WordNode, ["dog", "cat", "owl", "cat"])
    assert_drawn_in_proportion(partial(observe.draw_followers, node),
                               {"cat": 2, "dog": 1, "owl": 1}, tolerance=0.25)


@check("In a book, a word has thousands of followers. Avoid going through them all for each "
       "one that you add. Set no limit on the list or on a count.",
       needs="test_counts", slow=5)
@on_books
def test_followers_of_a_book(length: int) -> None:
    """Thousands of followers are all remembered, in good time."""
    node = observe.followed_often(WordNode, {"the": length // 3}, others=length // 24)
    assert observe.sizes_of(node) == (length // 3 + length // 24, 1 + length // 24)
    assert node.get_next_count(observe.follower_named(node, "the")) == length // 3


@check("Every addition has the same chance, however many there are. Draw from all of them, not "
       "from the first or the latest few hundred.", weight=0.5,
       needs="test_followers_of_a_book", slow=5)
@on_books
def test_draws_among_thousands(length: int) -> None:
    """Draws are fair among thousands of additions."""
    counts = {"early": length // 13 * 2, "late": length // 13}
    node = observe.followed_often(WordNode, counts)
    # A limit moves the shares by much, and a draw from so many may be slow.
    assert_drawn_in_proportion(partial(observe.draw_followers, node), counts, tolerance=0.25)
