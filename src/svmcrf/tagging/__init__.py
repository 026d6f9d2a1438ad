"""Applying a trained model to data held in Python: `Tagger`, and the forms of input it takes."""
