"""Public checks of SmallLanguageModel.

Texts have spaces round every token, so that a slip in part a's Tokenizer is not paid for twice.
"""
import re
from contextlib import suppress
from typing import Any

from grader.judge.books import SHORT_BOOK, as_text, book_tokens, made_up_words
from grader.judge.checks import (Spell, assert_drawn_in_proportion, check, observe, on_books,
                                 plain_text, precomputed, respelled, saved)
from small_language_model import SmallLanguageModel
from tokenizer import Tokenizer
from word_node import WordNode

from .observers import digest


def trained(*texts: str) -> Any:
    model = SmallLanguageModel()
    for number, text in enumerate(texts, 1):
        model.train_on_file(saved(text + " ", f"text{number}.txt"))
    return model


def runs_out_of_stack() -> bool:
    """Say whether a small stack stops a long sentence, and not a short one.

    The student's code could forge a measured depth. Here the check sees the sentences for itself.
    """
    words = made_up_words(120)
    model = trained(f"so {' '.join(words)} .")
    first, last = (model.get_word_nodes()[word] for word in (words[0], words[-3]))
    usual = observe.leave_room_for(60)
    try:
        with suppress(AttributeError, TypeError):  # Other checks are about the sentence's end.
            model.generate_sentence(last)
        with suppress(RecursionError, AttributeError, TypeError):
            sentence = str(model.generate_sentence(first))
            return not all(word in sentence for word in words[1:-1])
        return True
    finally:
        observe.restore_room(usual)


def tokens_by_key(model: Any) -> dict[Any, str]:
    return {key: node.get_token() for key, node in model.get_word_nodes().items()}


@check("Store a node under every token, from the first to the last, and under punctuation too. "
       "The dict starts empty, and its keys are strings.", weight=4)
@respelled
def test_nodes(spell: Spell) -> None:
    """Each token has a node."""
    assert SmallLanguageModel().get_word_nodes() == {}
    model = trained(spell("well , cats nap ."))
    assert tokens_by_key(model) == {
        token: token for token in spell(["well", ",", "cats", "nap", "."])}


@check("Keep the node of the token before, add each new node to its followers, and then move on. "
       "Nothing comes before the first token.", weight=3)
@respelled
def test_links(spell: Spell) -> None:
    """Each token follows the one before it."""
    model = trained(spell("cats chase mice"))
    assert observe.followers_in(model) == spell({"cats": ["chase"], "chase": ["mice"], "mice": []})


@check("Make a node only for a token that has none yet. Record a pair every time that it occurs, "
       "even a word after itself.", weight=2)
@respelled
def test_repeats(spell: Spell) -> None:
    """A token that comes again gains more followers."""
    model = trained(spell("a very very big very big dog"))
    assert observe.followers_in(model)[spell("very")] == sorted(spell(["big", "big", "very"]))


@check("Lower-case the whole token first. Then use that to look the node up, to make it and to "
       "store it.", weight=2)
@respelled
def test_lower_case(spell: Spell) -> None:
    """Tokens are lower-cased."""
    model = trained(spell("the cat THE Dog"))
    assert tokens_by_key(model) == spell({"the": "the", "cat": "cat", "dog": "dog"})
    assert observe.followers_in(model)[spell("the")] == sorted(spell(["cat", "dog"]))


@check("Link the node that is in your dict. A new WordNode is equal to it, but has no followers, "
       "and a string is no node at all.", weight=2)
@respelled
def test_one_node(spell: Spell) -> None:
    """A follower is the very node that is in the dict."""
    nodes = trained(spell("big cats chase small cats away")).get_word_nodes()
    small, cats = nodes[spell("small")], nodes[spell("cats")]
    follower = observe.first_follower(small)
    assert not isinstance(follower, str), (
        "The follower is a string. Give add_next_node the token's node, and not the token.")
    assert follower is cats, "The follower is not the node that your dict holds for that token."


@check("Treat the file as one long list of tokens. Do not forget the token before at a line end "
       "or an ending mark.", weight=2)
@respelled
def test_links_cross_ends(spell: Spell) -> None:
    """Links cross line ends and sentence ends."""
    followers = observe.followers_in(trained(spell("the cats\nnap . dogs bark")))
    expected = spell({"cats": ["nap"], ".": ["dogs"]})
    assert {token: followers[token] for token in expected} == expected


@check("The first token has no ending mark before it, so it needs its own case. Add the node that "
       "is in your dict to a set: not a string, and not a new WordNode.", weight=2)
@respelled
def test_first_word(spell: Spell) -> None:
    """The first word of a file is a starting word."""
    assert SmallLanguageModel().get_starting_words() == set()
    model = trained(spell("cats nap"))
    cats = model.get_word_nodes()[spell("cats")]
    assert model.get_starting_words() == {cats}
    assert next(iter(model.get_starting_words())) is cats, "That is not the node in your dict."


@check("The node before must be ending punctuation, which is . ! or ? and no other mark. The token "
       "itself must be letters or digits.", weight=4)
@respelled
def test_words_after_marks(spell: Spell) -> None:
    """A word after an ending mark is a starting word, and punctuation never is."""
    model = trained(spell(", go . run ! why ? well , no ! ? , so"))
    assert observe.starting_tokens(model) == spell({"run", "why", "well"})


@check("Make the dict and the set once, in __init__. Training only adds to them.", weight=2)
@respelled
def test_second_file(spell: Spell) -> None:
    """A second file adds to the model."""
    model, red = trained(*spell(["so . red fox ran", "a red hen ran"])), spell("red")
    assert observe.followers_in(model)[red] == sorted(spell(["fox", "hen"]))
    assert red in observe.starting_tokens(model), f"{red!r} is no longer a starting word."


