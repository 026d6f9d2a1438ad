"""Reproducible sequence labelling: the two-stage SVM/CRF, CRFs and structured SVMs."""
