"""A function that the tokenizer uses."""


def spaced(line):
    return "".join(letter if letter.isalnum() else f" {letter} " for letter in line)
