import io

import mido
import muspy
import numpy as np
import pretty_midi
import pytest
import symusic

import midimood
from midimood import Piece, limits, read
from midimood.errors import LimitError, ReadError
from tests import midi_forms
from tests.helpers import control, off, on, smf

EVENTS = midi_forms.load(midimood.example("calm"))
SAME = midi_forms.same_forms(EVENTS)


def timing(data):
    return read(data).notes[["onset", "release", "end"]].tolist()


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_plain_answer(name, tmp_path):
    (tmp_path / name).write_bytes(SAME[name])
    [path] = midimood.find_music(tmp_path) if "." in name else [tmp_path / name]
    plain, mood = midimood.classify(midi_forms.plain(EVENTS)), midimood.classify(path)
    assert mood.probabilities == pytest.approx(plain.probabilities, abs=2e-4)


@pytest.mark.parametrize("data", midi_forms.partial_forms(EVENTS).values(), ids=lambda _: "")
def test_a_cut_file_warns(data):
    assert "cut off" in midimood.classify(data).warnings[0]


@pytest.mark.parametrize("data", midi_forms.refuse_forms(EVENTS).values(), ids=lambda _: "")
def test_what_holds_no_music_is_refused_with_its_cause(data):
    with pytest.raises(ReadError, match=r"empty|no notes|no tracks|header|not a MIDI file: it"):
        read(data)


def test_the_pedal_acts_on_its_channel_from_any_track():
    notes = [(0, on(60)), (0, on(64, channel=1)), (480, off(60)), (480, off(64, channel=1))]
    pedal = [(100, control(64, 127)), (1920, control(64, 0))]
    assert timing(smf(notes, pedal)) == [(0, 0.5, 2), (0, 0.5, 0.5)]


def test_a_key_struck_again_ends_its_earlier_note():
    assert timing(smf([(0, on()), (480, on()), (960, off())])) == [(0, 0.5, 0.5), (0.5, 1, 1)]


def test_a_note_never_released_is_kept():
    assert timing(smf([(0, on(60)), (0, on(64)), (1920, off(64))])) == [(0, 2, 2), (0, 2, 2)]


def test_tempo_changes_and_bars():
    marks = [
        (0, mido.MetaMessage("time_signature", numerator=3)),
        (1440, mido.MetaMessage("set_tempo", tempo=1_000_000)),
    ]
    piece = read(smf(marks, [(0, on()), (2880, off())]))
    assert piece.end == 1.5 + 3
    assert [piece.grid.bar_at(time) for time in (0, 1.49, 1.5, 4.5)] == [1, 1, 2, 3]


def test_patterns_of_type_2_play_in_turn():
    pattern = [(0, on()), (960, off())]
    assert timing(smf(pattern, pattern, kind=2)) == [(0, 1, 1), (1, 2, 2)]


def test_volume_and_expression_make_the_gain():
    track = [
        (0, control(7, 50)),
        (0, control(11, 127)),
        (0, on()),
        (9, control(11, 0)),
        (9, on(62)),
    ]
    assert read(smf(track)).notes["gain"].tolist() == [0.5, 0]


def sysex(text):
    return mido.Message("sysex", data=bytes.fromhex(text))


@pytest.mark.parametrize(
    ("message", "pitches"),
    [
        ("7f 7f 04 04 00 42", [60, 62, 62]),  # GM2 master coarse tuning
        ("41 10 42 12 40 00 05 3d 7e", [57, 57, 60]),  # GS master key shift
        ("43 10 4c 00 00 06 45", [60, 65, 65]),  # XG transpose
        ("41 10 42 12 40 12 16 47 51", [60, 60, 67]),  # GS key shift of part 2
        ("43 10 4c 08 01 08 34", [48, 60, 60]),  # XG note shift of part 2
        ("7f 7f 04 01 00 42", [60, 60, 60]),  # master volume
    ],
)
@pytest.mark.parametrize(
    "reset", ["7e 7f 09 01", "41 10 42 12 40 00 7f 00 41", "43 10 4c 00 00 7e 00"]
)
def test_system_messages_transpose_all_but_drums_until_a_reset(message, pitches, reset):
    chord = [on(60, channel=channel) for channel in (0, 1, 9)]
    track = [(0, sysex(message)), *((0, x) for x in chord), (480, sysex(reset))]
    notes = read(smf([*track, *((960, x) for x in chord)])).notes
    assert notes["pitch"].tolist() == [*pitches, 60, 60, 60]
    assert notes["pitch"][notes["drum"]].tolist() == [60, 60]


@pytest.mark.parametrize(
    ("setup", "drums"),
    [
        ([], [9]),
        ([sysex("41 10 42 12 40 1a 15 02 0f")], [9, 10]),
        ([sysex("41 10 42 12 40 10 15 00 1b")], []),
        ([control(0, 127, channel=10)], [9]),
        ([sysex("43 10 4c 00 00 7e 00"), control(0, 127, channel=10)], [9, 10]),
        ([control(0, 120, channel=10), control(0, 121, channel=9)], [10]),
    ],
)
def test_gm2_gs_and_xg_choose_the_drum_channels(setup, drums):
    played = [*setup, on(channel=9), on(channel=10)]
    notes = read(smf([(0, message) for message in played])).notes
    assert notes["channel"][notes["drum"]].tolist() == drums


@pytest.mark.parametrize(
    "load",
    [
        lambda path: path.read_bytes(),
        lambda path: mido.MidiFile(path),
        lambda path: pretty_midi.PrettyMIDI(str(path)),
        lambda path: muspy.read_midi(path),
        lambda path: symusic.Score(path),
        lambda path: symusic.Score(path, ttype="second"),
    ],
)
def test_other_libraries_objects_give_the_files_answer(load, journey):
    mood = midimood.classify(load(journey))
    assert mood.probabilities == pytest.approx(midimood.classify(journey).probabilities, abs=1e-3)


def test_a_written_piece_reads_back_and_mido_agrees():
    piece = Piece.from_notes([0, 0.5, 1], [0.5, 1, 3], [60, 38, 67], [9, 70, 127], drum=[0, 1, 0])
    data = midimood.to_midi(piece)
    columns = ["onset", "end", "pitch", "velocity", "drum"]
    assert read(data).notes[columns].tolist() == piece.notes[columns].tolist()
    assert mido.MidiFile(file=io.BytesIO(data)).length == pytest.approx(3)


def test_each_limit_just_below_and_above(tmp_path):
    day = limits.MAX_SECONDS
    assert midimood.classify(Piece.from_notes([0, day - 1], [1, day], 60)).warnings
    with pytest.raises(LimitError, match="24 hours"):
        Piece.from_notes([0, day], [1, day + 1], 60)
    onset = np.zeros(limits.MAX_NOTES + 1)
    assert len(Piece.from_notes(onset[1:], 1, 60).notes) == limits.MAX_NOTES
    with pytest.raises(LimitError, match="2,000,000"):
        Piece.from_notes(onset, 1, 60)
    path, song = tmp_path / "padded.mid", smf([(0, on()), (480, off())])
    path.write_bytes(song.ljust(limits.MAX_BYTES, b"\0"))
    assert len(read(path).notes) == 1
    path.write_bytes(song.ljust(limits.MAX_BYTES + 1, b"\0"))
    with pytest.raises(LimitError, match="64 MB"):
        read(path)
