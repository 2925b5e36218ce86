"""Scores, through music21: as they would be played, with tempo, dynamics, ties and repeats."""

from midimood.music.scores.performing import as_stream, perform, read_score

__all__ = ["as_stream", "perform", "read_score"]
