"""The scikit-learn estimators, and the functions that load and validate them."""
