"""Tell the emotion of music from its MIDI."""

from typing import TYPE_CHECKING

from midimood.lazy import lazy_names

if TYPE_CHECKING:
    from midimood.analysis.explain import Explanation, explain
    from midimood.analysis.lights import Cue, Palette, lights
    from midimood.analysis.live import Listener, live
    from midimood.analysis.search import Hit, search
    from midimood.analysis.steer import Steering, steer
    from midimood.analysis.streams import from_port, replay
    from midimood.analysis.timeline import Timeline, timeline, with_markers
    from midimood.display.report import report
    from midimood.errors import MidimoodError
    from midimood.features.extraction import extract_features
    from midimood.inference.classifying import classify, classify_many, find_music
    from midimood.inference.model import Model, load_model
    from midimood.media.text import Text
    from midimood.mood import Mood, Quadrant
    from midimood.music import Piece, read, to_midi
    from midimood.pieces import example
    from midimood.workers import Failure

__version__ = "0.1.0"
__all__ = [
    "Cue",
    "Explanation",
    "Failure",
    "Hit",
    "Listener",
    "MidimoodError",
    "Model",
    "Mood",
    "Palette",
    "Piece",
    "Quadrant",
    "Steering",
    "Text",
    "Timeline",
    "classify",
    "classify_many",
    "example",
    "explain",
    "extract_features",
    "find_music",
    "from_port",
    "lights",
    "live",
    "load_model",
    "read",
    "replay",
    "report",
    "search",
    "steer",
    "timeline",
    "to_midi",
    "with_markers",
]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "analysis.explain": "Explanation explain",
        "analysis.lights": "Cue Palette lights",
        "analysis.live": "Listener live",
        "analysis.search": "Hit search",
        "analysis.steer": "Steering steer",
        "analysis.streams": "from_port replay",
        "analysis.timeline": "Timeline timeline with_markers",
        "display.report": "report",
        "errors": "MidimoodError",
        "features.extraction": "extract_features",
        "inference.classifying": "classify classify_many find_music",
        "inference.model": "Model load_model",
        "media.text": "Text",
        "mood": "Mood Quadrant",
        "music": "Piece read to_midi",
        "pieces": "example",
        "workers": "Failure",
    },
)
