"""Making midimood known to music21, which discovers no plugins by itself."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from music21 import converter
from music21.analysis import discrete
from music21.graph import findPlot

from midimood.music21.analysis import MoodAnalysis, WindowedMood
from midimood.music21.converter import MoodConverter

_NAMES = {*MoodAnalysis.identifiers, "windowedmood"}


def _answering(lookup: Callable[..., Any], answer: Any) -> Callable[..., Any]:
    """Return a lookup that knows our names, and leaves all others to music21."""
    if getattr(lookup, "knows_mood", False):
        return lookup

    @wraps(lookup)
    def patched(*names: Any, **more: Any) -> Any:
        ours = any(isinstance(x, str) and x.lower() in _NAMES for x in (*names, *more.values()))
        return answer if ours else lookup(*names, **more)

    patched.knows_mood = True  # type: ignore[attr-defined]
    return patched


def register() -> None:
    """Enable `stream.analyze("mood")`, `stream.plot("mood")` and `stream.write("mood")`.

    The first two need a patch to music21's lookups. Calling this again does no harm.
    """
    discrete.analysisClassFromMethodName = _answering(
        discrete.analysisClassFromMethodName, MoodAnalysis
    )
    findPlot.getPlotsToMake = _answering(findPlot.getPlotsToMake, [WindowedMood])
    if MoodConverter not in converter.Converter().subConvertersList():
        converter.registerSubConverter(MoodConverter)
