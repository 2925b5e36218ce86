import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import midimood
from midimood import Text, classify
from midimood.errors import ReadError
from midimood.features import inputs
from midimood.media.lyrics import Lyrics, lexicon_scores

WORDS = ("hello", "darkness", "i'm", "alone", "hello", "darkness")
GLOOMY = "I cry alone in the rain and the tears will not stop, you are gone and my heart is broken"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lrc_and_text_give_the_same_words(encoding, tmp_path):
    lrc = "[ti:Title]\r\n[00:01.00][00:09.5]Hello, <00:02.00>darkness\r\n[00:05]I\u2019m alone"
    for name, text in (
        ("a.lrc", lrc),
        ("a.txt", "[Verse]\nHello darkness, I'm alone. HELLO darkness!"),
    ):
        (tmp_path / name).write_text(text, encoding)
        assert inputs.load("lyrics", tmp_path / name).words == WORDS


@pytest.mark.parametrize(
    "syllables",
    [
        "\\Hel|lo| dark|ness|/I'm| a|lone|/Hel|lo| dark|ness",
        "Hel-|lo|dark-|ness|I'm|a-|lone|Hello|darkness",
    ],
)
def test_a_karaoke_files_own_events(syllables):
    piece = replace(
        midimood.read(midimood.example()), lyrics=tuple(enumerate(syllables.split("|")))
    )
    assert inputs.load("lyrics", midimood.to_midi(piece)).words == WORDS


def test_the_two_lexicon_scores_by_hand():
    # VADER rates love 3.2, good 1.9 and hate -2.7.
    assert lexicon_scores(["love", "good", "hate", "table"]) == pytest.approx((2.4 / 4, 1 / 3))


@given(st.text("[]<>:.019 \nab-'"))
def test_any_text_gives_words_or_is_refused(text):
    with contextlib.suppress(ReadError):
        assert all(word[0].isalpha() for word in Lyrics.from_text(text).words)


def test_the_words_mood_stands_beside_the_musics(tmp_path, cli):
    (words := tmp_path / "words.txt").write_text(GLOOMY)
    [record] = cli(
        "classify", midimood.example("happy"), "--lyrics", words, "--format", "jsonl"
    ).records
    assert (record["quadrant"], record["lyrics"]["quadrant"]) == ("Q1", "Q3")
    assert (
        "holds no lyrics" in cli("classify", midimood.example(), "--lyrics", midimood.example()).err
    )


def test_other_languages_get_a_warning():
    assert (
        "English"
        in classify(Text("Freude schöner Götterfunken Tochter aus Elysium " * 4)).warnings[0]
    )
