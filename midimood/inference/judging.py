"""From loaded inputs to moods: describe windows, score them, pool the scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from midimood.arrays import Array
from midimood.description import Description
from midimood.features.batches import Windows, describe_windows, pool, whole
from midimood.features.inputs import Material
from midimood.inference.card import Card
from midimood.inference.doubts import doubts, watched
from midimood.inference.model import Model
from midimood.mood import Mood, Quadrant

Inputs: TypeAlias = Mapping[str, Material]
"""One piece's material, by kind of input."""

DECIMALS = 4
_LEAST_DEGREE = 0.01


@dataclass(frozen=True, eq=False)
class Verdicts:
    """A model's pooled scores for some inputs, a row each.

    Attributes:
        scores: The probabilities, then valence and arousal.
        watched: The features that doubts are drawn from.
        seconds: How much was judged; 0 where the input was lacking.
    """

    scores: Array
    watched: Array
    seconds: Array

    def doubts(self, card: Card) -> list[tuple[float, list[str]]]:
        """Return the share of confidence that each keeps, and the reasons for the rest."""
        rows = zip(self.watched.tolist(), self.seconds.tolist(), strict=True)
        return [doubts(values, seconds, card.ranges) for values, seconds in rows]

    def moods(self, card: Card, warnings: Iterable[Sequence[str]]) -> list[Mood]:
        """Return the moods, less sure where there is reason to doubt them."""
        rows = zip(self.scores, self.doubts(card), warnings, strict=True)
        return [to_mood(card, x, (*known, *reasons), kept) for x, (kept, reasons), known in rows]


def to_mood(card: Card, scores: Array, warnings: Sequence[str] = (), kept: float = 1) -> Mood:
    """Name a row of scores. Valence and arousal are kept inside the likeliest quadrant."""
    if kept < 1:
        neutral = np.append(np.full(len(card.answers), 1 / len(card.answers)), [0, 0])
        scores = neutral + kept * (scores - neutral)
    *odds, valence, arousal = scores.round(DECIMALS).tolist()
    best = int(scores[:-2].argmax())
    name, probabilities = card.answers[best], dict(zip(card.answers, odds, strict=True))
    if not card.on_plane:
        return Mood(name, probabilities, odds[best], warnings=tuple(warnings))
    quadrant = Quadrant(name)
    valence, arousal = (
        sign * max(sign * degree, _LEAST_DEGREE if card.classes else 0)
        for sign, degree in zip(quadrant.signs, (valence, arousal), strict=True)
    )
    return Mood(
        quadrant.label, probabilities, odds[best], quadrant, valence, arousal, tuple(warnings)
    )


def weigh(model: Model, batches: Iterable[Windows], count: int) -> Verdicts:
    """Score windows with a model of one input, and pool them for each of `count` owners."""
    parts = [
        (model.scores(batch.description), watched(batch.description), batch.owner, batch.seconds)
        for batch in batches
    ]
    scores, values, owner, seconds = map(np.concatenate, zip(*parts, strict=True))
    return Verdicts(
        pool(scores, owner, seconds, count),
        pool(values, owner, seconds, count),
        np.bincount(owner, seconds, count),
    )


def opinions(
    members: Sequence[Model], verdicts: Sequence[Verdicts | None], count: int
) -> Description:
    """Lay members' verdicts side by side for fusion, each after a flag that it had its input."""
    columns = {}
    for member, verdict in zip(members, verdicts, strict=True):
        names = (*member.card.answers, "valence", "arousal")
        scores = verdict.scores if verdict else np.zeros((count, len(names)))
        heard = verdict.seconds > 0 if verdict else np.zeros(count)
        for name, column in zip(("present", *names), (heard, *scores.T), strict=True):
            columns[f"{member.card.inputs[0]}.{name}"] = column
    return Description.of(columns)


def fuse(model: Model, verdicts: Sequence[Verdicts | None], count: int) -> Verdicts:
    """Join the members' verdicts into a fused model's."""
    description = opinions(model.members, verdicts, count)
    seconds = np.max([verdict.seconds for verdict in verdicts if verdict], axis=0)
    return Verdicts(model.scores(description), watched(description), seconds)


def _hear(model: Model, pieces: Sequence[Inputs]) -> Verdicts | None:
    kind = model.card.inputs[0]
    if not any(kind in inputs for inputs in pieces):
        return None
    spans = [whole(kind, x[kind]) if kind in x else np.empty((0, 2)) for x in pieces]
    materials = [inputs.get(kind) for inputs in pieces]
    return weigh(model, describe_windows(kind, materials, spans), len(pieces))


def judge(model: Model, pieces: Sequence[Inputs]) -> list[Mood]:
    """Return the mood of each piece as a whole. Each has at least one of the model's inputs."""
    heard = [_hear(member, pieces) for member in model.members or [model]]
    verdicts = fuse(model, heard, len(pieces)) if model.members else heard[0]
    warnings = (
        tuple(dict.fromkeys(text for material in inputs.values() for text in material.warnings))
        for inputs in pieces
    )
    return verdicts.moods(model.card, warnings) if verdicts else []


def window_scores(model: Model, materials: Sequence[Material], spans: Sequence[Array]) -> Array:
    """Return the scores of each (start, stop) window, with a model of one input."""
    batches = describe_windows(model.card.inputs[0], materials, spans)
    return np.concatenate([model.scores(batch.description) for batch in batches])
