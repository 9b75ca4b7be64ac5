"""sys.argv, a scan of the counts per word, a heading, and a capital and a period for show."""
import random
import sys
from collections import Counter


def read_corpus(filename):
    text = ""
    for line in open(filename, encoding="utf8"):
        text += line.strip() + " "
    return text


def normalize(text):
    text = text.casefold().replace("!", ".").replace("?", ".")
    return [piece.split() for piece in text.split(".") if piece.split()]


def count_ngrams(sentences, n):
    grams = []
    for s in sentences:
        s = ["<s>"] * max(1, n - 1) + s + ["</s>"]
        grams += [tuple(s[i - n:i]) for i in range(n, len(s) + 1)]
    return Counter(grams)


def generate_sentence(counts, n):
    tokens = ["<s>"] * (n - 1)
    words = []
    while len(words) < 100:
        context = tuple(tokens[len(tokens) - n + 1:])
        word = random.choice([g[-1] for g in counts.elements() if g[:-1] == context])
        if word == "</s>" and words:
            break
        if word not in ("<s>", "</s>"):
            words.append(word)
            tokens.append(word)
    return " ".join(words).capitalize() + "."


if __name__ == "__main__":
    name = sys.argv[1] if len(sys.argv) > 1 else "corpus.txt"
    size = sys.argv[2] if len(sys.argv) > 2 else "3"
    if size not in ["1", "2", "3"]:
        print("N must be 1, 2 or 3")
        exit(2)
    try:
        corpus = read_corpus(name)
    except FileNotFoundError:
        print("No such file")
        exit(1)
    print("Here is your sentence:")
    print(generate_sentence(count_ngrams(normalize(corpus), int(size)), int(size)))
