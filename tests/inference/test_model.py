import json
import pickle
from pathlib import Path

import onnx
import pytest

import midimood
from midimood import classify, load_model
from midimood.errors import ModelError
from midimood.inference.model import BUNDLED
from midimood.training import Recipe


@pytest.mark.parametrize("cut", [0, 10, 100_000])
def test_a_damaged_model_is_named(cut, tmp_path):
    (path := tmp_path / "my.onnx").write_bytes(load_model().content[:cut])
    with pytest.raises(ModelError, match=r"my\.onnx: it is damaged"):
        load_model(path)


def test_a_model_from_elsewhere_or_from_the_future_is_refused(tmp_path):
    graph = onnx.load_from_string(load_model().content)
    for metadata, reason in (({}, "did not make"), ({"midimood.card": '{"format": 99}'}, "later")):
        onnx.helper.set_model_props(graph, metadata)
        onnx.save(graph, path := tmp_path / f"{reason}.onnx")
        with pytest.raises(ModelError, match=reason):
            load_model(path)


def test_a_model_file_of_format_1_still_opens():
    mood = classify(midimood.example("sad"), model=Path(__file__).with_name("format-1.onnx"))
    expected = json.loads(Path(__file__).with_name("format-1.json").read_text())
    assert mood.probabilities == pytest.approx(expected, abs=2e-3)


def test_own_classes_have_no_place_on_the_plane(own_classes_model, journey):
    mood = classify(journey, model=own_classes_model)
    assert list(mood.probabilities) == ["bright", "dark"]
    assert (mood.quadrant, mood.valence, mood.arousal) == (None, None, None)
    with pytest.raises(ModelError, match=r"own\.onnx knows bright, dark"):
        midimood.timeline(journey, model=own_classes_model)


def test_a_model_travels_to_workers(own_classes_model):
    model = load_model(own_classes_model)
    assert pickle.loads(pickle.dumps(model)).card == model.card


def test_bundled_models_are_small_and_follow_the_default_recipe():
    assert all(path.stat().st_size < 5e6 for path in BUNDLED.glob("*.onnx"))
    assert load_model().card.hyperparameters == Recipe().settings("rgru") | {"seed": 0}
