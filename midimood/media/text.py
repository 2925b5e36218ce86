"""Lyrics given as a string. A bare string would be taken for a path."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Text:
    """The words of a song, as in `classify(Text("..."))`."""

    medium: ClassVar[str] = "lyrics"
    text: str
