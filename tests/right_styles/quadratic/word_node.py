"""Right, and slow: one list, which is searched for every count and every draw."""
import random


class WordNode:
    def __init__(self, token):
        self.token = token
        self.after = []

    def get_token(self):
        return self.token

    def is_ending_punctuation(self):
        return self.token in [".", "!", "?"]

    def add_next_node(self, node):
        if node is None:
            raise ValueError("no node")
        self.after = self.after + [node]

    def get_all_next_nodes(self):
        return self.after

    def get_next_nodes(self):
        return set(self.after)

    def get_next_count(self, node):
        if node is None:
            raise ValueError("no node")
        return self.after.count(node)

    def get_random_next_node(self):
        if self.after == []:
            return None
        nodes = list(self.get_next_nodes())
        return random.choices(nodes, [self.get_next_count(node) for node in nodes])[0]

    def __eq__(self, other):
        return isinstance(other, WordNode) and self.get_token() == other.get_token()

    def __hash__(self):
        return hash(self.token)

    def __str__(self):
        return self.token
