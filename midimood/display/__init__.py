"""Plots, each of which takes an `ax`, and pages."""

from typing import TYPE_CHECKING

from midimood.lazy import lazy_names

if TYPE_CHECKING:
    from midimood.display.evaluation import write_evaluation
    from midimood.display.moods import (
        plot_curve,
        plot_lights,
        plot_path,
        plot_roll,
        timeline_figure,
    )
    from midimood.display.quadrants import corpus_figure, plot_by_quadrant
    from midimood.display.scores import (
        plot_comparison,
        plot_confusion,
        plot_convergence,
        plot_one_against_rest,
        plot_residuals,
        plot_roc,
        plot_scatter,
    )

__all__ = [
    "corpus_figure",
    "plot_by_quadrant",
    "plot_comparison",
    "plot_confusion",
    "plot_convergence",
    "plot_curve",
    "plot_lights",
    "plot_one_against_rest",
    "plot_path",
    "plot_residuals",
    "plot_roc",
    "plot_roll",
    "plot_scatter",
    "timeline_figure",
    "write_evaluation",
]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "evaluation": "write_evaluation",
        "moods": "plot_curve plot_lights plot_path plot_roll timeline_figure",
        "quadrants": "corpus_figure plot_by_quadrant",
        "scores": "plot_comparison plot_confusion plot_convergence plot_one_against_rest plot_residuals plot_roc plot_scatter",
    },
)
