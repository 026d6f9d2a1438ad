"""The class of the warning that `convergence.py` issues, apart because it imports scikit-learn."""

from sklearn import exceptions


class ConvergenceWarning(exceptions.ConvergenceWarning):
    """A solver reached its iteration limit before its stopping criterion."""
