"""The one trainer: from a corpus and a recipe to a model."""

from dataclasses import replace

import numpy as np

from midimood.arrays import Array
from midimood.corpora import Corpus, load_corpus
from midimood.errors import DataError, OptionError
from midimood.files import PathLike
from midimood.inference.model import Model, load_model
from midimood.training.dataset import Dataset
from midimood.training.fitting import Start, fit_input
from midimood.training.fusion import fit_fused
from midimood.training.recipe import Recipe

_FEWEST_GROUPS_OF_A_CLASS, _FEWEST_RATED_GROUPS = 3, 8


def completed(recipe: Recipe, corpus: Corpus) -> Recipe:
    """Fill in a recipe's inputs, and refuse one that cannot be cooked, before any long work."""
    base = (
        None if recipe.start_from is None else load_model(recipe.start_from, medium=corpus.media[0])
    )
    inputs = tuple(dict.fromkeys(recipe.inputs or (base.card.inputs if base else corpus.media[:1])))
    if base and len(inputs) > 1:
        raise OptionError("a fused model cannot be fine-tuned")
    recipe = replace(recipe, inputs=inputs, start_from=base)
    for kind in inputs:
        recipe.settings(recipe.arch_for(kind, rated=not corpus.classes))
        Start.of(recipe, kind, corpus.classes)
    return recipe


def check_size(data: Dataset) -> None:
    """Refuse data with too few separate pieces to learn from and to calibrate on."""
    if len(data.classes) == 1:
        raise DataError(f"there is one class only, {data.classes[0]}: training needs two or more")
    scored = np.arange(len(data.groups)) < data.scored
    parts = {name: data.labels == index for index, name in enumerate(data.classes)}
    least = _FEWEST_GROUPS_OF_A_CLASS if parts else _FEWEST_RATED_GROUPS
    for kind in data.kinds:
        for name, own in (parts or {"rated": scored}).items():
            if (count := len(set(data.groups[own & data.has(kind)]))) < least:
                raise DataError(
                    f"too few examples: {name!r} has {count} different pieces or groups "
                    f"with {kind}, and needs {least}"
                )


def fit(data: Dataset, chosen: Array, recipe: Recipe) -> Model:
    """Fit a completed recipe on the chosen examples."""
    if len(data.kinds) > 1:
        return fit_fused(data, chosen, recipe)
    return fit_input(data, data.kinds[0], chosen, recipe)


def train(data: Corpus | PathLike, *, recipe: Recipe | None = None) -> Model:
    """Train a model on all of a corpus. `Model.save` writes it.

    Args:
        data: Anything that `load_corpus` takes.
        recipe: By default, the bundled model's.

    Raises:
        DataError: A file is missing or damaged, or there are too few examples.
    """
    corpus = load_corpus(data)
    recipe = completed(recipe or Recipe(), corpus)
    dataset = Dataset(corpus, recipe)
    check_size(dataset)
    return fit(dataset, np.ones(len(dataset.examples), bool), recipe)
