from .evaluation import write_evaluation
from .moods import plot_curve, plot_lights, plot_path, plot_roll, timeline_figure
from .quadrants import corpus_figure, plot_by_quadrant
from .scores import (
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
