import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midimood.corpora import load_corpus
from midimood.corpora.folds import assign_folds, merge_groups
from midimood.errors import DataError
from tests.helpers import write_tunes

CLEAN = "path,label,group\nsad/0.mid,Triste,Été\nsad/1.mid,Triste,b\nhappy/0.mid,gai,c\n"
AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "letter case": CLEAN.replace("path,label", " Path , LABEL")
    .replace("Triste,b", "TRISTE ,B")
    .encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "title": f"My cues, labelled\n\n{CLEAN}".encode(),
    "title that is a column's name": f"Label,,\n{CLEAN}".encode(),
    "separator hint": f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
    "remarks": CLEAN.replace("\n", ",notes\n").encode(),
    "group by another name": CLEAN.replace("group", "Song").encode(),
    "spare columns": CLEAN.replace("\n", ",,\n").encode(),
}


def loaded(folder, content, **options):
    (folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_corpus(folder / "labels.csv", **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_tunes(tmp_path_factory.mktemp("cues"), 2)


@pytest.mark.parametrize("form", AS_SAVED)
def test_tables_as_spreadsheets_save_them(form, folder):
    examples = loaded(folder, AS_SAVED[form]).examples
    assert [(x.sources["notes"], x.label, x.group) for x in examples] == [
        (str(folder / "sad/0.mid"), "Triste", "été"),
        (str(folder / "sad/1.mid"), "Triste", "b"),
        (str(folder / "happy/0.mid"), "gai", "c"),
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("path,label\ngone.mid,a\n", "not there: .*gone.mid"),
        ("path,label\nsad/0.mid,\n", "has no label"),
        ("path,label\nsad/0.mid,NA\n", "has no label"),
        ("valence,arousal,x\n-1,0.1,1\n1,0.9,2\n", "--scale"),
        ("file,mood\nsad/0.mid,a\n", "no header row"),
        ("path,label\n", "no rows"),
        ("path,valence,arousal\nsad/0.mid,nan,1\n", "not a number"),
        ("path,valence,arousal\nsad/0.mid,700,1\n", "--scale"),
    ],
)
def test_faults_are_named(content, reason, folder):
    with pytest.raises(DataError, match=reason):
        loaded(folder, content)


def test_folders_named_for_the_four_moods_become_quadrants(folder):
    assert load_corpus(folder).classes == ("Q1", "Q2", "Q3", "Q4")


def test_ratings_over_time_with_decimal_commas(folder):
    corpus = loaded(folder, "path;time;valence;arousal\nsad/0.mid;8;1,0;7\nsad/0.mid;9;9;3\n")
    assert corpus.scale == (1, 9)
    assert [(x.degrees, x.span) for x in corpus.examples] == [
        ((-1, 0.5), (2, 9)),
        ((1, -0.5), (3, 10)),
    ]
    assert len({x.group for x in corpus.examples}) == 1


def test_a_ready_table_of_features(folder):
    [row] = loaded(folder, "id,label,Tempo,title\n7,a,120.5,Song\n").examples
    assert (row.name, row.sources) == ("7", {"table": {"tempo": 120.5}})


@given(
    st.lists(
        st.sampled_from([*CLEAN.replace("\n", ",").split(","), *',;\t\n\r"\0', "valence", "1"])
    )
)
def test_any_table_loads_or_is_refused(folder, pieces):
    with contextlib.suppress(DataError):
        assert loaded(folder, "".join(pieces)).examples


def test_groups_that_share_a_piece_merge_through_one_another():
    groups, digests = ["a", "b", "b", "c", "d"], [["x"], ["y"], ["x"], ["y"], ["z"]]
    assert merge_groups(groups, digests) == ["a", "a", "a", "a", "d"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3))), st.integers(0, 99))
def test_no_group_crosses_a_fold_and_no_fold_is_empty(rows, seed):
    groups, labels = np.array([*rows, *((group, 0) for group in range(5))]).T
    folds = assign_folds(groups, labels, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(5))


def test_folds_balance_classes_and_differ_by_seed():
    groups, labels = np.arange(100), np.arange(100) % 4
    first, second = (assign_folds(groups, labels, 5, seed) for seed in (0, 1))
    assert set(np.bincount(first * 4 + labels)) == {5}
    assert np.mean(first == second) < 0.5


def test_a_scale_round_zero(folder):
    assert loaded(folder, "valence,arousal,x\n-3,2,1\n2.5,-1,2\n").scale == (-3, 3)
