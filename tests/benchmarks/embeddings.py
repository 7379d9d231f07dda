"""Rows for the codebook benchmarks: generated ones, and embeddings of real sentences."""

import re
import sysconfig
from pathlib import Path

import numpy as np

from centroidal.segments.topics.embedding.meaning import embed_texts
from centroidal.support.cache import cache_folder
from centroidal.work import finish


def structureless(n, d):
    return np.random.default_rng(0).standard_normal((n, d), np.float32)


def embedding_like(n, d):
    """Unit rows around topics of unequal size within themes, with a falling spectrum."""
    rng = np.random.default_rng(0)
    spectrum = (np.arange(d, dtype=np.float32) + 4) ** -0.5

    def draws(count):
        return rng.standard_normal((count, d), np.float32) * spectrum

    topics = 0.7 * draws(60)[rng.integers(60, size=5000)] + 0.7 * draws(5000)
    shares = rng.lognormal(size=len(topics))
    rows = draws(n)
    rows *= 0.8
    rows += topics[rng.choice(len(topics), n, p=shares / shares.sum())]
    rows = rows @ np.linalg.qr(rng.normal(size=(d, d)))[0].astype(np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def sentences(n):
    """MiniLM's embeddings of distinct sentences from the docstrings of the installed packages."""
    if not (path := cache_folder() / f"sentences-{n}.npy").exists():
        found = {}
        for file in sorted(Path(sysconfig.get_path("purelib")).rglob("*.py")):
            for text in re.findall(r'"""(.*?)"""', file.read_text(errors="replace"), re.DOTALL):
                found |= dict.fromkeys(
                    re.findall(r"[A-Z][a-z ,'-]{20,120}\.", " ".join(text.split()))
                )
        np.save(path, finish(embed_texts(list(found)[:n], None, None)).vectors)
    return np.load(path)
