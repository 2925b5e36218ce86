from .analysis.explain import Explanation, explain
from .analysis.lights import Cue, Palette, lights
from .analysis.live import Listener, live
from .analysis.markers import with_markers
from .analysis.search import Hit, search
from .analysis.steer import Steering, steer
from .analysis.streams import from_port, replay
from .analysis.timeline import Timeline, timeline
from .display.report import report
from .errors import MidimoodError
from .features.extraction import extract_features
from .inference.classifying import classify, classify_many, find_music
from .inference.model import Model, load_model
from .media.text import Text
from .mood import Mood, Quadrant
from .music import Piece, read, to_midi
from .pieces import example
from .workers import Failure

__version__: str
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
