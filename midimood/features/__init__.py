"""Named features of notes, and one-hot piano rolls."""

from typing import TYPE_CHECKING

from midimood.lazy import lazy_names

if TYPE_CHECKING:
    from midimood.features.extraction import extract_features, feature_names
    from midimood.features.rolls import (
        NoteRoll,
        decode_frames,
        decode_notes,
        encode_frames,
        encode_notes,
    )

__all__ = [
    "NoteRoll",
    "decode_frames",
    "decode_notes",
    "encode_frames",
    "encode_notes",
    "extract_features",
    "feature_names",
]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "extraction": "extract_features feature_names",
        "rolls": "NoteRoll decode_frames decode_notes encode_frames encode_notes",
    },
)
