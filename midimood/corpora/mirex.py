"""Panda et al.'s (2013) MIREX-like songs that have MIDI, in five clusters, grouped by artist."""

from pathlib import Path

from midimood import files
from midimood.corpora.corpus import Corpus, Example, artist_group

_FOLDERS = {
    "notes": ("MIDIs", files.MIDI_SUFFIXES),
    "audio": ("Audio", files.AUDIO_SUFFIXES),
    "lyrics": ("Lyrics", frozenset({".txt"})),
}
_ARTIST_FROM_END = -9  # counted from the end, because one title holds an unquoted semicolon


def load(folder: Path) -> Corpus:
    found = {
        medium: {Path(x).stem: x for x in files.find_files([folder / name], suffixes)}
        for medium, (name, suffixes) in _FOLDERS.items()
    }
    clusters = files.read_text(folder / "clusters.txt").splitlines()
    rows = [line.split(";") for line in files.read_text(folder / "dataset info.csv").splitlines()]
    artists = {Path(row[-2]).stem: row[_ARTIST_FROM_END] for row in rows if len(row) > 9}
    examples = [
        Example(
            path,
            {medium: paths[song] for medium, paths in found.items() if song in paths},
            artist_group(artists.get(song, ""), song),
            clusters[int(song) - 1].strip(),
        )
        for song, path in found["notes"].items()
        if song.isdigit()
    ]
    return Corpus("mirex", examples)
