"""Other libraries' objects as pieces. None of those libraries is imported here."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from midimood.music import events as ev
from midimood.music.controls import make_controls
from midimood.music.grid import Grid
from midimood.music.piece import Piece

Rows = Iterable[tuple[float, float, int, int]]


def mido_bytes(midi: Any) -> bytes:
    """Encode a `mido.MidiFile`, even one that mido itself would refuse to save."""

    def timed(track: Any) -> Iterator[tuple[int, bytes]]:
        tick = 0
        for message in track:
            tick += message.time
            data = bytes(message.bytes())
            if data[0] == ev.SYSEX:
                data = data[:1] + ev.varint(len(data) - 1) + data[1:]
            yield round(tick), data

    return ev.encode_file(midi.type, midi.ticks_per_beat & 0xFFFF, map(timed, midi.tracks))


def from_pretty_midi(midi: Any) -> Piece:
    def quarter(seconds: float) -> float:
        return midi.time_to_tick(seconds) / midi.resolution

    grid = Grid.from_marks(
        [(quarter(at), 60 / bpm) for at, bpm in zip(*midi.get_tempo_changes(), strict=True)],
        [(quarter(x.time), x.numerator, x.denominator) for x in midi.time_signature_changes],
    )
    return _assemble(
        midi.instruments,
        lambda part: ((n.start, n.end, n.pitch, n.velocity) for n in part.notes),
        lambda part: part.control_changes,
        [(lyric.time, lyric.text) for lyric in midi.lyrics],
        grid,
        np.asarray,
    )


def from_muspy(music: Any) -> Piece:
    lyrics = [*music.lyrics, *(lyric for track in music.tracks for lyric in track.lyrics)]
    return _from_ticks(music, music.resolution, lambda _: (), [(x.time, x.lyric) for x in lyrics])


def from_symusic(score: Any) -> Piece:
    score = score.to("tick")
    lyrics = [(lyric.time, lyric.text) for track in score.tracks for lyric in track.lyrics]
    return _from_ticks(score, score.ticks_per_quarter, lambda track: track.controls, lyrics)


def _from_ticks(
    music: Any, resolution: int, controls: Callable[[Any], Any], lyrics: list[tuple[float, str]]
) -> Piece:
    grid = Grid.from_marks(
        [(mark.time / resolution, 60 / mark.qpm) for mark in music.tempos if mark.qpm > 0],
        [(x.time / resolution, x.numerator, x.denominator) for x in music.time_signatures],
    )
    return _assemble(
        music.tracks,
        lambda part: ((n.time, n.time + n.duration, n.pitch, n.velocity) for n in part.notes),
        controls,
        lyrics,
        grid,
        lambda ticks: grid.seconds(np.asarray(ticks) / resolution),
    )


def _assemble(
    parts: Any,
    notes_of: Callable[[Any], Rows],
    controls_of: Callable[[Any], Any],
    lyrics: list[tuple[float, str]],
    grid: Grid,
    seconds: Callable[[Any], Any],
) -> Piece:
    """These libraries keep no channels, so each part gets one of its own."""
    notes = [
        (*note, index, part.program, part.is_drum)
        for index, part in enumerate(parts)
        for note in notes_of(part)
        if note[3] > 0
    ]
    controls = [
        (control.time, index, control.number, control.value)
        for index, part in enumerate(parts)
        for control in controls_of(part)
    ]
    onset, release, pitch, velocity, part, program, drum = np.array(notes, float).reshape(-1, 7).T
    time, *settings = np.array(controls, float).reshape(-1, 4).T
    return Piece.from_notes(
        seconds(onset),
        seconds(release),
        pitch,
        velocity,
        track=part,
        channel=part,
        program=program,
        drum=drum,
        controls=make_controls(seconds(time), *settings),
        grid=grid,
        lyrics=tuple((float(seconds(time)), text) for time, text in sorted(lyrics)),
    )
