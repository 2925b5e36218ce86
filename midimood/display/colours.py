"""The colours of the quadrants, chosen to stay apart for colour-blind readers."""

COLOURS = {"Q1": "#e69f00", "Q2": "#c8372d", "Q3": "#2f5fb3", "Q4": "#1a9e77"}
INK, FAINT = "#22262b", "#c9ced4"
