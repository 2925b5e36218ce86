"""Labelled examples: the public corpora, and one's own."""

from midimood.corpora.catalogue import CATALOGUE, fetch, load_corpus, locate
from midimood.corpora.corpus import Corpus, Example

__all__ = ["CATALOGUE", "Corpus", "Example", "fetch", "load_corpus", "locate"]
