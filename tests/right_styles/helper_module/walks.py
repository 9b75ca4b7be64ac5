"""A function that only the model uses."""


def walk(node):
    if node is None:
        return []
    if node.is_ending_punctuation():
        return [node]
    return [node] + walk(node.get_random_next_node())
