import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import midimood
from midimood.music.events import read_varint, varint
from tests import midi_forms
from tests.fuzzing import exercise, mutated
from tests.helpers import off, on, smf


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_mutated_files_are_read_or_refused():
    seeds = list(midi_forms.same_forms(midi_forms.load(midimood.example("sad"))).values())
    rng = random.Random(0)
    read = [
        exercise(mutated(rng.choice(seeds), rng), thorough=case % 20 == 0) for case in range(800)
    ]
    assert 100 < sum(read) < 800


@given(st.integers(0, 2**28 - 1))
def test_variable_length_numbers_round_trip(value):
    assert read_varint(varint(value) + b"\xff", 0) == (value, len(varint(value)))


@given(st.lists(st.tuples(st.integers(1, 300), st.booleans(), st.integers(60, 62)), min_size=1))
def test_any_run_of_ons_and_offs_gives_a_note_for_each_on(steps):
    track, tick = [(0, on(60))], 0
    for wait, struck, key in steps:
        track.append((tick := tick + wait, on(key) if struck else off(key)))
    notes = midimood.read(smf(track)).notes
    assert len(notes) == 1 + sum(struck for _, struck, _ in steps)
    for key in range(60, 63):
        own = notes[notes["pitch"] == key]
        assert (own["end"] > own["onset"]).all()
        assert (own["end"][:-1] <= own["onset"][1:]).all()
