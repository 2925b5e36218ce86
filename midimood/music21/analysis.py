"""Mood as one of music21's discrete analyses, and its windowed plot."""

from functools import cached_property
from typing import Any

import numpy as np
from music21 import stream
from music21.analysis import discrete
from music21.graph import plot

from midimood.display.colours import COLOURS
from midimood.errors import ReadError
from midimood.features import notes
from midimood.features.batches import describe_windows
from midimood.features.windows import split_evenly
from midimood.inference.classifying import classify
from midimood.inference.judging import weigh
from midimood.inference.model import load_model
from midimood.mood import Mood, Quadrant
from midimood.music import Piece
from midimood.music.scores import perform

_BLANK = "#ffffff"


class MoodAnalysis(discrete.DiscreteAnalysis):
    """Solutions are moods, and `None` where there are no notes.

    music21's windows are copies that lack the tempo and dynamics set before them, so a window is
    heard in `referenceStream`, where one is given.
    """

    name = "Mood"
    identifiers = ["mood", "emotion", "midimood"]  # noqa: RUF012 - as the base class has it

    def __init__(self, referenceStream: Any = None) -> None:
        super().__init__(referenceStream)
        self._by_size: dict[int, list[Mood | None]] = {}

    def getSolution(self, subStream: Any) -> Mood:
        return classify(subStream)

    def solutionToColor(self, solution: Mood | None) -> str:
        return COLOURS[str(solution.quadrant)] if solution else _BLANK

    def solutionUnitString(self) -> str:
        return "quadrants"

    def solutionLegend(self, compress: bool = False) -> list[Any]:
        return [["", [(x.word, COLOURS[x]) for x in Quadrant]]]

    def process(self, sStream: Any) -> tuple[Mood | None, str]:
        quarters = list(sStream.getElementsByClass(stream.Measure))
        windowed = sStream is not self._referenceStream and all(
            x.quarterLength <= 1 for x in quarters
        )
        try:
            if self._referenceStream is not None and quarters and windowed:
                moods = self.windows(len(quarters))
                mood = moods[first] if 0 <= (first := quarters[0].number - 1) < len(moods) else None
            else:
                mood = self.getSolution(sStream)
        except ReadError:
            mood = None
        self.solutionsFound.append(solution := (mood, self.solutionToColor(mood)))
        return solution

    @cached_property
    def _piece(self) -> Piece:
        return notes.load(perform(self._referenceStream, repeats=False).piece)

    def windows(self, size: int) -> list[Mood | None]:
        """Return the mood of every run of `size` quarter notes in the reference, in one batch."""
        if size not in self._by_size:
            piece, model = self._piece, load_model()
            firsts = np.arange(max(np.ceil(float(self._referenceStream.highestTime)) - size + 1, 1))
            runs = piece.grid.seconds(np.c_[firsts, firsts + size])
            spans = [notes.occupied(piece, split_evenly(run[None])) for run in runs]
            verdicts = weigh(
                model, describe_windows("notes", [piece] * len(spans), spans), len(spans)
            )
            moods = verdicts.moods(model.card, [()] * len(spans))
            self._by_size[size] = [
                x if len(own) else None for x, own in zip(moods, spans, strict=True)
            ]
        return self._by_size[size]


class WindowedMood(plot.WindowedAnalysis):
    """A triangle of moods: the whole piece at the top, and ever shorter windows below it."""

    processorClassDefault = MoodAnalysis

    def __init__(self, streamObj: Any = None, **keywords: Any) -> None:
        super().__init__(streamObj, **{"minWindow": 8} | keywords)
