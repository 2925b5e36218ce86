"""Short pieces of our own making, to try midimood on."""

from pathlib import Path

from midimood.mood import Quadrant


def example(name: str = "happy") -> Path:
    """Return the path of the piece in one mood, or of `"journey"`, which goes through all four."""
    return Path(__file__).with_name(f"{name if name == 'journey' else Quadrant(name).word}.mid")
