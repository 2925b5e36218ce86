from .crossvalidation import compare, evaluate
from .finished import score_model
from .metrics import measure
from .outcome import Evaluation
from .predictions import Predictions

__all__ = ["Evaluation", "Predictions", "compare", "evaluate", "measure", "score_model"]
