"""Describing the windows of many inputs, a bounded batch at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from midimood.arrays import Array, ratio
from midimood.description import Description
from midimood.features.inputs import Material, reader
from midimood.features.windows import split_evenly

_BATCH = 64  # windows: enough to amortise NumPy's calls, and small enough to stay in cache


@dataclass(frozen=True, eq=False)
class Windows:
    """Described windows, each with the index of the input that it is from, and its seconds."""

    description: Description
    owner: Array
    seconds: Array

    @classmethod
    def join(cls, parts: Sequence[Windows]) -> Windows:
        return cls(
            Description.join([part.description for part in parts]),
            np.concatenate([part.owner for part in parts]),
            np.concatenate([part.seconds for part in parts]),
        )

    def without_frames(self) -> Windows:
        description = self.description.select(self.description.names, ())
        return Windows(description, self.owner, self.seconds)

    def rows(self, rows: Array | slice) -> Windows:
        return Windows(self.description.rows(rows), self.owner[rows], self.seconds[rows])


def whole(kind: str, material: Material) -> Array:
    """Return the (start, stop) windows by which an input is judged as a whole."""
    return reader(kind).occupied(material, split_evenly(reader(kind).stretches(material)))


def describe_windows(
    kind: str, materials: Sequence[Material | None], spans: Sequence[Array]
) -> Iterator[Windows]:
    """Describe each material's (start, stop) windows, in order."""
    owner = np.repeat(np.arange(len(spans)), [len(own) for own in spans])
    every = np.concatenate(spans)
    for first in range(0, len(owner), _BATCH):
        owners, windows = owner[first : first + _BATCH], every[first : first + _BATCH]
        runs = [list(run) for _, run in groupby(enumerate(owners.tolist()), itemgetter(1))]
        description = reader(kind).describe(
            [materials[run[0][1]] for run in runs],
            [windows[run[0][0] : run[-1][0] + 1] for run in runs],
        )
        yield Windows(description, owners, windows[:, 1] - windows[:, 0])


def pool(values: Array, owner: Array, seconds: Array, count: int) -> Array:
    """Average the rows of each of `count` owners, weighing windows by their length."""
    total = np.zeros((count, values.shape[1]))
    np.add.at(total, owner, values * seconds[:, None])
    return ratio(total, np.bincount(owner, seconds, count)[:, None])
