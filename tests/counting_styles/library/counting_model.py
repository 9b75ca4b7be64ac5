"""Standard containers, one regular expression, and a Figure with one call of bar per word."""
import re
from collections import Counter, defaultdict
from itertools import islice
from random import choice

from matplotlib.figure import Figure


def clean(text):
    return list(filter(None, (w.strip('.,!?;:"()“”‘’_—*') for w in text.lower().split())))


def strip_gutenberg(text):
    found = re.search(r"\*\*\* START OF.*?\*\*\*(.*?)\*\*\* END OF", text, re.DOTALL)
    return found[1] if found else text


def odd_words(words):
    return Counter(word for word in words if not word.isalpha())


def runs(words, n):
    return list(zip(*(words[i:] for i in range(n))))


def build_pair_table(words, size=2):
    table = defaultdict(list)
    for *key, word in runs(words, size + 1):
        table[tuple(key)].append(word)
    return table


def build_table(words):
    return {key: row for (key,), row in build_pair_table(words, 1).items()}


def generate(table, start, n_words):
    def walk(word):
        yield word
        while word in table:
            yield (word := choice(table[word]))

    return " ".join(islice(walk(start), n_words))


def generate_from_pairs(table, start_pair, n_words):
    words = [*start_pair]
    while len(words) < n_words and (row := table.get(tuple(words[-2:]))):
        words.append(choice(row))
    return " ".join(words)


def top_words(words, n=10):
    return Counter(words).most_common(n)


def plot_top_words(words, path):
    figure = Figure()
    axes = figure.subplots()
    for word, count in top_words(words):
        axes.bar(word, count, align="edge", width=0.8)
    axes.set(xlabel="word", ylabel="count")
    axes.set_title("Top words", loc="left")
    with open(path, "wb") as file:
        figure.savefig(file)


def copied_share(generated_words, source_words, n=4):
    source = set(runs(source_words, n))
    copied = [run in source for run in runs(generated_words, n)]
    return copied.count(True) / len(copied)
