"""The pls models that caret fits: their formula, their preprocessing and their classes."""
