"""A file given as an example of the mood wanted."""

from pathlib import Path

from midimood.cli.options import about
from midimood.features.inputs import medium_of
from midimood.inference.classifying import classify
from midimood.inference.model import load_model
from midimood.mood import Mood


def mood_like(path: str, model: str | None) -> Mood:
    """Judge a song, lyrics, a picture or a folder of frames, by `model` if that can read it."""
    medium = "picture" if Path(path).is_dir() else medium_of(path)
    own = model if model and medium in load_model(model).media else None
    with about(path):
        return classify({medium: path}, model=own)
