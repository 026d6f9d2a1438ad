"""A drop-in replacement for `sklearn_crfsuite.CRF`. `docs/guides/crfsuite.md` says what differs."""

from svmcrf.compat.estimator import CRF

__all__ = ["CRF"]
