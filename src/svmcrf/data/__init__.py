"""Data in memory: sequences, spans, scores, tokenised documents, and splits into folds."""
