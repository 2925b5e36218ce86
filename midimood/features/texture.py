"""Texture features: how chords are voiced, and what the drums play."""

import numpy as np

from midimood.arrays import Array, ratio
from midimood.description import Columns, labelled
from midimood.features.excerpts import Excerpts

_DRUMS = {
    "kick": (35, 36),
    "snare": (37, 38, 39, 40),
    "hat": (42, 44, 46),
    "tom": (41, 43, 45, 47, 48, 50),
    "cymbal": (49, 51, 52, 53, 55, 57, 59),
}
_DRUM_KIND = np.full(128, len(_DRUMS))
for _kind, _keys in enumerate(_DRUMS.values()):
    _DRUM_KIND[list(_keys)] = _kind
_OSTINATO_LAGS = (1, 2, 3, 4, 6, 8)


def _repeats(excerpts: Excerpts, lag: int) -> Array:
    """Mark the chords whose lowest note was also the lowest `lag` chords before."""
    key = excerpts.chords.window * 128 + excerpts.bottom
    same = np.zeros(len(key), bool)
    same[lag:] = key[lag:] == key[:-lag]
    return same


def texture_features(excerpts: Excerpts) -> Columns:
    chords, notes, drums = excerpts.chords, excerpts.notes, excerpts.drums
    stacked = np.sort(excerpts.chord * 256 + excerpts.pitch)
    spacing = np.diff(stacked, prepend=-256)
    inside = spacing < 128
    played = drums.counts(_DRUM_KIND[excerpts.drum_key], len(_DRUMS) + 1)
    return {
        **labelled(
            "chord_size", range(1, 6), chords.shares(np.minimum(excerpts.chord_size, 5) - 1, 5)
        ),
        "chord_span": chords.mean(excerpts.top - excerpts.bottom),
        **labelled(
            "spacing",
            (*range(1, 13), "wide"),
            notes.counts(spacing.clip(1, 13) - 1, 13, inside) / np.maximum(notes.size, 1)[:, None],
        ),
        **{f"repeats_after_{lag}": chords.mean(_repeats(excerpts, lag)) for lag in _OSTINATO_LAGS},
        "rolled": chords.steps.mean(chords.gaps < 80),
        "drum_share": ratio(drums.size, drums.size + notes.size),
        **labelled("drum", (*_DRUMS, "other"), np.log1p(played / excerpts.seconds[:, None])),
    }
