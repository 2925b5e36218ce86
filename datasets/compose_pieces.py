"""Write the pieces in `midimood/pieces`: one for each mood, and a journey through all four."""

import numpy as np

from midimood import Piece, example, to_midi
from midimood.music import Grid

LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
# Tempo, velocity, the share of its time that a note sounds, a chord a bar, which of the chord's
# notes the left hand plays through the bar, and the tune as note:beats.
PIECES = {
    "happy": (
        144, 84, 0.6,
        "C3 E3 G3|F3 A3 C4|G3 B3 D4|C3 E3 G3|C3 E3 G3|F3 A3 C4|G2 B2 D3|C3 E3 G3",
        "0 12 0 12 0 12 0 12",
        "E5:.5 G5:.5 C6:1 G5:.5 E5:.5 G5:1 A5:.5 C6:.5 A5:.5 F5:.5 A5:1 C6:1 B5:.5 G5:.5 D5:.5 "
        "G5:.5 B5:1 D6:1 C6:1 G5:1 E5:1 G5:1 E5:.5 G5:.5 C6:1 E6:.5 D6:.5 C6:1 A5:.5 C6:.5 F6:1 "
        "E6:.5 D6:.5 C6:1 B5:.5 D6:.5 G5:.5 A5:.5 B5:1 D6:1 C6:1 G5:1 C6:2",
    ),
    "tense": (
        152, 104, 0.8,
        "D2 A2 D3|D2 A2 D3|Bb1 G2 D3|A1 G2 C#3|D2 A2 D3|Eb2 Bb2 Eb3|C#2 G2 Bb2|A1 E2 C#3",
        "02 1 1 02 1 1 02 1",
        "D4:.5 F4:.5 E4:.5 F4:.5 D4:.5 F4:.5 G#4:.5 A4:.5 D5:1.5 C#5:.5 D5:.5 A4:.5 F4:.5 D4:.5 "
        "G4:.5 Bb4:.5 A4:.5 Bb4:.5 G4:.5 Bb4:.5 C#5:.5 D5:.5 E5:1.5 Bb4:.5 A4:.5 G4:.5 F4:.5 E4:.5 "
        "F5:.5 E5:.5 F5:.5 D5:.5 F5:.5 E5:.5 F5:.5 A5:.5 Bb5:1.5 A5:.5 F#5:.5 Eb5:.5 D5:.5 Eb5:.5 "
        "E5:.5 G5:.5 Bb5:.5 G5:.5 E5:.5 C#5:.5 Bb4:.5 G4:.5 A4:1 Bb4:1 A4:2",
    ),
    "sad": (
        60, 46, 1.0,
        "A2 E3 C4|D3 A3 F4|A2 E3 C4|E2 B2 G#3|F2 D3 A3|A2 E3 C4",
        "0 1 2 1",
        "E5:2 C5:1 B4:1 A4:1 F5:2 E5:1 C5:2 B4:1 A4:1 B4:3 E4:1 D5:2 C5:1 B4:1 A4:4",
    ),
    "calm": (
        72, 54, 1.0,
        "F2 C3 A3|Bb2 F3 D4|F2 C3 A3|C3 G3 E4|Bb2 F3 D4|F2 C3 A3",
        "0 1 2 1",
        "A4:1 C5:1 F5:2 D5:1 F5:1 G5:1 F5:1 A5:2 G5:1 F5:1 G5:2 E5:1 C5:1 D5:1 F5:2 D5:1 F5:4",
    ),
}  # fmt: skip


def pitch(name):
    return 12 * (int(name[-1]) + 1) + LETTERS[name[0]] + name.count("#") - name.count("b")


def notes_of(mood):
    """Return rows of (onset, release, pitch, velocity), in beats."""
    _, velocity, sounding, chords, figure, tune = PIECES[mood]
    rows, steps = [], figure.split()
    for bar, chord in enumerate(chords.split("|")):
        for index, step in enumerate(steps):
            onset = 4 * (bar + index / len(steps))
            release = 4 * (bar + 1) if sounding == 1 else onset + sounding * 4 / len(steps)
            rows += [(onset, release, pitch(chord.split()[int(x)]), velocity - 10) for x in step]
    onset = 0
    for name, beats in (note.split(":") for note in tune.split()):
        rows.append((onset, onset + sounding * float(beats), pitch(name), velocity))
        onset += float(beats)
    return np.array(rows)


def compose(*moods):
    parts, tempos, beat = [], [], 0
    for mood in moods:
        parts.append(notes_of(mood) + np.array([beat, beat, 0, 0]))
        tempos.append((beat, 60 / PIECES[mood][0]))
        beat += 4 * len(PIECES[mood][3].split("|"))
    grid = Grid.from_marks(tempos)
    onset, release, height, velocity = np.concatenate(parts).T
    return Piece.from_notes(grid.seconds(onset), grid.seconds(release), height, velocity, grid=grid)


if __name__ == "__main__":
    for mood in PIECES:
        example(mood).write_bytes(to_midi(compose(mood)))
    journey = compose("calm", "tense", "tense", "sad", "happy", "happy")
    example("journey").write_bytes(to_midi(journey))
