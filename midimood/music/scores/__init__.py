"""Scores, through music21: as they would be played, with tempo, dynamics, ties and repeats."""

from midimood.music.scores.performing import perform, read_score

__all__ = ["perform", "read_score"]
