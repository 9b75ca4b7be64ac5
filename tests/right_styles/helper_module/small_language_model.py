"""The recursion is in a helper module, and ends before any token is read."""

import walks
from tokenizer import Tokenizer
from word_node import WordNode


class SmallLanguageModel:
    def __init__(self):
        self._nodes = {}
        self._starts = {}

    def get_word_nodes(self):
        return dict(self._nodes)

    def get_starting_words(self):
        return set(self._starts.values())

    def train_on_file(self, filename):
        tokens = list(map(str.lower, Tokenizer().get_tokens_from_file(filename)))
        self._nodes.update({token: WordNode(token) for token in set(tokens) - set(self._nodes)})
        for before, token in zip([None] + tokens, tokens):
            if before is not None:
                self._nodes[before].add_next_node(self._nodes[token])
            if before in (None, ".", "!", "?") and token.isalnum():
                self._starts[token] = self._nodes[token]

    def generate_sentence(self, node):
        return " ".join(map(str, walks.walk(node)))
