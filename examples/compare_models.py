"""For a researcher: two baselines on the same grouped folds, with a page of plots.

Usage: python examples/compare_models.py DATA
"""

import sys

from midimood.display import write_evaluation
from midimood.evaluation import compare
from midimood.training import Recipe

recipes = {arch: Recipe(arch, also_train_on=[]) for arch in ("logistic", "svm")}
results = compare(sys.argv[1], recipes, folds=5)
for name, result in results.items():
    print(f"{name}: {result.headline}")
write_evaluation(results, "comparison")
