"""Bernd Krueger's classical piano pieces: unlabelled, grouped by composer."""

from pathlib import Path

from midimood.corpora.corpus import Corpus, Example
from midimood.files import MIDI_SUFFIXES, find_files


def load(folder: Path) -> Corpus:
    paths = find_files([folder], MIDI_SUFFIXES)
    return Corpus("classical", [Example(x, {"notes": x}, Path(x).parent.name) for x in paths])