@check("Make the dict and the set inside __init__, on self. One that is made in the class body is "
       "shared by all models.")
def test_models_are_separate() -> None:
    """Each model has its own nodes and starting words."""
    first = trained("red fox ran")
    second = SmallLanguageModel()
    assert len(second.get_word_nodes()) == len(second.get_starting_words()) == 0
    assert "fox" in observe.followers_in(first), "The first model has lost its nodes."


@check("Call Tokenizer.get_tokens_from_file, so that the rule for tokens is written only once.",
       weight=0.5, needs="test_nodes")
def test_uses_tokenizer() -> None:
    """Training gets its tokens from your Tokenizer."""
    model, name = SmallLanguageModel(), saved("cats nap ")
    assert observe.trains_through(model, Tokenizer, name), "train_on_file never called Tokenizer."


@precomputed
def book(length: int = SHORT_BOOK) -> tuple[str, list[int]]:
    tokens = book_tokens(length, vocabulary=length // 9)
    starts = set(re.findall(r"(?:^|[.!?] )(\w+)", " ".join(tokens)))
    return as_text(tokens), digest(set(tokens), starts, tokens[:-1], tokens[1:])


@check("Train with a loop, since Python allows only about 1,000 nested calls. Look each token up "
       "in the dict: a search through all the nodes is too slow for a book. Set no limit on the "
       "tokens, the nodes or the starting words.", weight=3, needs="test_links", slow=5)
@on_books
def test_book(length: int) -> None:
    """A whole book is learned, in good time."""
    text, expected = book(length)
    found = observe.digest_of_training(SmallLanguageModel(), Tokenizer, WordNode, saved(text))
    if found != expected:  # It may make its links in another way or order, so look at the map.
        learned, tokens = observe.all_learned_from(SmallLanguageModel, [text]), text.split()
        links = [(token, follower) for token, followers in learned["followers"].items()
                 for follower in followers]
        assert sorted(links) == sorted(zip(tokens, tokens[1:])), "These are the links."
        found = digest(learned["followers"], learned["starting words"], [], [])
        assert found[:2] == expected[:2], "Some nodes or starting words are missing or extra."


@check("Handle one token, then call yourself (or a helper) on the follower that you drew. A loop "
       "earns nothing on the generation checks. If yours is recursive, fix training first: a "
       "walk cannot go far on a broken map.", weight=3)
def test_recursion() -> None:
    """generate_sentence recurses from each word to the next."""
    model = trained("a b c d e f g h i j k l m n o p q .")
    b, n = model.get_word_nodes()["b"], model.get_word_nodes()["n"]
    growth = observe.stack_depth(model, b) - observe.stack_depth(model, n)
    assert growth >= 4, (f"It gives {str(model.generate_sentence(b))[:60]!r}.\nIts calls are "
                         "nested no deeper than for the short sentence from n.")
    assert runs_out_of_stack(), "It makes a sentence of 120 words with room for only 60 calls."


@check("Return a string: this token, one space, and what the recursive call returns. The ending "
       "mark is a token too, and nothing comes after it.", weight=3, needs="test_recursion")
@respelled
def test_chain(spell: Spell) -> None:
    """A sentence follows the map to its ending mark."""
    model = trained(spell("so the cat sat ."))
    the = model.get_word_nodes()[spell("the")]
    assert model.generate_sentence(the) == spell("the cat sat .")


@check("These are base cases. Test for None before you call any method of the node, and return an "
       "ending mark without looking for a follower.", weight=3, needs="test_recursion")
def test_base_cases() -> None:
    """An ending mark gives itself, and None gives an empty sentence."""
    model = trained("cats nap . dogs bark !")
    full_stop = model.get_word_nodes()["."]
    assert plain_text(model.generate_sentence(full_stop)).strip() == "."
    assert model.generate_sentence(None) == ""


@check("get_random_next_node gives None there. Keep the last word, and add nothing to it.",
       weight=2, needs="test_recursion")
@respelled
def test_dead_end(spell: Spell) -> None:
    """A sentence ends at a word that nothing follows."""
    model = trained(spell("so cats nap"))
    cats = model.get_word_nodes()[spell("cats")]
    assert plain_text(model.generate_sentence(cats)).removesuffix(" ") == spell("cats nap")


@check("Call get_random_next_node once for each step, and go where it says. Do not call "
       "random.seed, or keep a sentence for next time.", weight=3, needs="test_recursion", slow=3)
def test_weighted_walk() -> None:
    """The walk takes followers in proportion to their counts."""
    model = trained("so go home . go . go home .")
    go = model.get_word_nodes()["go"]
    model.generate_sentence(go)  # A direct call lets the report point to the method.
    can_vary = len(set(observe.draw_followers(go, 60))) > 1
    walks = observe.draws_and_sentences(model, go, 60)  # All alike by chance: under 1e-10.
    walks = [(drawn, plain_text(text)) for drawn, text in walks]
    if all(len(drawn) == 1 and ("home" in drawn) == ("home" in text) for drawn, text in walks):
        # It goes where WordNode's draw says, and part a has judged that draw.
        varies = len({"home" in text for _, text in walks}) > 1
        assert varies or not can_vary, f"All 60 sentences were {walks[0][1]!r}."
    else:
        assert all(len(text) < 20 for _, text in walks), "The sentences run on past their end."
        assert_drawn_in_proportion(
            lambda count: ["go home ." if went_home else "go ." for went_home
                           in observe.sentences_with(model, go, "home", count)],
            {"go home .": 2, "go .": 1})
