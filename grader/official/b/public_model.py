"""Public checks of SmallLanguageModel.

Texts have spaces round every token, so that a slip in part a's Tokenizer is not paid for twice.
"""
from pathlib import Path
from typing import Any

from grader.judge.checks import assert_drawn_in_proportion, check, observe
from small_language_model import SmallLanguageModel


def saved(text: str, name: str = "text.txt") -> str:
    Path(name).write_bytes(text.encode())
    return name


def trained(*texts: str) -> Any:
    model = SmallLanguageModel()
    for number, text in enumerate(texts, 1):
        model.train_on_file(saved(text + " ", f"text{number}.txt"))
    return model


def tokens_by_key(model: Any) -> dict[Any, str]:
    return {key: node.get_token() for key, node in model.get_word_nodes().items()}


@check("Store a node under every token, from the first to the last, and under punctuation too. "
       "The dict starts empty, and its keys are strings.", weight=4)
def test_nodes() -> None:
    """Each token has a node."""
    assert SmallLanguageModel().get_word_nodes() == {}
    model = trained("well , cats nap .")
    assert tokens_by_key(model) == {
        token: token for token in ["well", ",", "cats", "nap", "."]}


@check("Keep the node of the token before, add each new node to its followers, and then move on. "
       "Nothing comes before the first token.", weight=3)
def test_links() -> None:
    """Each token follows the one before it."""
    model = trained("cats chase mice")
    assert observe.followers_in(model) == {"cats": ["chase"], "chase": ["mice"], "mice": []}


@check("Make a node only for a token that has none yet. Record a pair every time that it occurs, "
       "even a word after itself.", weight=2)
def test_repeats() -> None:
    """A token that comes again gains more followers."""
    model = trained("a very very big very big dog")
    assert observe.followers_in(model)["very"] == ["big", "big", "very"]


@check("Lower-case the whole token first. Then use that to look the node up, to make it and to "
       "store it.", weight=2)
def test_lower_case() -> None:
    """Tokens are lower-cased."""
    model = trained("the cat THE Dog")
    assert tokens_by_key(model) == {"the": "the", "cat": "cat", "dog": "dog"}
    assert observe.followers_in(model)["the"] == ["cat", "dog"]


@check("Link the node that is in your dict. A new WordNode is equal to it, but has no followers.",
       weight=2)
def test_one_node() -> None:
    """A follower is the very node that is in the dict."""
    model = trained("big cats chase small cats away")
    small, cats = model.get_word_nodes()["small"], model.get_word_nodes()["cats"]
    assert observe.is_followed_by_the_same_object(small, cats) is True


@check("Treat the file as one long list of tokens. Do not forget the token before at a line end "
       "or an ending mark.", weight=2)
def test_links_cross_ends() -> None:
    """Links cross line ends and sentence ends."""
    model = trained("the cats\nnap . dogs bark")
    followers = observe.followers_in(model)
    assert {token: followers[token] for token in ("cats", ".")} == {"cats": ["nap"], ".": ["dogs"]}


@check("The first token has no ending mark before it, so it needs its own case. Add the node that "
       "is in your dict to a set: not a string, and not a new WordNode.", weight=2)
def test_first_word() -> None:
    """The first word of a file is a starting word."""
    assert SmallLanguageModel().get_starting_words() == set()
    model = trained("cats nap")
    cats = model.get_word_nodes()["cats"]
    assert model.get_starting_words() == {cats}
    assert next(iter(model.get_starting_words())) is cats, "That is not the node in your dict."


@check("The node before must be ending punctuation, which is . ! or ? and no other mark. The token "
       "itself must be letters or digits.", weight=4)
def test_words_after_marks() -> None:
    """A word after an ending mark is a starting word, and punctuation never is."""
    model = trained(", go . run ! why ? well , no ! ? , so")
    assert observe.starting_tokens(model) == {"run", "why", "well"}


@check("Make the dict and the set once, in __init__. Training only adds to them.", weight=2)
def test_second_file() -> None:
    """A second file adds to the model."""
    model = trained("so . red fox ran", "a red hen ran")
    assert observe.followers_in(model)["red"] == ["fox", "hen"]
    assert "red" in observe.starting_tokens(model), "'red' is no longer a starting word."


@check("Handle one token, then call yourself (or a helper) on the follower that you drew. A loop "
       "earns nothing on the generation checks. If yours is recursive, mend training first: a "
       "walk cannot go far on a broken map.", weight=3)
def test_recursion() -> None:
    """generate_sentence is recursive."""
    model = trained("a b c d e f g h i j k l m n o p q .")
    b, n = model.get_word_nodes()["b"], model.get_word_nodes()["n"]
    growth = observe.stack_depth(model, b) - observe.stack_depth(model, n)
    assert growth >= 4, (f"It gives {str(model.generate_sentence(b))[:60]!r}.\nIts calls are "
                         "nested no deeper than for the short sentence from n.")


@check("Return a string: this token, one space, and what the recursive call returns. The ending "
       "mark is a token too, and nothing comes after it.", weight=3, needs="test_recursion")
def test_chain() -> None:
    """A sentence follows the map to its ending mark."""
    model = trained("so the cat sat .")
    the = model.get_word_nodes()["the"]
    assert model.generate_sentence(the) == "the cat sat ."


@check("These are base cases. Test for None before you call any method of the node, and return an "
       "ending mark without looking for a follower.", weight=3, needs="test_recursion")
def test_base_cases() -> None:
    """An ending mark gives itself, and None gives an empty sentence."""
    model = trained("cats nap . dogs bark !")
    full_stop = model.get_word_nodes()["."]
    assert model.generate_sentence(full_stop) == "."
    assert model.generate_sentence(None) == ""


@check("get_random_next_node gives None there. Keep the last word, and add nothing to it.",
       weight=2, needs="test_recursion")
def test_dead_end() -> None:
    """A sentence ends at a word that nothing follows."""
    model = trained("so cats nap")
    cats = model.get_word_nodes()["cats"]
    assert model.generate_sentence(cats).removesuffix(" ") == "cats nap"


@check("Call get_random_next_node once for each step, and go where it says. Do not call "
       "random.seed, or keep a sentence for next time.", weight=3, needs="test_recursion", slow=3)
def test_weighted_walk() -> None:
    """The walk takes followers in proportion to their counts."""
    model = trained("so go home . go . go home .")
    go = model.get_word_nodes()["go"]
    model.generate_sentence(go)  # A direct call lets the report point to the method.
    can_vary = len(set(observe.draw_followers(go, 60))) > 1
    walks = observe.draws_and_sentences(model, go, 60)  # All alike by chance: under 1e-10.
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
