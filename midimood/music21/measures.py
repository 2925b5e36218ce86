"""Moods by measure, and a score that shows them."""

import copy
from bisect import bisect
from dataclasses import dataclass
from typing import Any

from music21 import expressions, stream

from midimood.analysis.timeline import Timeline, timeline
from midimood.display.colours import COLOURS
from midimood.errors import OptionError
from midimood.inference.model import ModelLike
from midimood.mood import Mood
from midimood.music.scores import perform


@dataclass(frozen=True)
class MeasureMood:
    """A written measure: its `number`, its `offset` in quarter notes, and when it first sounds.

    `mood` is that of the few seconds round it, and `section` the steadier mood of its section.
    """

    number: int
    offset: float
    seconds: float
    mood: Mood
    section: Mood


def _measured(score: Any) -> Any:
    if isinstance(score, stream.Opus):
        raise OptionError("an opus has no measures of its own: take one of its scores")
    if isinstance(score, stream.Measure):
        return stream.Part([copy.deepcopy(score)])
    return score if score.recurse().getElementsByClass(stream.Measure) else score.makeNotation()


def _moods_at(moods: Timeline, time: float) -> tuple[Mood, Mood]:
    frame = bisect(moods.frames, time - 1, hi=len(moods.frames) - 1, key=lambda x: x.time)
    section = bisect(moods.sections, time, lo=1, key=lambda x: x.start) - 1
    return moods.frames[frame].mood, moods.sections[section].mood


def moods_by_measure(score: Any, *, model: ModelLike = None) -> list[MeasureMood]:
    """Return the mood of each written measure, as it is the first time that it is played."""
    played = perform(_measured(score))
    moods, first_times = timeline(played.piece, model=model), {}
    for bar, (start, stop) in zip(played.bars, played.seconds.tolist(), strict=True):
        if bar not in first_times:
            first_times[bar] = MeasureMood(
                bar.number, bar.start, start, *_moods_at(moods, (start + stop) / 2)
            )
    return [first_times[bar] for bar in sorted(first_times)]


def annotate(score: Any, *, model: ModelLike = None) -> Any:
    """Return a copy with its notes coloured by section, and each section named above the staff."""
    score = _measured(score)
    sections = {x.offset: x.section for x in moods_by_measure(score, model=model)}
    marked = copy.deepcopy(score)
    for index, part in enumerate(list(marked.getElementsByClass(stream.Part)) or [marked]):
        mood: Mood | None = None
        for measure in part.getElementsByClass(stream.Measure):
            before, mood = mood, sections.get(float(part.elementOffset(measure)), mood)
            if mood is None:
                continue
            colour = COLOURS[str(mood.quadrant)]
            for note in measure.recurse().notes:
                for each in (note, *getattr(note, "notes", ())):
                    each.style.color = colour
            if index == 0 and (before is None or before.label != mood.label):
                words = expressions.TextExpression(mood.word)
                words.placement, words.style.color, words.style.fontWeight = "above", colour, "bold"
                measure.insert(0, words)
    return marked
