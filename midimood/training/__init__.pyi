from .recipe import ARCHITECTURES, Recipe
from .red_fox import RedFox, RedFoxOracle
from .rgru import ResidualGRU, ResidualGRUCell
from .trainer import train
from .tuning import Tuning, tune

__all__ = [
    "ARCHITECTURES",
    "Recipe",
    "RedFox",
    "RedFoxOracle",
    "ResidualGRU",
    "ResidualGRUCell",
    "Tuning",
    "train",
    "tune",
]
