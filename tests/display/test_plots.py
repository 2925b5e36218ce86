import numpy as np
import pytest
from matplotlib.figure import Figure

import midimood
from midimood import display
from midimood.display import figures
from midimood.evaluation import Predictions
from tests.helpers import AWKWARD_NAMES


def test_the_roll_has_every_note_and_names_its_sections(journey):
    result, ax = midimood.timeline(journey), Figure().subplots()
    assert display.plot_roll(result, ax=ax) is ax
    assert len(ax.collections[0].get_segments()) == len(result.piece.notes)
    assert [text.get_text() for text in ax.texts] == ["calm", "tense", "sad", "happy"]


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "_hidden", "\u66f2"])
def test_names_stay_text_in_plots(name):
    rows = np.arange(4)
    predictions = Predictions(
        (name, "b"), rows, rows, rows, rows, rows % 2, np.eye(2)[[0, 1, 1, 1]]
    )
    matrix, curves = Figure().subplots(1, 2)
    display.plot_confusion(predictions, ax=matrix)
    display.plot_roc(predictions, ax=curves)
    assert [text.get_text() for text in matrix.texts] == ["1", "1", "0", "2"]
    assert len(curves.get_legend().get_texts()) == 2
    assert b"<img" not in figures.rendered(matrix.figure, "svg")
