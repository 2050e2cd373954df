"""The string operators and TfIdfVectorizer."""

import platform
from collections.abc import Iterator

import numpy as np

from .case import ONNXRUNTIME, Array, Case, Node, int64

PYTHON = f"Python {platform.python_version()}"


def strings(*texts: str) -> Array:
    return np.array(texts, object)


def cases() -> Iterator[Case]:
    first, second = strings("a", "Grüße").reshape(2, 1), strings("", "日本", "c")
    yield Case("concat_both_broadcast", Node("StringConcat", 20, [first, second]), first + second, PYTHON)

    text = "\ta \r\nb\vc"
    node = Node("StringSplit", 20, [strings(text)])
    yield Case("split_at_all_whitespace", node, (strings(*text.split())[None], int64(3)), PYTHON)
    text = "xababaabay"
    node = Node("StringSplit", 20, [strings(text)], {"delimiter": "aba"})
    yield Case("split_at_an_overlapping_delimiter", node, (strings(*text.split("aba"))[None], int64(3)), PYTHON)

    words = ("École", "the end", "ПРИВЕТ", "The", "über")
    attributes = {"case_change_action": "UPPER", "stopwords": ["the", "привет"]}
    kept = strings(*(word.upper() for word in words if word.lower() not in attributes["stopwords"]))
    yield Case("normalize_beyond_ascii", Node("StringNormalizer", 10, [strings(*words)], attributes), kept, PYTHON)

    node = Node("RegexFullMatch", 20, [strings("z", "zλ1", "λ1", "λ1\n", "λ٣")], {"pattern": r"z|\p{Greek}\d"})
    yield Case("regex_in_re2_syntax", node, node.in_onnxruntime(), ONNXRUNTIME)

    pool = {
        "pool_strings": ["a", "a", "b", "a", "b", "a"],
        "ngram_counts": [0, 1, 3],
        "ngram_indexes": [0, 1, 2],
        "weights": [0.5, 3.0, 1.25],
    }
    lengths = {"min_gram_length": 1, "max_gram_length": 3, "max_skip_count": 1}
    rows = strings(*"aabbaaba", *"bbacbcab").reshape(2, 8)
    for mode in ("IDF", "TFIDF"):
        node = Node("TfIdfVectorizer", 9, [rows], {"mode": mode, **pool, **lengths})
        yield Case(f"tfidf_trigrams_{mode.lower()}", node, node.in_onnxruntime(), ONNXRUNTIME)
