"""The order in which a score's measures are played."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from music21 import bar, repeat, stream

_MOST_TIMES = 64


class Bar(NamedTuple):
    """A written measure, in quarter notes."""

    start: float
    length: float
    number: int


def written_bars(parts: Sequence[Any]) -> tuple[list[Bar], list[list[Any]]]:
    """Return the bars of the part that has most, and the measures of all parts at each."""
    by_part = [
        {float(x.elementOffset(m)): m for m in x.getElementsByClass(stream.Measure)} for x in parts
    ]
    fullest = max(by_part, key=len)
    starts = sorted(fullest)
    ends = [*starts[1:], max(float(part.highestTime) for part in parts)]
    bars = [
        Bar(start, end - start, fullest[start].number)
        for start, end in zip(starts, ends, strict=False)
    ]
    if len({x.number for x in bars}) == 1 < len(bars):  # unnumbered
        bars = [x._replace(number=index) for index, x in enumerate(bars, 1)]
    return bars, [[own[start] for own in by_part if start in own] for start in starts]


@dataclass
class _Signs:
    """What a bar says about the way on, in any of the parts."""

    opens: bool = False
    times: int = 0  # that the passage which ends here is played; 0 if none does
    endings: list[int] = field(default_factory=list)
    last_ending: bool = False
    words: tuple[Any, ...] = ()

    def says(self, *kinds: type) -> bool:
        return any(isinstance(word, kinds) for word in self.words)


_FROM_THE_TOP = (repeat.DaCapo, repeat.DaCapoAlFine, repeat.DaCapoAlCoda)
_FROM_THE_SIGN = (repeat.DalSegno, repeat.DalSegnoAlFine, repeat.DalSegnoAlCoda)


def _read_signs(measures: Sequence[Sequence[Any]], brackets: Sequence[Any]) -> list[_Signs]:
    signs = [_Signs() for _ in range(len(measures) + 1)]  # the spare one is also `signs[-1]`
    for index, stack in enumerate(measures):
        for measure in stack:
            signs[index].words += tuple(measure.getElementsByClass(repeat.RepeatExpression))
            for after, line in ((index, measure.leftBarline), (index + 1, measure.rightBarline)):
                if isinstance(line, bar.Repeat) and line.direction == "start":
                    signs[after].opens = True
                elif isinstance(line, bar.Repeat):
                    signs[after - 1].times = min(line.times or 2, _MOST_TIMES)
    indices = {id(measure): index for index, stack in enumerate(measures) for measure in stack}
    for bracket in brackets:
        own = [indices[id(x)] for x in bracket.getSpannedElements() if id(x) in indices]
        if own and any(bracket.numberRange):
            for sign in signs[min(own) : max(own) + 1]:
                sign.endings, sign.last_ending = bracket.numberRange, not signs[max(own)].times
    return signs


def playing_order(measures: Sequence[Sequence[Any]], brackets: Sequence[Any]) -> list[int]:
    """Return the bars' indices with repeats, endings and one da capo or dal segno unfolded.

    A repeat with no opening sign goes back to the end of the last one. After the jump, nothing is
    repeated. music21's own expander refuses many real scores, and copies every note.
    """
    signs, order = _read_signs(measures, brackets), []
    codas = [index for index, sign in enumerate(signs) if sign.says(repeat.Coda)]
    segno = next((index for index, sign in enumerate(signs) if sign.says(repeat.Segno)), 0)
    place, start, turn, jumped = 0, 0, 1, False
    while place < len(measures):
        here = signs[place]
        past_endings = signs[place - 1].endings and not here.endings
        if place > start and (here.opens or past_endings):
            start, turn = place, 1
        place += 1
        if here.endings and not (here.last_ending if jumped else turn in here.endings):
            continue
        order.append(place - 1)
        if jumped:
            if here.says(repeat.Fine):
                break
            if place - 1 in codas[:-1]:
                place = codas[-1]
        elif here.times and turn < _MOST_TIMES and (here.endings or turn < here.times):
            place, turn = start, turn + 1
        elif here.says(*_FROM_THE_TOP, *_FROM_THE_SIGN):
            place, jumped = 0 if here.says(*_FROM_THE_TOP) else segno, True
        elif here.times:
            start, turn = place, 1
    return order
