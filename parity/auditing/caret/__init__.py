"""The audit of a pls model that caret tuned: its preprocessing, resampling and final model."""
