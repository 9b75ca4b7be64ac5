"""Hidden checks of SmallLanguageModel."""
from typing import Any

from grader.judge.checks import check, for_all, observe
from small_language_model import SmallLanguageModel
from tokenizer import Tokenizer

from .public_model import saved, trained


def oracle(files: list[list[str]]) -> dict[str, Any]:
    files = [[token.lower() for token in tokens] for tokens in files]
    pairs = sorted(pair for tokens in files for pair in zip(tokens, tokens[1:]))
    followers = {token: [after for before, after in pairs if before == token]
                 for tokens in files for token in tokens}
    starts = {token for tokens in files for before, token in zip([".", *tokens], tokens)
              if before in (".", "!", "?") and token.isalnum()}
    return {"followers": followers, "starting words": starts}


def sentences_from(model: Any, tokens: list[str]) -> list[Any]:
    return [model.generate_sentence(model.get_word_nodes()[token]) for token in tokens]


def squeezed(sentence: str) -> str:
    """Spaces and case have their own check."""
    return sentence.replace(" ", "").lower()


@check("Nothing comes before a file's first token, whatever was read earlier. So it follows "
       "nothing, and is a starting word. A file may have one token, or none.", weight=3)
def test_files_are_not_linked() -> None:
    """Each file begins afresh, however short it is."""
    learned = observe.all_learned_from(SmallLanguageModel, ["red fox ", "", "hen "])
    assert learned == oracle([["red", "fox"], ["hen"]])


@check("Make the dict and the set inside __init__, on self. One that is made in the class body is "
       "shared by all models.")
def test_models_are_separate() -> None:
    """Each model has its own nodes and starting words."""
    first = trained("red fox ran")
    second = SmallLanguageModel()
    assert len(second.get_word_nodes()) == len(second.get_starting_words()) == 0
    assert "fox" in observe.followers_in(first), "The first model has lost its nodes."


@check("Get the tokens from Tokenizer.get_tokens_from_file, and change them only with str.lower.",
       needs="test_nodes")
def test_tokens_are_the_tokenizers() -> None:
    """The model learns exactly the tokens that your Tokenizer finds."""
    model, name = SmallLanguageModel(), saved("so, it's ÉTÉ (Straße_9)!\n")
    tokens = Tokenizer.get_tokens_from_file(name)  # Right or wrong: part a has judged them.
    model.train_on_file(name)
    assert set(model.get_word_nodes()) == {token.lower() for token in tokens}


@check("Look only at the token itself, with str.isalnum, and at the one directly before it. "
       "Capitals and line ends play no part, a number can start a sentence, and so can a word "
       "that was seen before.", weight=2, needs="test_nodes")
def test_hard_starts() -> None:
    """Starting words follow the rule, whatever comes near them."""
    model, name = SmallLanguageModel(), saved(
        ', so Owls nap . 42 naps\nend ! " Go on . " then ? nap . — well . “ oh ; no : yes\n')
    tokens = Tokenizer.get_tokens_from_file(name)
    model.train_on_file(name)
    assert observe.starting_tokens(model) == oracle([tokens])["starting words"]


def small_files(st: Any) -> Any:
    tokens = st.sampled_from(["a", "A", "cat", "dog", ".", "!", "?", ","])
    return st.lists(st.lists(tokens, max_size=25), min_size=1, max_size=2)


@check("Pass the other checks of training first. Then draw the map of a short text by hand, with "
       "repeats and marks in it, and compare it with your model's.", weight=2)
@for_all(small_files, examples=20)
def test_any_files(files: list[list[str]]) -> None:
    """Any files give the right map and the right starting words."""
    texts = [" ".join(tokens) + " " for tokens in files]
    assert observe.all_learned_from(SmallLanguageModel, texts) == oracle(files)


@check("Ask the node's is_ending_punctuation: all three marks stop the walk, and no other does. "
       "Keep nothing from one sentence to the next, on self or in a default argument.",
       weight=3, needs="test_recursion")
def test_where_sentences_end() -> None:
    """Each sentence begins afresh, and ends at its first ending mark."""
    model = trained("so a , b ! c ; d ? e : f . g ")
    sentences = sentences_from(model, ["a", "c", "e", "a"])
    assert list(map(squeezed, sentences)) == ["a,b!", "c;d?", "e:f.", "a,b!"]


@check("Treat every token alike: one space before it, even before a comma or a quote, and nothing "
       "changed or left out.", weight=2, needs="test_chain")
def test_tokens_are_joined_as_they_are() -> None:
    """A sentence holds each token as it is, with one space between."""
    sentence = "i , 7 ; it ' s : \" a - b ( c ) ?"
    model = trained(f"so {sentence} ")
    assert sentences_from(model, ["i"]) == [sentence]


@check("Only a base case may stop the walk: not the sentence's length, and not a word that it has "
       "already said.", needs="test_recursion")
def test_long_sentences() -> None:
    """A sentence may be long, and may say a word again."""
    words = [first + second for first in "abcdefghijkl" for second in "abcdefghij"]
    model = trained(f"so {' '.join(words)} . very big very good . oh oh no .")
    assert squeezed(sentences_from(model, ["aa"])[0]).rstrip(".") == "".join(words)
    very = model.get_word_nodes()["very"]
    if len(set(observe.draw_followers(very, 40))) > 1:  # Else the fault is not in the walk.
        walks = observe.draws_and_sentences(model, very, 40)  # No repeat by chance: under 1e-12.
        assert any(text.count("very") > 1 for _, text in walks), "No word came twice."
    oh = model.get_word_nodes()["oh"]
    if len(set(observe.draw_followers(oh, 40))) > 1:
        walks = observe.draws_and_sentences(model, oh, 40)
        assert any(text.count("oh") > 1 for _, text in walks), "No word followed itself."
