import json
from dataclasses import dataclass

import matplotlib
import pytest
from hypothesis import settings

import midimood
from midimood.cli import run

matplotlib.use("Agg")
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MIDIMOOD_CACHE", str(tmp_path_factory.mktemp("cache")))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return invoke


@pytest.fixture
def journey():
    """Calm to 20 s, tense to 45.3 s, sad to 69.3 s, then happy."""
    return midimood.example("journey")


@pytest.fixture(scope="session")
def own_classes_model(tmp_path_factory):
    from midimood.training import Recipe, train
    from tests.helpers import tunes

    path = tmp_path_factory.mktemp("model") / "own.onnx"
    train(tunes(names=("bright", "dark")), recipe=Recipe("logistic")).save(path)
    return path
