"""The first stage: classifiers that give each item a score for each label or pair of labels."""
