"""Part g in another style: loops for the split, every merge in turn, and a heap."""
import heapq
from collections import Counter


def is_word(character):
    return character.isalnum() or character == "_"


def split(text):
    pieces, start = [], 0
    while start < len(text):
        end = start
        if text[end] == " " and text[end + 1:end + 2].strip():
            end += 1
        if text[end].isspace():
            end += 1
        else:
            kind = is_word(text[end])
            while end < len(text) and not text[end].isspace() and is_word(text[end]) == kind:
                end += 1
        pieces.append(text[start:end])
        start = end
    return pieces


def count_pairs(pieces):
    counts = Counter()
    for piece in pieces:
        for i in range(1, len(piece)):
            counts[piece[i - 1], piece[i]] += pieces[piece]
    return counts


def merge(piece, pair, new_id):
    out = []
    for token in piece:
        if out and (out[-1], token) == pair:
            out[-1] = new_id
        else:
            out.append(token)
    return tuple(out)


def learn_merges(text, n_merges):
    pieces = Counter(tuple(bytes(piece, "utf-8")) for piece in split(text))
    merges = []
    for k in range(n_merges):
        ranked = sorted(count_pairs(pieces).items(), key=lambda item: (-item[1], item[0]))
        if ranked:
            merges.append(ranked[0][0])
            pieces = {merge(piece, merges[-1], 256 + k): pieces[piece] for piece in pieces}
    return merges


def token_bytes(merges):
    def spell(token):
        return bytes([token]) if token < 256 else b"".join(map(spell, merges[token - 256]))
    return [spell(token) for token in range(256 + len(merges))]


def encode(text, merges):
    ids, known = [], {}
    for word in split(text):
        if word not in known:
            known[word] = list(word.encode("utf-8"))
            for k, pair in enumerate(merges):
                known[word] = merge(known[word], pair, new_id=256 + k)
        ids.extend(known[word])
    return ids


def decode(ids, merges):
    table, data = token_bytes(merges), bytearray()
    for token in ids:
        data += table[token]
    return data.decode("utf-8", "replace")


def learn_merges_fast(text, n_merges):
    words = [[tuple(word.encode()), times] for word, times in Counter(split(text)).items()]
    counts, where = count_pairs(dict(words)), {}
    for word in words:
        for pair in zip(word[0], word[0][1:]):
            where.setdefault(pair, []).append(word)
    heap = sorted((-count, pair) for pair, count in counts.items())
    merges = []
    while heap and len(merges) < n_merges:
        count, best = heapq.heappop(heap)
        if -count != counts[best] or count == 0:
            continue
        for word in where.pop(best):
            before = count_pairs({word[0]: word[1]})
            word[0] = merge(word[0], best, 256 + len(merges))
            after = count_pairs({word[0]: word[1]})
            for pair in before | after:
                if after[pair] != before[pair]:
                    counts[pair] += after[pair] - before[pair]
                    heapq.heappush(heap, (-counts[pair], pair))
                if pair not in before:
                    where.setdefault(pair, []).append(word)
        merges.append(best)
    return merges
