"""Grouped cross-validation, and scoring a finished model."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from midimood import files
from midimood.arrays import Array, digest_of
from midimood.corpora import Corpus, load_corpus
from midimood.corpora.folds import assign_folds
from midimood.errors import DataError, OptionError
from midimood.evaluation.metrics import measure
from midimood.evaluation.predictions import AXES, Predictions
from midimood.features.inputs import KINDS
from midimood.inference.model import ModelLike, load_model
from midimood.training import graphs, trainer
from midimood.training.dataset import Dataset
from midimood.training.recipe import Recipe
from midimood.training.scoring import answers


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's predictions, their scores, and how they were obtained (`metrics["protocol"]`).

    `deadpan` holds the same for deadpan copies of the test examples, if they were asked for.
    """

    predictions: Predictions
    metrics: dict[str, Any]
    deadpan: "Evaluation | None" = None

    @property
    def headline(self) -> str:
        """The main scores, in one line."""
        scores = self.metrics
        if not self.predictions.classes:
            line = "{0} RMSE {rmse:.3f}, R2 {r2:.2f}, r {correlation:.2f}"
            return "; ".join(line.format(axis, **scores[axis]) for axis in AXES)
        line = "accuracy {accuracy:.3f} ({0:.3f} to {1:.3f}), "
        line += "macro F1 {macro_f1:.3f}, kappa {kappa:.3f}"
        return line.format(*scores["accuracy_interval"], **scores)


def splits(
    data: Dataset, folds: int, repeats: int, seed: int, official: bool
) -> Iterator[tuple[int, int, Array, Array]]:
    """Yield each repeat and fold, its test examples' numbers, and a mask of its training ones."""
    for repeat in range(repeats):
        if official:
            tests = [np.flatnonzero([x.split == "test" for x in data.examples[: data.scored]])]
            if not len(tests[0]):
                raise DataError(f"{data.corpus.name} has no official split")
        else:
            fold = assign_folds(data.groups[: data.scored], data.strata, folds, seed + repeat)
            tests = [np.flatnonzero(fold == index) for index in range(folds)]
        for index, test in enumerate(tests):
            training = data.outside(test)
            if official:  # taken as published, even where it parts a group: see `shared_groups`
                training[: data.scored] = [x.split != "test" for x in data.examples[: data.scored]]
            yield repeat, index, test, training


def _predictions(data: Dataset, test: Array, repeat: int, fold: int, scores: Array) -> Predictions:
    truth = data.labels[test]
    if not data.classes:
        low, high = data.corpus.scale
        truth, scores = (
            low + (x + 1.0) * (high - low) / 2 for x in (data.degrees[test].astype(float), scores)
        )
    names = np.array([data.examples[index].name for index in test])
    places = (np.full(len(test), repeat), np.full(len(test), fold))
    return Predictions(data.classes, names, data.groups[test], *places, truth, scores.round(5))


def _concluded(parts: Mapping[str, list[Predictions]], protocol: dict[str, Any]) -> Evaluation:
    joined = {name: Predictions.join(own) for name, own in parts.items()}
    made = {name: Evaluation(x, measure(x) | {"protocol": protocol}) for name, x in joined.items()}
    return replace(made["plain"], deadpan=made.get("deadpan"))


def _fingerprint(data: Dataset, recipe: Recipe, test: Array, training: Array) -> str:
    """Name a fold by all that decides its result, so that a stale one is never resumed."""
    base = recipe.start_from and digest_of(load_model(recipe.start_from).content)
    settings = [
        recipe.settings(recipe.arch_for(kind, rated=not data.classes)) for kind in data.kinds
    ]
    plan = replace(recipe, start_from=base, also_train_on=None)
    facts = (
        plan,
        settings,
        data.classes,
        data.origins,
        data.digests,
        [x.span for x in data.examples],
    )
    seen = [data.plain(kind).description.features.round(2) for kind in data.kinds]
    arrays = (data.labels, data.degrees, data.groups, test, training, *seen)
    return digest_of(repr(facts).encode() + b"".join(x.tobytes() for x in arrays))


def _fold(
    data: Dataset,
    recipe: Recipe,
    test: Array,
    training: Array,
    record: Path | None,
    kept: Path | None,
) -> dict[str, Array]:
    """Return a fold's scores, from its record if it has been run before."""
    if record and record.exists() and (not kept or kept.exists()):
        done = graphs.unpacked(record.read_bytes())
        if not kept or done["model"] == digest_of(kept.read_bytes()):
            return done
    for kind in data.kinds:
        data.crops(kind)  # described once for all folds, and not counted in the time of a fit
    started = time.perf_counter()
    model = trainer.fit(data, training, recipe)
    done = {"seconds": np.array(time.perf_counter() - started), "plain": answers(model, data, test)}
    done["deadpan"] = answers(model, data, test, deadpan=True)
    done["model"] = np.array(digest_of(model.content) if kept else "")
    if kept:
        model.save(kept)
    if record:
        files.write_file(record, graphs.packed(done))
    return done


