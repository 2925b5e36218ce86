"""Mood over time: a curve of overlapping windows, and the stable sections in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from midimood.analysis.subject import Subject
from midimood.arrays import Array, run_starts
from midimood.errors import OptionError
from midimood.features.batches import describe_windows, whole
from midimood.features.inputs import reader
from midimood.features.windows import split_evenly
from midimood.inference.judging import to_mood, weigh, window_scores
from midimood.inference.model import ModelLike
from midimood.mood import Mood
from midimood.music import Piece, Source, read_events
from midimood.music import events as ev
from midimood.music.midi import Playback

WINDOW_SECONDS, STEP_SECONDS = 8.0, 2.0
TURN_COST = 7.0
_SURE = 0.03  # no window counts as surer than this against a mood
_SHORTEST_SECTION = 4.0
_ON_THE_GRID, _CONFORMING = 0.015, 0.7  # seconds off a sixteenth or triplet; share of the notes


@dataclass(frozen=True)
class Frame:
    """The mood of the few seconds round `time`."""

    time: float
    bar: int | None
    mood: Mood

    def record(self) -> dict[str, Any]:
        return {"time": self.time, "bar": self.bar, **placed(self.mood)}


@dataclass(frozen=True)
class Section:
    """A stretch in one mood, from `start` to `end` seconds. A recording has no `bar`."""

    start: float
    end: float
    bar: int | None
    mood: Mood

    def record(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "bar": self.bar, **placed(self.mood)}


def placed(mood: Mood) -> dict[str, Any]:
    record = mood.record()
    return {
        name: record[name] for name in ("quadrant", "label", "valence", "arousal", "confidence")
    }


@dataclass(frozen=True, eq=False)
class Timeline:
    """How the mood of a piece moves.

    Attributes:
        mood: Of the whole, as `classify` gives it, with its warnings.
        sections: In order, with no gaps. Each one after the first starts at a turning point.
        frames: The curve, about every two seconds.
        piece: The notes, unless the source was a recording.
    """

    mood: Mood
    sections: tuple[Section, ...]
    frames: tuple[Frame, ...]
    piece: Piece | None = field(default=None, repr=False)


def timeline(source: Source, *, model: ModelLike = None, turn_cost: float = TURN_COST) -> Timeline:
    """Follow the mood through notes or a recording.

    Args:
        source: As for `classify`.
        model: As for `classify`, with the four quadrants.
        turn_cost: The evidence that a change of mood needs; less gives more sections.
    """
    if not turn_cost >= 0:
        raise OptionError("the cost of a turn must not be negative")
    subject = Subject.of(source, model, "a timeline", media=("notes", "audio"))
    subject.model.require_plane("a timeline")
    card, piece = subject.model.card, subject.piece
    stretches = reader(subject.kind).stretches(subject.material)
    times, scores = _curve(subject, stretches)
    windows = describe_windows(
        subject.kind, [subject.material], [whole(subject.kind, subject.material)]
    )
    verdicts = weigh(subject.model, windows, 1)
    [overall], [(kept, _)] = (
        verdicts.moods(card, [subject.material.warnings]),
        verdicts.doubts(card),
    )
    named = partial(to_mood, card, warnings=overall.warnings, kept=kept)

    def bar(time: float) -> int | None:
        return piece.grid.bar_at(time) if piece else None

    state = steady_states(scores[:, :-2], turn_cost)
    turns = np.flatnonzero(run_starts(state))[1:]
    starts = [_turning_point(times, scores, state, turn, stretches) for turn in turns]
    edges = [
        stretches[0, 0],
        *(on_beats(piece, np.array(starts)) if piece else starts),
        stretches[-1, 1],
    ]
    parts = _sections(edges, np.split(scores, turns))
    sections = [
        Section(
            round(start, 3),
            round(end, 3),
            bar(start),
            named(own) if len(parts) > 1 else overall,
        )
        for start, end, own in parts
    ]
    frames = [
        Frame(round(t, 3), bar(t), named(row))
        for t, row in zip(times.tolist(), scores, strict=True)
    ]
    return Timeline(overall, tuple(sections), tuple(frames), piece)


def _curve(subject: Subject, stretches: Array) -> tuple[Array, Array]:
    """Return the frames' times and scores. Near an edge a window slides inward, whole."""
    centres, windows = [], []
    for start, stop in stretches.tolist():
        own = split_evenly(np.array([[start, stop]]), STEP_SECONDS).mean(1)
        first = (own - WINDOW_SECONDS / 2).clip(start, max(stop - WINDOW_SECONDS, start))
        centres.append(own)
        windows.append(np.c_[first, np.minimum(first + WINDOW_SECONDS, stop)])
    times, spans = np.concatenate(centres), np.concatenate(windows)
    heard = reader(subject.kind).occupied(subject.material, np.unique(spans, axis=0))
    scores = window_scores(subject.model, [subject.material], [heard])
    return times, scores[heard[:, 0].searchsorted(spans[:, 0], "right") - 1]


