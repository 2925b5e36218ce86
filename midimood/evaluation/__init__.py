"""Cross-validation and its scores. Needs the `train` extra."""

from typing import TYPE_CHECKING

from midimood.lazy import lazy_names

if TYPE_CHECKING:
    from midimood.evaluation.crossvalidation import Evaluation, compare, evaluate, score_model
    from midimood.evaluation.metrics import measure
    from midimood.evaluation.predictions import Predictions

__all__ = ["Evaluation", "Predictions", "compare", "evaluate", "measure", "score_model"]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "crossvalidation": "Evaluation compare evaluate score_model",
        "metrics": "measure",
        "predictions": "Predictions",
    },
)