def evaluate(
    data: Corpus | files.PathLike | Dataset,
    *,
    recipe: Recipe | None = None,
    folds: int = 5,
    repeats: int = 1,
    official: bool = False,
    deadpan: bool = False,
    folder: files.PathLike | None = None,
    keep_models: bool = False,
    on_fold: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Cross-validate a recipe on stratified folds that keep every group whole.

    Args:
        data: Anything that `load_corpus` takes.
        recipe: By default, the bundled model's. Its seed also draws the folds.
        folds: How many folds.
        repeats: How many times, each with other folds and another seed.
        official: Use the corpus's own training and test split in place of folds.
        deadpan: Also score copies of the test examples with one velocity and no pedal.
        folder: Where finished folds are recorded, so that an interrupted run resumes.
        keep_models: Write each fold's model into `folder`, under `models`.
        on_fold: Called after each fold.
    """
    if folds < 2 or repeats < 1 or (keep_models and folder is None):
        raise OptionError("evaluation needs two folds, one repeat, and a folder to keep models in")
    corpus = data.corpus if isinstance(data, Dataset) else load_corpus(data)
    recipe = trainer.completed(recipe or Recipe(), corpus)
    dataset = data if isinstance(data, Dataset) else Dataset(corpus, recipe)
    trainer.check_size(dataset)
    parts: dict[str, list[Predictions]] = {name: [] for name in _versions(dataset, deadpan)}
    seconds, shared = [], 0
    for repeat, fold, test, training in list(
        splits(dataset, folds, repeats, recipe.seed, official)
    ):
        seeded = replace(recipe, seed=recipe.seed + repeat)
        record = kept = None
        if folder is not None:
            record = (
                files.make_folder(Path(folder, "folds"))
                / f"{_fingerprint(dataset, seeded, test, training)}.npz"
            )
            if keep_models:
                kept = files.make_folder(Path(folder, "models")) / f"repeat{repeat}-fold{fold}.onnx"
        done = _fold(dataset, seeded, test, training, record, kept)
        for name, own in parts.items():
            own.append(_predictions(dataset, test, repeat, fold, done[name]))
        seconds.append(float(done["seconds"]))
        shared = max(shared, len(set(dataset.groups[test]) & set(dataset.groups[training])))
        on_fold()
    arch = [recipe.arch_for(kind, rated=not dataset.classes) for kind in dataset.kinds]
    protocol = {
        "data": corpus.name,
        "inputs": list(dataset.kinds),
        "arch": arch[0] if len(arch) == 1 else f"{recipe.fusion} of {', '.join(arch)}",
        "hyperparameters": {name: recipe.settings(name) for name in arch},
        "without": list(recipe.without),
        "also_trained_on": sorted(set(dataset.origins) - {corpus.name}),
        "split": "official" if official else f"{folds} grouped folds",
        "shared_groups": shared,
        "repeats": repeats,
        "seed": recipe.seed,
        "seconds_a_fit": round(float(np.mean(seconds)), 2),
    }
    return _concluded(parts, protocol | ({} if dataset.classes else {"scale": list(corpus.scale)}))


def compare(
    data: Corpus | files.PathLike,
    recipes: Mapping[str, Recipe],
    *,
    folder: files.PathLike | None = None,
    **options: Any,
) -> dict[str, Evaluation]:
    """Evaluate named recipes with `evaluate`'s options, reading the data once where they agree."""
    corpus, results = load_corpus(data), {}
    plans = {name: trainer.completed(recipe, corpus) for name, recipe in recipes.items()}
    loaded: tuple[Any, Dataset] | None = None
    for name, plan in plans.items():
        needs = (plan.inputs, plan.also_train_on, plan.seed, plan.start_from)
        if not loaded or loaded[0] != needs:
            loaded = needs, Dataset(corpus, plan)
        own = Path(folder, name) if folder is not None and len(plans) > 1 else folder
        results[name] = evaluate(loaded[1], recipe=plan, folder=own, **options)
    return results


def _versions(data: Dataset, deadpan: bool) -> tuple[str, ...]:
    if deadpan and not {"notes", "roll"} & set(data.kinds):
        raise OptionError("only notes have deadpan copies")
    return ("plain", "deadpan") if deadpan else ("plain",)


def score_model(
    data: Corpus | files.PathLike,
    model: ModelLike,
    *,
    official: bool = False,
    deadpan: bool = False,
) -> Evaluation:
    """Score a finished model on a corpus, or on its `official` test split.

    Raises:
        DataError: The model was trained on one of these pieces, or on its group.
    """
    corpus = load_corpus(data)
    chosen = load_model(model, medium=corpus.media[0])
    card = chosen.card
    kinds = [kind for kind in card.inputs if KINDS[kind].medium in corpus.media] or card.inputs
    if unknown := set(corpus.classes) - set(card.answers):
        raise DataError(f"{chosen.name} does not know the class {unknown.pop()!r}")
    recipe = Recipe(inputs=kinds, also_train_on=())
    dataset = Dataset(replace(corpus, curves=[]), recipe, card.answers if corpus.classes else ())
    if not corpus.classes:
        chosen.require_plane("scoring ratings")
    test = next(splits(dataset, 0, 1, 0, True))[2] if official else np.arange(dataset.scored)
    digests, groups = set(card.digests), set(card.groups.get(corpus.name, ()))
    seen = [
        dataset.examples[index].name
        for index in test
        if digests & set(dataset.digests[index]) or dataset.examples[index].group in groups
    ]
    if seen:
        raise DataError(
            f"{chosen.name} was trained on {len(seen)} of these examples, such as {seen[0]}"
        )
    parts = {
        name: [
            _predictions(
                dataset, test, 0, 0, answers(chosen, dataset, test, deadpan=name != "plain")
            )
        ]
        for name in _versions(dataset, deadpan)
    }
    split = "official test split" if official else "all examples"
    return _concluded(
        parts, {"data": corpus.name, "arch": card.arch, "model": chosen.name, "split": split}
    )
