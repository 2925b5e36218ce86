"""Training and tuning. All but `Recipe` needs the `train` extra."""

from typing import TYPE_CHECKING

from midimood.lazy import lazy_names

if TYPE_CHECKING:
    from midimood.training.recipe import ARCHITECTURES, Recipe
    from midimood.training.red_fox import RedFox, RedFoxOracle
    from midimood.training.rgru import ResidualGRU, ResidualGRUCell
    from midimood.training.trainer import train
    from midimood.training.tuning import Tuning, tune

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
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "recipe": "ARCHITECTURES Recipe",
        "red_fox": "RedFox RedFoxOracle",
        "rgru": "ResidualGRU ResidualGRUCell",
        "trainer": "train",
        "tuning": "Tuning tune",
    },
)
