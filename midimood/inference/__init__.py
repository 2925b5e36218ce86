"""The model file, and classifying with it."""
