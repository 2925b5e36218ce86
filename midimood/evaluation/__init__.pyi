from .crossvalidation import Evaluation, compare, evaluate, score_model
from .metrics import measure
from .predictions import Predictions

__all__ = ["Evaluation", "Predictions", "compare", "evaluate", "measure", "score_model"]
