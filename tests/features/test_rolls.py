import numpy as np
import pretty_midi
import pytest
from hypothesis import given
from hypothesis import strategies as st

import midimood
from midimood import Piece
from midimood.errors import LimitError
from midimood.features import decode_frames, decode_notes, encode_frames, encode_notes

ON_STEPS = st.lists(
    st.tuples(st.integers(0, 300), st.integers(1, 64), st.integers(58, 62)),
    unique_by=lambda note: (note[0], note[2]),
    min_size=1,
)


@given(ON_STEPS)
def test_both_rolls_decode_to_their_notes(rows):
    first, length, pitch = np.array(rows).T
    first = first - first.min()
    piece = Piece.from_notes(first / 8, (first + length) / 8, pitch)
    frames, notes = encode_frames(piece), encode_notes(piece)
    assert all((x.sum(-1) == 1).all() for x in (frames, notes.pitch, notes.duration, notes.hold))
    for decoded in (decode_frames(frames), decode_notes(notes)):
        columns = ["onset", "end", "pitch"]
        assert decoded.notes[columns].tolist() == piece.notes[columns].tolist()


def test_pitch_duration_and_hold_by_hand():
    roll = encode_notes(Piece.from_notes([0, 0, 1], [0.5, 2, 1.5], [60, 64, 67]), step=0.5)
    columns = [part.argmax(1).tolist() for part in (roll.pitch, roll.duration, roll.hold)]
    assert columns == [[60, 64, 67], [1, 4, 1], [0, 2, 0]]


def test_the_frame_roll_is_pretty_midis():
    path = midimood.example("sad")
    theirs = pretty_midi.PrettyMIDI(str(path)).get_piano_roll(fs=8).T > 0
    assert np.array_equal(~encode_frames(path)[..., 0], theirs)


def test_a_roll_too_long_to_hold_is_refused():
    with pytest.raises(LimitError):
        encode_frames(Piece.from_notes([0, 80_000], [1, 80_001], 60), step=0.01)