def steady_states(probabilities: Array, turn_cost: float, floor: float = _SURE) -> Array:
    """Return the likeliest class of each frame, where every change costs `turn_cost` (Viterbi)."""
    costs = -np.log(probabilities + floor)
    total, came_from = costs[0].tolist(), []
    for row in costs[1:].tolist():
        best = min(total)
        leader = total.index(best)
        came_from.append([k if own <= best + turn_cost else leader for k, own in enumerate(total)])
        total = [min(own, best + turn_cost) + cost for own, cost in zip(total, row, strict=True)]
    path = [total.index(min(total))]
    for origins in reversed(came_from):
        path.append(origins[path[-1]])
    return np.array(path[::-1])


def _turning_point(times: Array, scores: Array, state: Array, turn: int, stretches: Array) -> float:
    """Return where the curve is halfway between the moods before and after a change of state."""
    entry = stretches[stretches[:, 0].searchsorted(times[turn], "right") - 1, 0]
    if entry > times[turn - 1]:  # the music starts again after a silence
        return float(entry)
    near = np.flatnonzero(np.abs(times - times[turn]) < 2 * WINDOW_SECONDS)
    odds = np.log(scores[near, :-2] + _SURE)
    lean = np.cumsum(
        (odds - odds.mean(0))
        @ np.diff(np.eye(odds.shape[1])[state[turn - 1 : turn + 1]], axis=0)[0]
    )
    lean[np.abs(times[near] - times[turn]) > WINDOW_SECONDS] = np.inf
    last = near[lean[:-1].argmin()]
    return float(times[last : last + 2].mean())


def _sections(edges: Sequence[float], frames: Sequence[Array]) -> list[tuple[float, float, Array]]:
    """Pair edges with mean scores, merging a section that is too short or repeats its mood."""
    merged: list[tuple[float, float, Array]] = []
    for (start, end), own in zip(pairwise(map(float, edges)), frames, strict=True):
        while merged and (
            min(end - start, start - merged[-1][0]) < _SHORTEST_SECTION
            or own[:, :-2].mean(0).argmax() == merged[-1][2][:, :-2].mean(0).argmax()
        ):
            start, _, before = merged.pop()
            own = np.concatenate([before, own])
        merged.append((start, end, own))
    return [(start, end, own.mean(0)) for start, end, own in merged]


def on_beats(piece: Piece, times: Array) -> Array:
    """Move times to the nearest beat of the file or, if its notes ignore that grid, to an onset."""
    onsets = piece.notes["onset"]
    misses = [np.abs(piece.grid.nearest_beat(onsets, parts=parts) - onsets) for parts in (4, 3)]
    if np.mean(np.minimum(*misses) < _ON_THE_GRID) > _CONFORMING:
        return piece.grid.nearest_beat(times)
    after = onsets.searchsorted(times).clip(0, len(onsets) - 1)
    before = np.maximum(after - 1, 0)
    return onsets[np.where(times - onsets[before] < onsets[after] - times, before, after)]


def with_markers(source: Source, result: Timeline) -> bytes:
    """Return a source as MIDI, with a marker where each section starts and all else untouched."""
    events = read_events(source)
    starts, markers = events.track_starts(), []
    grid = Playback(events).grid
    for section in result.sections:
        tick = round(float(grid.quarters(section.start)) * events.ticks_per_quarter)
        track = int(starts.searchsorted(tick, "right")) - 1 if events.kind == 2 else 0
        text = f"{section.mood.word} ({section.mood.quadrant})".encode()
        markers.append((track, tick - int(starts[track]), ev.meta_message(ev.MARKER, text)))
    return events.adding(markers).to_bytes()
