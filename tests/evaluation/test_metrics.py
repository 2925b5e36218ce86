import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn import metrics

from midimood.evaluation import Predictions, measure
from midimood.evaluation.divergence import jensen_shannon
from midimood.evaluation.metrics import calibration_error
from midimood.mood import QUADRANTS


def predictions(classes, truth, scores, groups=None):
    rows = np.arange(len(truth))
    groups = rows if groups is None else groups
    return Predictions(classes, rows, groups, rows * 0, rows * 0, np.array(truth), np.array(scores))


def test_scores_by_hand():
    scores = measure(
        predictions(QUADRANTS, [0, 0, 1, 2, 3], 0.1 + 0.6 * np.eye(4)[[0, 3, 1, 0, 3]])
    )
    assert (scores["accuracy"], scores["valence_accuracy"], scores["arousal_accuracy"]) == (
        0.6,
        0.8,
        0.6,
    )
    expected = {
        "tp": 1,
        "fp": 1,
        "fn": 1,
        "tn": 2,
        "accuracy": 0.6,
        "precision": 0.5,
        "recall": 0.5,
    }
    assert scores["classes"]["Q1"] == pytest.approx(expected | {"f_measure": 0.5, "auc": 7 / 12})
    assert calibration_error(
        np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 1])
    ) == pytest.approx(0.45)


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    odds = rng.dirichlet(np.ones(3), 300) * 0.8 + 0.2 * np.eye(3)[truth]
    scores, said = measure(predictions(("a", "b", "c"), truth, odds)), odds.argmax(1)
    assert scores["kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, said))
    assert scores["macro_f1"] == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    assert scores["confusion"] == metrics.confusion_matrix(truth, said).tolist()


def test_the_interval_counts_groups_and_not_clips():
    truth, odds = np.repeat([0, 1], 200), np.tile([0.9, 0.1], (400, 1))
    by_clip, by_song = (
        np.ptp(measure(predictions(("a", "b"), truth, odds, groups))["accuracy_interval"])
        for groups in (np.arange(400), np.arange(400) // 25)
    )
    assert by_clip == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.15)
    assert by_song == pytest.approx(5 * by_clip, rel=0.2)


def test_errors_of_ratings_by_hand():
    scores = measure(predictions((), [[0, 0], [1, 1], [2, 2]], [[0, 2], [1, 1], [5, 0]]))
    valence = {name: scores["valence"][name] for name in ("rmse", "mae", "median_error", "r2")}
    assert valence == pytest.approx({"rmse": 3**0.5, "mae": 1, "median_error": 0, "r2": -3.5})
    assert scores["arousal"]["correlation"] == pytest.approx(-1)


def test_divergence_agrees_with_scipy():
    values = {"a": np.array([0, 0, 0, 1]), "b": np.array([0, 1, 1, 1])}
    assert jensen_shannon(values)["a", "b"] == pytest.approx(jensenshannon([3, 1], [1, 3], 2) ** 2)


def test_absent_classes_do_not_lower_macro_f1():
    assert measure(predictions(QUADRANTS, [0, 2], np.eye(4)[[0, 2]]))["macro_f1"] == 1
