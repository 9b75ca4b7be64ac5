"""Hidden checks of SmallLanguageModel."""
from string import punctuation
from typing import Any

from grader.judge.books import as_text, made_up_words
from grader.judge.checks import (assert_drawn_in_proportion, check, for_all, observe, on_books,
                                 plain_text, saved)
from small_language_model import SmallLanguageModel
from tokenizer import Tokenizer

from .public_model import trained


def oracle(files: list[list[str]]) -> dict[str, Any]:
    files = [[token.lower() for token in tokens] for tokens in files]
    followers: dict[str, list[str]] = {token: [] for tokens in files for token in tokens}
    for before, after in sorted(pair for tokens in files for pair in zip(tokens, tokens[1:])):
        followers[before].append(after)
    return {"followers": followers, "starting words": set().union(*map(starting_words, files))}


def starting_words(tokens: list[str]) -> set[str]:
    return {token for before, token in zip([".", *tokens], tokens)
            if before in (".", "!", "?") and token.isalnum()}


def sentences_from(model: Any, tokens: list[str]) -> list[str]:
    nodes = model.get_word_nodes()
    return [plain_text(model.generate_sentence(nodes[token])).strip() for token in tokens]


def squeezed(sentence: str) -> str:
    """Spaces and case have their own check."""
    return sentence.replace(" ", "").lower()


@check("Nothing comes before a file's first token, whatever was read earlier. So it follows "
       "nothing, and is a starting word.", weight=2)
def test_files_are_not_linked() -> None:
    """Each file begins afresh."""
    learned = observe.all_learned_from(SmallLanguageModel, ["red fox ", "old hen "])
    assert learned == oracle([["red", "fox"], ["old", "hen"]])


@check("A file may have one token, or none.", needs="test_nodes")
def test_tiny_files() -> None:
    """A file of one token gives one node, and an empty file gives none."""
    for tokens in ([], ["hen"]):
        texts = [as_text(tokens)]
        assert observe.all_learned_from(SmallLanguageModel, texts) == oracle([tokens])


@check("Return the nodes and the starting words as they are now. Do not remember earlier ones.",
       weight=0.5, needs="test_second_file")
def test_asking_then_training() -> None:
    """What is learned after a question is there too."""
    model = trained("red fox")
    observe.followers_in(model)
    observe.starting_tokens(model)
    model.train_on_file(saved("so . old hen "))
    assert "old" in observe.starting_tokens(model) and "hen" in observe.followers_in(model)


@check("Learn from whatever the file holds, each time that you are given it.", weight=0.5,
       needs="test_second_file")
def test_same_file_again() -> None:
    """Training on a file of the same name adds to the model."""
    model = SmallLanguageModel()
    for text in ("red fox ", "red fox ", "red hen "):
        model.train_on_file(saved(text))
    assert observe.followers_in(model)["red"] == ["fox", "fox", "hen"]


@check("Get the tokens from Tokenizer.get_tokens_from_file, and change them only with str.lower.",
       weight=0.5, needs="test_nodes")
def test_tokens_are_the_tokenizers() -> None:
    """The model learns exactly the tokens that your Tokenizer finds."""
    model, name = SmallLanguageModel(), saved("so, it's ÉTÉ (Straße_9)!\n")
    tokens = list(Tokenizer.get_tokens_from_file(name))  # Part a has judged them.
    model.train_on_file(name)
    assert set(model.get_word_nodes()) == {token.lower() for token in tokens}


@check("Look only at the token itself, with str.isalnum, and at the one directly before it. "
       "No list of marks or of letters is long enough. Capitals and line ends play no part, a "
       "number can start a sentence, and so can a word that was seen before.", weight=2,
       needs="test_nodes")
def test_hard_starts() -> None:
    """Starting words follow the rule, whatever comes near them."""
    model, name = SmallLanguageModel(), saved(
        ', so Owls nap . 42 naps\nend ! " Go on . " then ? nap . — well . “ oh ; no : yes\n'
        + "".join(f". {token} " for token in [*punctuation, *"£«»¿…€§©×–‘。🙂", "été", "жук", "語"]))
    tokens = list(Tokenizer.get_tokens_from_file(name))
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


@check("Ask the node's is_ending_punctuation: all three marks stop the walk, and no other does.",
       weight=2, needs="test_recursion")
def test_where_sentences_end() -> None:
    """A sentence ends at its first ending mark."""
    model = trained("so a , b ! c ; d ? e : f . g ")
    for sentence, end in zip(sentences_from(model, ["a", "c", "e"]), ["a,b!", "c;d?", "e:f."]):
        assert squeezed(sentence)[-len(end):] == end


@check("Keep nothing from one sentence to the next, on self or in a default argument.",
       needs="test_recursion", slow=3)
@on_books
def test_sentences_begin_afresh(length: int) -> None:
    """Each sentence begins afresh."""
    model = trained("so a b c d . ")
    assert len(observe.different_sentences(model, model.get_word_nodes()["a"], length // 90)) == 1


@check("Treat every token alike: one space before it, even before a comma or a quote, and nothing "
       "changed or left out.", weight=2, needs="test_chain")
def test_tokens_are_joined_as_they_are() -> None:
    """A sentence holds each token as it is, with one space between."""
    sentence = "i , 7 ; it ' s : \" a - b ( c ) ?"
    model = trained(f"so {sentence} ")
    assert sentences_from(model, ["i"]) == [sentence]


@check("Only a base case may stop the walk. If you limit a sentence's length, allow 300 words.",
       needs="test_recursion")
def test_long_sentence() -> None:
    """A sentence may have 300 words."""
    words = made_up_words(300)
    model = trained(f"so {' '.join(words)} .")
    assert squeezed(sentences_from(model, words[:1])[0]).rstrip(".") == "".join(words)


@check("Only a base case may stop the walk, and not a word that it has already said.",
       weight=0.5, needs="test_recursion")
def test_repeated_words() -> None:
    """A sentence may say a word again."""
    model = trained("so very big very good . oh oh no .")
    for word in ("very", "oh"):
        node = model.get_word_nodes()[word]
        if len(set(observe.draw_followers(node, 40))) > 1:  # Else the fault is not in the walk.
            walks = observe.draws_and_sentences(model, node, 40)  # No repeat: under 1e-12.
            assert any(plain_text(text).count(word) > 1 for _, text in walks), "No word came twice."


@check("Draw once for each step, and go where the draw says, even if that is the same word again.",
       weight=0.5, needs="test_repeated_words", slow=3)
def test_word_after_itself() -> None:
    """A word follows itself as often as its count says."""
    model = trained("so very very good .")
    very = model.get_word_nodes()["very"]
    if len(set(observe.draw_followers(very, 40))) == 1:  # The fault is not in the walk.
        return
    walks = observe.draws_and_sentences(model, very, 100)  # A redraw goes unseen: under 1e-12.
    if not all(len(drawn) == plain_text(text).count("very") for drawn, text in walks):
        # It draws in a way of its own, so judge the sentences.
        assert_drawn_in_proportion(
            lambda count: observe.sentences_with(model, very, "very very", count),
            {True: 1, False: 1}, tolerance=0.1)
