"""midimood for music21. Importing this changes nothing in music21; `register` does."""

from midimood.errors import needs_extra

with needs_extra("music21"):
    from midimood.music21.analysis import MoodAnalysis, WindowedMood
    from midimood.music21.converter import MoodConverter
    from midimood.music21.features import (
        EXTRACTORS,
        ArousalFeature,
        NoteFeatures,
        QuadrantFeature,
        ValenceFeature,
    )
    from midimood.music21.measures import MeasureMood, annotate, moods_by_measure
    from midimood.music21.registration import register

__all__ = [
    "EXTRACTORS",
    "ArousalFeature",
    "MeasureMood",
    "MoodAnalysis",
    "MoodConverter",
    "NoteFeatures",
    "QuadrantFeature",
    "ValenceFeature",
    "WindowedMood",
    "annotate",
    "moods_by_measure",
    "register",
]
