"""The first stage: classifiers that score each item by itself."""
