"""Made-up music and files. It tests code, and never backs a claim of accuracy."""

import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile

import midimood
from midimood import Piece
from midimood.corpora import Corpus, Example

WORDS = ("happy", "tense", "sad", "calm")
AWKWARD_NAMES = ["<img src=x onerror=alert(1)>", "=cmd()", "$x^$", 'two\nlines "q"', "caf\udce9"]
ROOT = Path(__file__).parents[1]


def data_folder(name):
    """Return a real corpus's folder, or skip the test."""
    if not os.environ.get("MIDIMOOD_DATA"):
        pytest.skip("MIDIMOOD_DATA is not set")
    return Path(os.environ["MIDIMOOD_DATA"], name)


def changed(piece, **columns):
    notes = piece.notes.copy()
    for name, values in columns.items():
        notes[name] = values
    return replace(piece, notes=notes)


def tune(word, seed, seconds=12):
    """Arpeggios that are quick or slow, and major or minor, as the mood suggests."""
    rng = np.random.default_rng([seed, WORDS.index(word)])
    gap = (0.14 if word in ("happy", "tense") else 0.6) * rng.uniform(0.85, 1.15)
    onset = np.arange(0, seconds, gap)
    steps = (0, 4 if word in ("happy", "calm") else 3, 7, 12)
    pitch = rng.integers(52, 64) + rng.choice(steps, len(onset))
    return Piece.from_notes(onset, onset + 0.9 * gap, pitch, rng.integers(50, 90, len(onset)))


def tunes(count=6, names=("Q1", "Q2", "Q3", "Q4")):
    examples = [
        Example(f"{word}{seed}", {"notes": tune(word, seed)}, f"{word}{seed}", name)
        for word, name in zip(WORDS, names, strict=False)
        for seed in range(count)
    ]
    return Corpus("tunes", examples)


def write_tunes(folder, count=4, words=WORDS):
    for word in words:
        (folder / word).mkdir(parents=True)
        for seed in range(count):
            (folder / word / f"{seed}.mid").write_bytes(midimood.to_midi(tune(word, seed)))
    return folder


def smf(*tracks, kind=1):
    """Write tracks of (tick, mido message) with mido, at 480 ticks a quarter."""
    file = mido.MidiFile(type=kind)
    for events in tracks:
        ticks = [0, *(tick for tick, _ in events)]
        file.tracks.append(
            mido.MidiTrack(x.copy(time=tick - ticks[i]) for i, (tick, x) in enumerate(events))
        )
    file.save(file=(content := io.BytesIO()))
    return content.getvalue()


def on(note=60, velocity=80, channel=0):
    return mido.Message("note_on", note=note, velocity=velocity, channel=channel)


def off(note=60, channel=0):
    return mido.Message("note_off", note=note, channel=channel)


def control(number, value, channel=0):
    return mido.Message("control_change", control=number, value=value, channel=channel)


def messages(data, keep=lambda message: True):
    """Return each track's (tick, bytes), as mido reads them."""
    tracks = mido.MidiFile(file=io.BytesIO(data)).tracks
    return [
        [
            (int(t), x.bytes())
            for t, x in zip(np.cumsum([y.time for y in track]), track, strict=True)
            if keep(x)
        ]
        for track in tracks
    ]


def synthesised(piece, rate=22_050):
    samples = np.zeros(round((piece.end + 0.5) * rate))
    for note in piece.notes:
        time = np.arange(round((note["end"] - note["onset"]) * rate)) / rate
        hertz = 440 * 2 ** ((note["pitch"] - 69) / 12)
        tone = sum(np.sin(2 * np.pi * k * hertz * time) / k**2 for k in (1, 2, 3))
        edges = np.minimum(np.minimum(time, time[::-1]) / 0.01, 1)
        first = round(note["onset"] * rate)
        samples[first : first + len(time)] += tone * edges * np.exp(-time)
    return 0.5 * samples / np.abs(samples).max()


def write_sound(path, piece, rate=22_050):
    soundfile.write(path, synthesised(piece, rate), rate)
    return path


def command(*arguments):
    return [sys.executable, "-m", "midimood", *map(str, arguments)]


def process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, timeout=300, **options)
