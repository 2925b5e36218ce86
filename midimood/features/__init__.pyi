from .extraction import extract_features, feature_names
from .rolls import NoteRoll, decode_frames, decode_notes, encode_frames, encode_notes

__all__ = [
    "NoteRoll",
    "decode_frames",
    "decode_notes",
    "encode_frames",
    "encode_notes",
    "extract_features",
    "feature_names",
]
